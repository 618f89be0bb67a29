package dev.agentharness.benchmarks.harness;

import dev.agentharness.benchmarks.common.Work;
import dev.agentharness.core.Effect;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.error.RefusedException;
import dev.agentharness.core.stats.FigureFilter;
import dev.agentharness.core.stats.Figures;
import dev.agentharness.llm.ChatReply;
import dev.agentharness.llm.ChatRequest;
import dev.agentharness.llm.Message;
import dev.agentharness.llm.StopReason;
import dev.agentharness.llm.ToolCall;
import dev.agentharness.llm.Usage;
import dev.agentharness.loop.Agent;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/** Stores 100,000 agent runs of two model calls and two skill calls, and times the week's figures over them. */
public final class WeeklyFigures {
    private static final int RUNS = 100_000;
    private static final int SKILLS = 20;

    record Key(int key) {}

    private WeeklyFigures() {}

    public static void main(String[] args) throws Exception {
        try (HarnessRuntime runtime =
                HarnessRuntime.builder().store(Main.store(args[0])).build()) {
            fill(runtime);
            FigureFilter week = FigureFilter.since(Instant.now().minus(Duration.ofDays(7)));
            long[] millis = IntStream.range(0, 5)
                    .mapToLong(i -> {
                        long start = System.nanoTime();
                        Figures figures = runtime.figures(week);
                        Work.expect(
                                List.of("s7", (long) RUNS),
                                List.of(
                                        figures.mostFailedSkill().orElseThrow().name(),
                                        figures.flows().get(0).count()));
                        return (System.nanoTime() - start) / 1_000_000;
                    })
                    .toArray();
            System.out.printf(
                    Locale.ROOT,
                    "%nThe week's figures over %,d runs on %s, five times, in ms: %s%n",
                    RUNS,
                    args[0],
                    Arrays.toString(millis));
        }
    }

    static void fill(HarnessRuntime runtime) throws Exception {
        Agent<String> agent = Agent.builder("figures")
                .model((request, context) ->
                        ChatReply.of(reply(request), StopReason.COMPLETE, Usage.of(100, 10), "rules"))
                .skills(IntStream.range(0, SKILLS)
                        .mapToObj(i -> Skill.of(
                                SkillSpec.of("s" + i, "Reads", Effect.READ_ONLY),
                                Key.class,
                                String.class,
                                (in, context) -> {
                                    if (i == 7) {
                                        throw new RefusedException("It is down");
                                    }
                                    return Work.payload(in.key());
                                }))
                        .toList())
                .build();
        ExecutorService callers = Executors.newFixedThreadPool(32);
        for (Future<String> answer : callers.invokeAll(IntStream.range(0, RUNS)
                .<Callable<String>>mapToObj(
                        n -> () -> runtime.run(agent, String.valueOf(n)).output())
                .toList())) {
            Work.expect("Done", answer.get());
        }
        callers.shutdown();
    }

    private static Message reply(ChatRequest request) {
        int n = Integer.parseInt(request.messages().get(0).text());
        return request.messages().size() > 1
                ? Message.assistant("Done")
                : Message.assistant(
                        "",
                        ToolCall.of("a", "s" + n % SKILLS, "{\"key\":1}"),
                        ToolCall.of("b", "s" + (n + 3) % SKILLS, "{\"key\":2}"));
    }
}
