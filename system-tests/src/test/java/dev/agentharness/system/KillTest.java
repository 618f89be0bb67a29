package dev.agentharness.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.Effect;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.PendingRequest;
import dev.agentharness.core.Resolution;
import dev.agentharness.core.RunFilter;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.event.RunEvent;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.graph.Graph;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.ChatReply;
import dev.agentharness.llm.Message;
import dev.agentharness.llm.StopReason;
import dev.agentharness.llm.ToolCall;
import dev.agentharness.loop.Agent;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillSpec;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kills a JVM at 50 seeded points of a graph whose agent reads and writes, and runs the same id again. */
class KillTest {
    private static final int TURNS = 9;
    private static final List<String> SKILLS = List.of("read", "upsert", "pay");

    /** Each model call has one tick, and each skill one before its effect and one after. */
    private static final int TICKS = 2 * (3 * TURNS + 1);

    record Item(int n) {}

    record Work(List<String> answers) {}

    @TempDir
    Path folder;

    /** Runs until told which tick to stop at. The parent kills it two ticks earlier, wherever that lands. */
    public static void main(String[] args) {
        AtomicInteger ticks = new AtomicInteger();
        Path folder = Path.of(args[0]);
        Runnable tick = () -> {
            System.out.println("tick " + ticks.incrementAndGet() + ".");
            LockSupport.parkNanos(ticks.get() >= Integer.parseInt(args[1]) ? Long.MAX_VALUE : 1_000_000);
        };
        try (HarnessRuntime runtime = open(folder)) {
            runtime.run(graph(ledger(folder), tick), new Work(List.of()), RunOptions.id("run"));
        }
    }

    private static Ledger ledger(Path folder) {
        return new Ledger(folder.resolve("ledger"));
    }

    private static HarnessRuntime open(Path folder) {
        return HarnessRuntime.builder()
                .store(RunStore.sqlite(folder.resolve("runs.db")))
                .intercept((step, next) -> {
                    ledger(folder)
                            .add(
                                    step.label().equals("reconcile")
                                            ? "reconcile"
                                            : "attempt " + step.path() + " " + step.idempotencyKey());
                    return next.call();
                })
                .build();
    }

    private static Graph<Work> graph(Ledger ledger, Runnable tick) {
        ChatModel model = (request, context) -> {
            tick.run();
            List<String> results = request.messages().stream()
                    .filter(message -> message.role() == Message.Role.TOOL)
                    .map(Message::text)
                    .toList();
            int n = results.size();
            Message reply = n == TURNS
                    ? Message.assistant(String.join(",", results))
                    : Message.assistant("", ToolCall.of("same-id", SKILLS.get(n % 3), "{\"n\":" + n + "}"));
            return ChatReply.of(reply, StopReason.COMPLETE, null, "rules");
        };
        Agent.Builder builder = Agent.builder("clerk").model(model);
        for (String name : SKILLS) {
            Effect effect = List.of(Effect.READ_ONLY, Effect.IDEMPOTENT, Effect.AT_MOST_ONCE)
                    .get(SKILLS.indexOf(name));
            builder.skills(Skill.of(SkillSpec.of(name, name, effect), Item.class, String.class, (item, context) -> {
                tick.run();
                ledger.add(name + " " + context.idempotencyKey());
                tick.run();
                return name + item.n();
            }));
        }
        Agent<String> agent = builder.build();
        BiFunction<Work, String, Work> append = (work, answer) -> new Work(
                Stream.concat(work.answers().stream(), Stream.of(answer)).toList());
        return Graph.builder("work", Work.class)
                .node("first", agent, work -> "go", append)
                .node("second", agent, work -> "again", append)
                .edge(Graph.START, "first")
                .edge("first", "second")
                .edge("second", Graph.END)
                .snapshotEvery(1)
                .build();
    }

    @Test
    void aKilledRunRepeatsNoRecordedStepAndNoUnsafeWrite() {
        Random random = new Random(20270102);
        List<Integer> points = new ArrayList<>(IntStream.range(1, TICKS).boxed().toList());
        Collections.shuffle(points, random);
        Map<Integer, Integer> delays =
                points.stream().limit(50).collect(Collectors.toMap(point -> point, point -> random.nextInt(2_500_000)));

        List<String> situations = delays.keySet().parallelStream()
                .flatMap(point -> killAndResume(point, delays.get(point)).stream())
                .toList();

        assertThat(situations).as("the kills must reach the hard cases").contains("unknown", "repeated with its key");
    }

    private List<String> killAndResume(int point, int delayNanos) {
        Path here = folder.resolve("at-" + point);
        try (Child child = Child.start(KillTest.class, Files.createDirectories(here), Math.min(point + 2, TICKS))) {
            child.await("tick " + point + ".");
            LockSupport.parkNanos(delayNanos);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Ledger ledger = ledger(here);
        int linesBefore = ledger.lines().size();
        List<String> situations = new ArrayList<>();
        try (HarnessRuntime runtime = open(here)) {
            Set<String> recorded = runtime.handle("run").history().stream()
                    .filter(event -> event.type() == EventType.STEP_DONE)
                    .map(RunEvent::path)
                    .collect(Collectors.toSet());
            Supplier<RunResult<Work>> again =
                    () -> runtime.run(graph(ledger, () -> {}), new Work(List.of()), RunOptions.id("run"));
            RunResult<Work> result = again.get();
            if (result.status() == RunStatus.WAITING) {
                PendingRequest unknown =
                        runtime.pending(RunFilter.all()).items().get(0);
                assertThat(unknown.label()).isEqualTo("skill:pay");
                boolean paid = ledger.lines().contains("pay " + unknown.idempotencyKey());
                runtime.resolve(
                        unknown.id(),
                        paid ? Resolution.done("pay" + unknown.arguments().get("n")) : Resolution.retry(),
                        "test");
                situations.add("unknown");
                result = again.get();
            }

            String answer = "read0,upsert1,pay2,read3,upsert4,pay5,read6,upsert7,pay8";
            assertThat(result.output().answers()).as("killed at %d", point).containsExactly(answer, answer);
            assertThat(ledger.lines().stream()
                            .skip(linesBefore)
                            .filter(line -> line.startsWith("attempt"))
                            .map(line -> line.split(" ", -1)[1]))
                    .noneMatch(recorded::contains);
        }
        List<String> upserts = ledger.lines().stream()
                .filter(line -> line.startsWith("upsert"))
                .toList();
        assertThat(Set.copyOf(upserts)).as("one key for each idempotent call").hasSize(6);
        assertThat(ledger.lines())
                .filteredOn(line -> line.startsWith("pay"))
                .hasSize(6)
                .doesNotHaveDuplicates();
        if (upserts.size() > 6) {
            situations.add("repeated with its key");
        }
        return situations;
    }
}
