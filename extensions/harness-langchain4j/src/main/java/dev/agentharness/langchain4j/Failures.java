package dev.agentharness.langchain4j;

import dev.agentharness.llm.BridgedErrors;
import dev.langchain4j.exception.AuthenticationException;
import dev.langchain4j.exception.HttpException;
import dev.langchain4j.exception.ModelNotFoundException;
import dev.langchain4j.exception.NonRetriableException;
import dev.langchain4j.exception.RateLimitException;
import dev.langchain4j.exception.UnresolvedModelServerException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads LangChain4j's exceptions. */
final class Failures {
    private static final int MAX_CAUSES = 16;

    private Failures() {}

    static RuntimeException classify(String model, Throwable thrown, BridgedErrors errors) {
        if (Thread.currentThread().isInterrupted()) {
            return cancelled();
        }
        if (thrown instanceof Error error) {
            throw error;
        }
        List<Throwable> chain = Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
                .limit(MAX_CAUSES)
                .toList();
        String what = model + ": "
                + chain.stream()
                        .map(each -> each.getClass().getSimpleName())
                        .distinct()
                        .collect(Collectors.joining(" from "));
        for (Throwable each : chain) {
            if (each instanceof HttpException http) {
                return errors.classify(
                        what + ", status " + http.statusCode(), http.statusCode(), String.valueOf(http.getMessage()));
            }
        }
        int status = chain.stream()
                .mapToInt(Failures::nearestStatus)
                .filter(each -> each != 0)
                .findFirst()
                .orElse(0);
        return errors.classify(what, status, String.valueOf(thrown.getMessage()));
    }

    static CancellationException cancelled() {
        return new CancellationException("The model call was cancelled.");
    }

    /** Models over a vendor's SDK give only a type. */
    private static int nearestStatus(Throwable thrown) {
        if (thrown instanceof RateLimitException) {
            return 429;
        }
        if (thrown instanceof AuthenticationException) {
            return 401;
        }
        if (thrown instanceof ModelNotFoundException || thrown instanceof UnresolvedModelServerException) {
            return 404;
        }
        return thrown instanceof NonRetriableException ? 400 : 0;
    }
}
