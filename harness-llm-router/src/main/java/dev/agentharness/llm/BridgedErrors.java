package dev.agentharness.llm;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Classes the failures of another library's client as the built-in models class theirs.
 *
 * <p>The client's key is not known here, and servers echo keys, so their words are left out until {@link #quoting} names it.
 */
public final class BridgedErrors {
    /** Quotes nothing, and takes it that the client has already retried. */
    public static final BridgedErrors DEFAULT = new BridgedErrors(null, true);

    private final @Nullable List<String> secrets;
    private final boolean clientRetries;

    private BridgedErrors(@Nullable List<String> secrets, boolean clientRetries) {
        this.secrets = secrets;
        this.clientRetries = clientRetries;
    }

    /** Shows the words of the server and the client, with these values masked. */
    public BridgedErrors quoting(String... secrets) {
        return new BridgedErrors(Stream.of(secrets).map(String::strip).toList(), clientRetries);
    }

    /** Passing faults are classed {@code RETRY}. Otherwise they are {@code FALLBACK}, so that one layer retries. */
    public BridgedErrors withoutClientRetries() {
        return new BridgedErrors(secrets, false);
    }

    /**
     * The exception for a failed call. It has no cause, since that would quote the server.
     *
     * @param what names the model and the failure, and holds no secret
     * @param status the HTTP status or its nearest match; 0 if there is none
     * @param words the body of the error, or the client's message
     */
    public ModelException classify(String what, int status, String words) {
        ModelException classed = ErrorClassifier.classify(
                status == 0 ? 200 : status,
                words,
                header -> null,
                (code, said) -> what
                        + (secrets == null
                                ? ". Its words are left out, as they may hold a key."
                                : ": " + Endpoint.masked(said, secrets.stream())));
        return new ModelException(
                clientRetries && classed.kind() == ModelException.Kind.RETRY
                        ? ModelException.Kind.FALLBACK
                        : classed.kind(),
                classed.getMessage(),
                null,
                status,
                classed.retryAfter().orElse(null),
                classed.endpointAtFault(),
                List.of());
    }
}
