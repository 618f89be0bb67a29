package dev.agentharness.testkit.eval;

import dev.agentharness.core.Flow;
import java.util.List;
import java.util.stream.Stream;

/**
 * An agent, or any flow, under evaluation. Two versions may have flows of one name.
 *
 * @param label names it in reports
 * @param definition whatever shapes it and is not on the class path, such as a prompt from a file or a model's name from
 *     the environment. A flow cannot be looked into, so this is how such a change is noticed.
 */
public record Version<I, O>(String label, Flow<I, O> flow, List<String> definition) {
    public Version {
        definition = List.copyOf(definition);
    }

    public static <I, O> Version<I, O> of(String label, Flow<I, O> flow, String definition, String... more) {
        return new Version<>(
                label,
                flow,
                Stream.concat(Stream.of(definition), Stream.of(more)).toList());
    }

    String fingerprint() {
        return Fingerprint.of(
                label,
                flow.name(),
                flow.inputType().toString(),
                flow.outputType().toString(),
                definition);
    }
}
