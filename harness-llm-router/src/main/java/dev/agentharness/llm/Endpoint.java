package dev.agentharness.llm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.agentharness.core.store.Hashes;
import dev.agentharness.llm.http.BodyReader;
import dev.agentharness.llm.http.Deadlines;
import dev.agentharness.llm.http.Exchange;
import dev.agentharness.llm.http.Transport;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** One URL of a provider. Posts to it, and turns every way of failing into a classed exception with no secret in it. */
final class Endpoint implements AutoCloseable {
    private static final Pattern SERVER = Pattern.compile("([^@]*@)?([\\w.-]+|\\[.+])(:(?<port>\\d{1,5}))?");
    /** Reads a successful reply. */
    interface Reader<T> {
        T read(Exchange exchange, BodyReader body) throws IOException;
    }

    /** An error that the server sent inside a 200. */
    static final class ErrorInBody extends IOException {
        private static final long serialVersionUID = 1L;

        ErrorInBody(JsonNode error) {
            super(error.toString());
        }
    }

    private static final int MAX_ERROR_BYTES = 64 << 10;
    private static final int SHORTEST_SECRET = 4;
    private static final Pattern KEY_LIKE = Pattern.compile("\\bsk-[\\w*.-]{6,}");

    final String model;
    final String name;
    final ObjectNode extraBody;

    /** Tags provider state, which no other endpoint or model may be sent. */
    final String origin;

    private final String shownUrl;
    private final String keyHeader;
    private final @Nullable Supplier<@Nullable String> apiKey;
    private final Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final List<String> secrets = new ArrayList<>();
    private final Concealment concealment;
    private final Transport transport;

    /**
     * Checks the settings.
     *
     * @param defaultUrl the provider's own address, which needs a key unless it is on this machine; or empty
     */
    Endpoint(
            EndpointBuilder<?> settings,
            String defaultUrl,
            String path,
            String keyHeader,
            Map<String, String> fixedHeaders) {
        if (settings.model == null || settings.model.isBlank()) {
            throw new IllegalArgumentException("No model is named. Call model(...) on the builder.");
        }
        if (settings.baseUrl == null && defaultUrl.isEmpty()) {
            throw new IllegalArgumentException("This provider has no fixed address. Call baseUrl(...) on the builder.");
        }
        if (settings.baseUrl == null
                && settings.apiKey == null
                && settings.headers.isEmpty()
                && defaultUrl.startsWith("https:")) {
            throw new IllegalArgumentException("No API key is set for " + defaultUrl
                    + ". Call apiKey(...) with a key, or baseUrl(...) for a server that needs none.");
        }
        URI base = parseUrl("base URL", requireNonNullElse(settings.baseUrl, defaultUrl));
        if (base.getRawAuthority().contains("@")) {
            throw new IllegalArgumentException(
                    "The base URL holds a user name or password. Give it through apiKey(...) or header(...).");
        }
        this.shownUrl = base.getScheme() + "://" + base.getRawAuthority() + join(base.getRawPath(), path);
        this.model = settings.model.strip();
        this.name = requireNonNullElse(settings.name, model);
        this.origin = Hashes.of(shownUrl + " " + model).substring(0, 12);
        this.extraBody = settings.extraBody.deepCopy();
        this.keyHeader = keyHeader;
        this.concealment = new Concealment(settings.concealed);
        this.apiKey = settings.apiKey;
        headers.putAll(fixedHeaders);
        settings.headers.forEach((header, value) ->
                headers.put(headerText("A header name", header), headerText("The header " + header, value)));
        settings.headers
                .values()
                .forEach(value -> secrets.addAll(List.of(value.strip().split(" ", -1))));
        String query = base.getRawQuery();
        Stream.ofNullable(query)
                .flatMap(Pattern.compile("&")::splitAsStream)
                .filter(pair -> !pair.startsWith("api-version="))
                .forEach(pair -> secrets.add(pair.substring(pair.indexOf('=') + 1)));
        Deadlines deadlines = new Deadlines(
                settings.connectTimeout, settings.firstByteTimeout, settings.idleTimeout, settings.totalTimeout);
        this.transport = new Transport(
                URI.create(shownUrl + (query == null ? "" : "?" + query)), deadlines, settings.proxy, settings.tls);
    }

    static URI parseUrl(String what, String text) {
        try {
            URI url = new URI(text.strip());
            if (url.getScheme() != null && url.getScheme().matches("(?i)https?") && isServer(url.getRawAuthority())) {
                return url;
            }
        } catch (URISyntaxException e) {
            // Its message quotes the URL whole, with any password.
        }
        throw new IllegalArgumentException("The " + what + " must look like https://host/path, but is \""
                + text.replaceAll("[^/]*@|\\?.*", "") + "\".");
    }

    /** {@link URI} finds no host in a name with an underscore, as containers have, and then checks nothing else either. */
    private static boolean isServer(@Nullable String authority) {
        Matcher server = SERVER.matcher(requireNonNullElse(authority, ""));
        return server.matches() && Integer.parseInt(requireNonNullElse(server.group("port"), "0")) <= 65_535;
    }

