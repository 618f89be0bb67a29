package dev.agentharness.llm;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.json.Json;
import java.net.URI;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * The settings that every HTTP model has: where it is, how to log in, and how long to wait.
 *
 * @param <B> the builder itself
 */
public abstract class EndpointBuilder<B extends EndpointBuilder<B>> {
    @Nullable
    String baseUrl;

    @Nullable
    String model;

    @Nullable
    String name;

    @Nullable
    Supplier<@Nullable String> apiKey;

    @Nullable
    URI proxy;

    @Nullable
    SSLContext tls;

    final Map<String, String> headers = new LinkedHashMap<>();
    final ObjectNode extraBody = Json.object();
    final Map<String, String> concealed = new LinkedHashMap<>();
    Duration connectTimeout = Duration.ofSeconds(10);
    Duration firstByteTimeout = Duration.ofMinutes(3);
    Duration idleTimeout = Duration.ofMinutes(2);
    Duration totalTimeout = Duration.ofMinutes(15);

    EndpointBuilder() {}

    @SuppressWarnings("unchecked") // Subclasses name themselves as B.
    final B self() {
        return (B) this;
    }

    /** Such as {@code http://localhost:8080/v1}. A query, such as Azure's {@code api-version}, is kept. */
    public B baseUrl(String url) {
        baseUrl = requireNonNull(url, "The base URL is null. Is its environment variable set?");
        return self();
    }

    /** Null or blank means none, which suits a local server. */
    public B apiKey(@Nullable String key) {
        apiKey = key == null || key.isBlank() ? null : () -> key;
        return self();
    }

    /** Asked before every call, for tokens that rotate. */
    public B apiKeySupplier(Supplier<@Nullable String> supplier) {
        apiKey = supplier;
        return self();
    }

    /** The provider's id of the model. */
    public B model(String id) {
        model = id;
        return self();
    }

    /** How routers, price tables and errors name this endpoint. By default the model's id. */
    public B name(String value) {
        name = value;
        return self();
    }

    /** Sent with every call. The value is treated as a secret. */
    public B header(String header, String value) {
        headers.put(header, value);
        return self();
    }

    /** Keeps a value, such as a private address or a model's id, out of the errors of calls, which runs store. */
    public B conceal(String value, String shownAs) {
        concealed.put(value, shownAs);
        return self();
    }

    /** A top-level field for every request, which replaces ours of that name. */
    public B extraBody(String field, Object value) {
        extraBody.set(field, Json.tree(value));
        return self();
    }

    /** An HTTP proxy, such as {@code http://user:password@proxy:3128}. By default the JVM's proxy settings apply. */
    public B proxy(String url) {
        proxy = Endpoint.parseUrl("proxy URL", url);
        return self();
    }

    /** For a private certificate authority or a client certificate. */
    public B sslContext(SSLContext context) {
        tls = context;
        return self();
    }

    /** By default 10 seconds. */
    public B connectTimeout(Duration value) {
        connectTimeout = positive(value);
        return self();
    }

    /** Until the first event of a stream, or the start of a whole reply. By default 3 minutes. */
    public B firstByteTimeout(Duration value) {
        firstByteTimeout = positive(value);
        return self();
    }

    /** Between two events; keep-alives do not count. By default 2 minutes. */
    public B idleTimeout(Duration value) {
        idleTimeout = positive(value);
        return self();
    }

    /** By default 15 minutes. */
    public B totalTimeout(Duration value) {
        totalTimeout = positive(value);
        return self();
    }

    private static Duration positive(Duration value) {
        if (value.toMillis() < 1) {
            throw new IllegalArgumentException("A timeout must be at least 1 ms, not " + value);
        }
        return value;
    }
}
