package dev.agentharness.testkit.eval;

import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.RetryPolicy;
import dev.agentharness.core.Step;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.ModelRouter;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/**
 * Marks an output. Its scores are stored, under its name and, for a model, its rubric and the model's name.
 *
 * @param <O> the output
 */
public final class Scorer<O> {
    /** Scoring code. It must only read, and be thread-safe. */
    @FunctionalInterface
    public interface Rule<O> {
        Score score(Case example, O output) throws Exception;
    }

    /** What a scoring run is given. */
    record Sample(Case example, JsonNode output) {}

    private final String name;
    private final List<String> definition;
    private final Function<JsonType<O>, Flow.Body<Sample, Score>> body;

    private Scorer(String name, List<String> definition, Function<JsonType<O>, Flow.Body<Sample, Score>> body) {
        this.name = name;
        this.definition = definition;
        this.body = body;
    }

    /** {@code definition} is whatever the rule depends on beyond its code, such as a threshold from a file. */
    public static <O> Scorer<O> code(String name, Rule<O> rule, String... definition) {
        return new Scorer<>(
                name,
                List.of("code", Fingerprint.of(List.of(definition))),
                type -> (sample, run) -> run.step(
                        Step.of("score", Effect.READ_ONLY, Score.class).retry(RetryPolicy.none()),
                        step -> Objects.requireNonNull(
                                rule.score(sample.example(), type.fromTree(sample.output())),
                                "The scorer returned null")));
    }

    /** Named {@code exact}: 1 if the output's JSON equals the case's {@code expected}. Numbers are compared by value. */
    public static <O> Scorer<O> exact() {
        return new Scorer<>(
                "exact",
                List.of("exact"),
                type -> (sample, run) ->
                        Score.of(sample.example().expected().equals(Scorer::compareLeaves, sample.output())));
    }

    /** A model marks by the rubric. It gets the case's input and expected value, and the output, as data. */
    public static <O> Scorer<O> model(String name, ChatModel model, String rubric) {
        Judge judge = new Judge(model instanceof ModelRouter router ? router : ModelRouter.of(model), rubric);
        return new Scorer<>(name, List.of("model", judge.fingerprint()), type -> judge);
    }

    public String name() {
        return name;
    }

    String fingerprint() {
        return Fingerprint.of(name, definition);
    }

    Flow.Body<Sample, Score> body(JsonType<O> output) {
        return body.apply(output);
    }

    private static int compareLeaves(JsonNode one, JsonNode other) {
        if (one.isNumber() && other.isNumber()) {
            return one.decimalValue().compareTo(other.decimalValue());
        }
        return one.equals(other) ? 0 : 1;
    }
}
