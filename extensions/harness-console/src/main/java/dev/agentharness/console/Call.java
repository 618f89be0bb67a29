package dev.agentharness.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import dev.agentharness.core.Caller;
import dev.agentharness.core.json.JsonType;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** One request that was let in: its parameters, its body, and the tenant that it may touch. */
final class Call {
    private static final int MAX_PAGE = 1_000;

    final HttpExchange exchange;
    final Access access;
    private final Map<String, String> parameters;
    private final int maxBodyBytes;

    Call(HttpExchange exchange, Access access, Route route, int maxBodyBytes) {
        this.exchange = exchange;
        this.access = access;
        this.maxBodyBytes = maxBodyBytes;
        parameters = route.match(exchange.getRequestURI().getRawPath()).orElseThrow();
        for (String pair :
                requireNonNullElse(exchange.getRequestURI().getRawQuery(), "").split("&", -1)) {
            if (pair.isEmpty()) {
                continue;
            }
            String[] parts = pair.split("=", 2);
            // A mistyped filter would otherwise select everything.
            if (!route.query().contains(parts[0])) {
                throw Refusal.badRequest(
                        "There is no parameter \"" + parts[0] + "\" here. There are: " + route.query());
            }
            if (parameters.put(parts[0], parts.length == 1 ? "" : URLDecoder.decode(parts[1], UTF_8)) != null) {
                throw Refusal.badRequest("\"" + parts[0] + "\" is given twice.");
            }
        }
    }

    Optional<String> text(String name) {
        return Optional.ofNullable(parameters.get(name));
    }

    String required(String name) {
        return text(name).orElseThrow(() -> Refusal.badRequest("\"" + name + "\" is required."));
    }

    long number(String name, long otherwise) {
        return text(name).map(text -> number(name, text)).orElse(otherwise);
    }

    static long number(String name, String text) {
        if (!text.matches("\\d{1,18}")) {
            throw Refusal.badRequest("\"" + name + "\" must be a whole number, 0 or more.");
        }
        return Long.parseLong(text);
    }

    int limit() {
        long limit = number("limit", 100);
        if (limit < 1 || limit > MAX_PAGE) {
            throw Refusal.badRequest("\"limit\" must be from 1 to " + MAX_PAGE + ".");
        }
        return (int) limit;
    }

    Optional<Instant> time(String name) {
        try {
            return text(name)
                    .map(text -> Instant.ofEpochMilli(Instant.parse(text).toEpochMilli()));
        } catch (DateTimeException | ArithmeticException e) {
            throw Refusal.badRequest("\"" + name + "\" must be a time such as 2027-01-31T09:00:00Z.");
        }
    }

    /** The tenant to which a listing is limited; empty for all of them. */
    Optional<String> tenantFilter() {
        if (access.allTenants()) {
            return text("tenant");
        }
        String own = access.caller().tenant();
        if (!text("tenant").orElse(own).equals(own)) {
            throw new Refusal(403, "OTHER_TENANT", "You are limited to your own tenant.");
        }
        return Optional.of(own);
    }

    String tenant() {
        return tenantFilter().orElse(access.caller().tenant());
    }

    Caller caller() {
        return new Caller(tenant(), access.caller().user(), access.caller().roles());
    }

    <T> T body(Class<T> type) throws IOException {
        return JsonType.of(type).parse(bodyText());
    }

    /** No body counts as an empty object. */
    String bodyText() throws IOException {
        InputStream in = exchange.getRequestBody();
        byte[] bytes = in.readNBytes(maxBodyBytes);
        if (in.read() != -1) {
            throw new Refusal(413, "TOO_LARGE", "The body is over " + maxBodyBytes + " bytes.");
        }
        if (bytes.length > 0
                && !Gate.header(exchange, "Content-Type")
                        .toLowerCase(Locale.ROOT)
                        .startsWith(Wire.JSON)) {
            throw new Refusal(415, "NOT_JSON", "The Content-Type must be application/json.");
        }
        try {
            String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
            return text.isEmpty() ? "{}" : text.replaceFirst("^\uFEFF", "");
        } catch (CharacterCodingException e) {
            throw Refusal.badRequest("The body must be UTF-8.");
        }
    }
}
