package dev.agentharness.system;

import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.RetryPolicy;
import dev.agentharness.core.RunContext;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.Step;
import dev.agentharness.core.error.RefusedException;
import dev.agentharness.core.error.StepFailedException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A generated flow, with a plain model of what it must return and write. */
record RandomFlow(Kind kind, String name, List<RandomFlow> children) {
    enum Kind {
        READ,
        UPSERT,
        PAY,
        FAILING_READ,
        REFUSED_PAY,
        ASK,
        SLEEP,
        SEQUENCE,
        CALL,
        PARALLEL,
        CATCH
    }

    /** The outside: payments add up, and upserts with one key count once. */
    static final class World {
        private final List<String> payments = new CopyOnWriteArrayList<>();
        private final Map<String, String> upserts = new ConcurrentHashMap<>();

        List<String> effects() {
            return Stream.concat(payments.stream(), upserts.values().stream())
                    .sorted()
                    .toList();
        }
    }

    static RandomFlow generate(long seed) {
        Random random = new Random(seed);
        return new RandomFlow(
                Kind.SEQUENCE,
                "n",
                IntStream.range(0, 3)
                        .mapToObj(i -> generate(random, "n" + i, 2))
                        .toList());
    }

    private static RandomFlow generate(Random random, String name, int depth) {
        if (depth == 0 || random.nextInt(5) < 2) {
            List<Kind> leaves = List.of(
                    Kind.READ,
                    Kind.UPSERT,
                    Kind.UPSERT,
                    Kind.PAY,
                    Kind.PAY,
                    Kind.PAY,
                    Kind.ASK,
                    Kind.SLEEP,
                    random.nextBoolean() ? Kind.FAILING_READ : Kind.REFUSED_PAY);
            return new RandomFlow(leaves.get(random.nextInt(leaves.size())), name, List.of());
        }
        Kind kind = List.of(Kind.CALL, Kind.PARALLEL, Kind.PARALLEL, Kind.CATCH).get(random.nextInt(4));
        return new RandomFlow(
                kind,
                name,
                IntStream.range(0, 1 + random.nextInt(3))
                        .mapToObj(i -> generate(random, name + i, depth - 1))
                        .toList());
    }

    Flow<String, String> flow(World world) {
        return Flow.of("random", String.class, String.class, (in, run) -> run(run, world));
    }

    private String run(RunContext run, World world) {
        return switch (kind) {
            case READ -> run.step(name, Effect.READ_ONLY, String.class, step -> name);
            case UPSERT ->
                run.step(
                        name,
                        Effect.IDEMPOTENT,
                        String.class,
                        step -> world.upserts.computeIfAbsent(step.idempotencyKey(), key -> name));
            case PAY -> run.step(name, Effect.AT_MOST_ONCE, String.class, step -> world.payments.add(name) ? name : "");
            case FAILING_READ, REFUSED_PAY ->
                run.step(
                        Step.of(name, kind == Kind.FAILING_READ ? Effect.READ_ONLY : Effect.AT_MOST_ONCE, String.class)
                                .retry(RetryPolicy.of(2, Duration.ZERO)),
                        step -> {
                            throw kind == Kind.FAILING_READ ? new IOException(name) : new RefusedException(name);
                        });
            case ASK -> run.ask(name, name, String.class, Duration.ofDays(900));
            case SLEEP -> {
                run.sleep(name, Duration.ofSeconds(20));
                yield name;
            }
            case SEQUENCE -> inOrder(run, world);
            case CALL ->
                run.call(name, Flow.of("child", String.class, String.class, (in, inner) -> inOrder(inner, world)), "");
            case PARALLEL ->
                String.join(
                        " ",
                        run.parallel(
                                name,
                                children.stream()
                                        .<RunContext.Body<String>>map(child -> branch -> child.run(branch, world))
                                        .toList()));
            case CATCH -> {
                try {
                    yield inOrder(run, world);
                } catch (StepFailedException e) {
                    yield "caught " + e.detail();
                }
            }
        };
    }

    private String inOrder(RunContext run, World world) {
        return children.stream().map(child -> child.run(run, world)).collect(Collectors.joining(" "));
    }

    /** The output, or "!" and the name of the step that fails the flow. Adds the writes that must happen. */
    String expected(List<String> effects) {
        if (kind == Kind.PAY || kind == Kind.UPSERT) {
            effects.add(name);
        }
        if (children.isEmpty()) {
            return kind == Kind.FAILING_READ || kind == Kind.REFUSED_PAY ? "!" + name : name;
        }
        List<String> outputs = new ArrayList<>();
        for (RandomFlow child : children) {
            if (kind == Kind.PARALLEL || outputs.stream().noneMatch(output -> output.startsWith("!"))) {
                outputs.add(child.expected(effects));
            }
        }
        return outputs.stream()
                .filter(output -> output.startsWith("!"))
                .findFirst()
                .map(failure -> kind == Kind.CATCH ? "caught " + failure.substring(1) : failure)
                .orElse(String.join(" ", outputs));
    }

    static String actual(RunResult<?> result) {
        return result.status() == RunStatus.FAILED
                ? "!" + result.reason().path().replaceAll(".*/", "")
                : String.valueOf(result.output());
    }
}