    /** People often give the whole URL, or add a {@code /v1} that the path also has. */
    private static String join(String base, String path) {
        String trimmed = base.replaceAll("/+$", "");
        if (trimmed.endsWith(path)) {
            return trimmed;
        }
        return trimmed.endsWith("/v1") && path.startsWith("/v1/") ? trimmed + path.substring(3) : trimmed + path;
    }

    private static String headerText(String what, String value) {
        String text = value.strip();
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) < ' ' || text.charAt(i) > '~') {
                throw new IllegalArgumentException(
                        what + " holds a line break or another character that cannot go in a header, at position "
                                + (i + 1) + ".");
            }
        }
        return text;
    }

    <T> T post(byte[] json, CallContext context, Reader<T> reader) {
        String key = currentKey();
        Map<String, String> sent = new LinkedHashMap<>();
        if (!key.isEmpty()) {
            sent.put(keyHeader, keyHeader.equals("Authorization") ? "Bearer " + key : key);
        }
        sent.putAll(headers);
        try {
            return transport.post(json, sent, context::onCancel, exchange -> {
                if (exchange.status() / 100 != 2) {
                    throw failure(exchange.status(), errorBody(exchange), exchange, key);
                }
                try {
                    return reader.read(exchange, new BodyReader(exchange.body(), context.maxReplyBytes()));
                } catch (ErrorInBody e) {
                    throw failure(200, String.valueOf(e.getMessage()), exchange, key);
                } catch (JacksonException e) {
                    throw new IOException(
                            "the reply is not what this protocol sends; check the base URL: " + e.getOriginalMessage());
                }
            });
        } catch (IOException e) {
            throw failure(e, key);
        }
    }

    private String currentKey() {
        String key;
        try {
            key = apiKey == null ? null : apiKey.get();
        } catch (RuntimeException e) {
            // Its own message may hold credentials of its own.
            throw new ModelException(
                    ModelException.Kind.RETRY,
                    name + ": the API key supplier threw " + e.getClass().getName());
        }
        try {
            return key == null ? "" : headerText("The API key", key);
        } catch (IllegalArgumentException e) {
            throw new ModelException(ModelException.Kind.FALLBACK, name + ": " + e.getMessage());
        }
    }

    private static String errorBody(Exchange exchange) {
        exchange.progress();
        try {
            return new String(exchange.body().readNBytes(MAX_ERROR_BYTES), UTF_8);
        } catch (IOException e) {
            return "";
        }
    }

    private ModelException failure(int httpStatus, String body, Exchange exchange, String key) {
        return ErrorClassifier.classify(httpStatus, body, exchange::header, (status, said) -> {
            String hint = switch (status) {
                case 401, 403 -> key.isEmpty() ? " No API key is set." : " Check the API key.";
                case 404, 405 -> " Check the base URL and the model's name.";
                default -> status / 100 == 3 ? " Redirects are not followed: check the base URL." : "";
            };
            return name + ": " + concealment.apply(shownUrl)
                    + (status == 200 ? " reported an error: " : " answered " + status + ": ") + masked(said, key)
                    + hint;
        });
    }

    private ModelException failure(IOException e, String key) {
        if (e instanceof BodyReader.TooLarge) {
            return ModelException.ofRequest(ModelException.Kind.FALLBACK, name + ": " + e.getMessage());
        }
        boolean unreachable =
                e instanceof ConnectException || e instanceof UnknownHostException || e instanceof SSLException;
        String what = e instanceof UnknownHostException
                ? "unknown host " + e.getMessage()
                : requireNonNullElse(e.getMessage(), e.getClass().getSimpleName());
        String message = name + ": " + (unreachable ? "cannot reach " : "") + concealment.apply(shownUrl) + ": "
                + masked(what, key) + (unreachable ? ". Check the base URL, and that the server is up." : "");
        // Other exceptions may quote what the server sent, and that may echo the key.
        return new ModelException(ModelException.Kind.RETRY, message, unreachable && concealment.isEmpty() ? e : null);
    }

    private String masked(String text, String key) {
        return masked(concealment.apply(text), Stream.concat(Stream.of(key), secrets.stream()));
    }

    /** One line of bounded length, without the secrets or anything that looks like a key. */
    static String masked(String text, Stream<String> secrets) {
        String safe = text;
        for (String secret :
                secrets.filter(each -> each.length() >= SHORTEST_SECRET).toList()) {
            safe = safe.replace(secret, "***");
            // A parser quotes a bad token up to its first punctuation, so long pieces are secret too.
            for (String piece : secret.split("\\W", -1)) {
                safe = piece.length() < 12 ? safe : safe.replace(piece, "***");
            }
        }
        return ErrorClassifier.shorten(KEY_LIKE.matcher(safe).replaceAll("***"));
    }

    @Override
    public void close() {
        transport.close();
    }

    @Override
    public String toString() {
        return name + " at " + concealment.apply(shownUrl);
    }
}
