package dev.agentharness.core;

import dev.agentharness.core.json.JsonType;
import tools.jackson.core.type.TypeReference;

/**
 * What a runtime runs: an agent, a graph, or your own code.
 *
 * <p>{@link #run} is plain blocking Java that may be executed many times for one run, on any machine. Recorded steps
 * then return their results without running. So it must make the same calls, given the same input and results; read the
 * clock or the outside world inside a step.
 *
 * <p>The name is the flow's identity: any instance with that name may carry on any of its runs. Pass what belongs to one
 * run through the input or {@link RunOptions}, never through fields. Instances must be thread-safe.
 *
 * @param <I> the input, stored as JSON
 * @param <O> the output, stored as JSON
 */
public interface Flow<I, O> {
    String name();

    JsonType<I> inputType();

    JsonType<O> outputType();

    O run(I input, RunContext run) throws Exception;

    /** A flow's code. */
    @FunctionalInterface
    interface Body<I, O> {
        O run(I input, RunContext run) throws Exception;
    }

    static <I, O> Flow<I, O> of(String name, Class<I> input, Class<O> output, Body<I, O> body) {
        return of(name, JsonType.of(input), JsonType.of(output), body);
    }

    static <I, O> Flow<I, O> of(String name, TypeReference<I> input, TypeReference<O> output, Body<I, O> body) {
        return of(name, JsonType.of(input), JsonType.of(output), body);
    }

    static <I, O> Flow<I, O> of(String name, JsonType<I> input, JsonType<O> output, Body<I, O> body) {
        record Defined<I, O>(String name, JsonType<I> inputType, JsonType<O> outputType, Body<I, O> body)
                implements Flow<I, O> {
            @Override
            public O run(I in, RunContext run) throws Exception {
                return body.run(in, run);
            }
        }
        return new Defined<>(Names.check("A flow name", name), input, output, body);
    }
}
