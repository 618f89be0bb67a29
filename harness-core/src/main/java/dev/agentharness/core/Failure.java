package dev.agentharness.core;

import static java.util.Objects.requireNonNullElse;

import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.error.StepFailedException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An exception as the journal keeps it.
 *
 * @param origin the path of the step in which it began
 * @param permanent whether a write did or may have happened, so that the step must never be reopened
 * @param causes the paths of the failed steps that led to it
 * @param unexplained whether it is the user's own exception, with nothing of the library's among its causes
 */
record Failure(
        String code,
        String message,
        String origin,
        boolean retryable,
        boolean permanent,
        List<String> causes,
        boolean unexplained) {
    private static final int MAX_MESSAGE = 8_000;
    private static final int MAX_CHAIN = 20;

    static Failure of(String code, String message, String path) {
        return new Failure(code, message, path, false, false, List.of(), false);
    }

    static Failure of(Throwable thrown, String path) {
        List<Throwable> chain = chain(thrown);
        List<String> causes = failedSteps(thrown, true).toList();
        if (thrown instanceof StepFailedException failed) {
            return new Failure(
                    failed.code(), failed.detail(), failed.origin(), failed.retryable(), false, causes, false);
        }
        boolean retryable = !(thrown instanceof Error)
                && chain.stream().noneMatch(each -> each instanceof HarnessException ours && !ours.retryable());
        String code = thrown instanceof HarnessException ours
                ? ours.code()
                : thrown.getClass().getSimpleName();
        return new Failure(
                code,
                describe(chain),
                path,
                retryable,
                false,
                causes,
                chain.stream().noneMatch(HarnessException.class::isInstance));
    }

    /** The first failed step among the causes, and those of the branches that failed beside it. */
    private static Stream<String> failedSteps(Throwable thrown, boolean withSuppressed) {
        return chain(thrown).stream()
                .filter(StepFailedException.class::isInstance)
                .limit(1)
                .flatMap(failed -> Stream.concat(
                        Stream.of(((StepFailedException) failed).path()),
                        withSuppressed
                                ? Arrays.stream(failed.getSuppressed()).flatMap(other -> failedSteps(other, false))
                                : Stream.empty()));
    }

    private static List<Throwable> chain(Throwable thrown) {
        return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
                .limit(MAX_CHAIN)
                .toList();
    }

    private static String describe(List<Throwable> chain) {
        Throwable thrown = chain.get(0);
        String message =
                requireNonNullElse(thrown.getMessage(), thrown.getClass().getSimpleName());
        String root = chain.get(chain.size() - 1).getMessage();
        if (!(thrown instanceof HarnessException) && root != null && !message.contains(root)) {
            message += " (" + root + ")";
        }
        return message.length() > MAX_MESSAGE ? message.substring(0, MAX_MESSAGE) + "..." : message;
    }

    Failure at(String path) {
        return new Failure(code, message, path, retryable, permanent, causes, unexplained);
    }

    Failure withRetriesSpent() {
        return new Failure(code, message, origin, false, permanent, causes, unexplained);
    }

    Failure forGood() {
        return new Failure(code, message, origin, false, true, causes, unexplained);
    }

    StepFailedException thrownAt(String path, @Nullable Throwable cause) {
        return new StepFailedException(code, message, path, origin, retryable, cause);
    }
}
