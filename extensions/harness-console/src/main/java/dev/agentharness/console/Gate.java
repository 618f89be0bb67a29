package dev.agentharness.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import dev.agentharness.core.Caller;
import java.security.MessageDigest;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides whether a request is let in, before any of it is parsed. */
final class Gate {
    private static final Logger log = LoggerFactory.getLogger(Gate.class);
    private static final String BEARER = "Bearer ";

    private final byte[] token;
    private final Caller holder;
    private final Authenticator authenticator;
    private final Set<String> hosts;
    private final Set<String> origins;

    Gate(String token, Caller holder, Authenticator authenticator, Set<String> hosts, Set<String> origins) {
        this.token = token.getBytes(UTF_8);
        this.holder = holder;
        this.authenticator = authenticator;
        this.hosts = hosts;
        this.origins = origins;
    }

    /** A web page can reach loopback, even under its own name. Host and Origin give that away. */
    void checkSource(HttpExchange exchange) {
        String host = header(exchange, "Host").toLowerCase(Locale.ROOT);
        if (!hosts.contains(host.replaceFirst(":\\d+$", ""))) {
            throw new Refusal(403, "HOST_NOT_ALLOWED", "This Host is not allowed. See Console.Builder.allowHost.");
        }
        String origin = header(exchange, "Origin").toLowerCase(Locale.ROOT);
        if (origins.contains(origin)) {
            exchange.getResponseHeaders().set("Access-Control-Allow-Origin", origin);
            exchange.getResponseHeaders().set("Access-Control-Allow-Methods", "GET, POST, DELETE");
            exchange.getResponseHeaders()
                    .set("Access-Control-Allow-Headers", "Authorization, Content-Type, Last-Event-ID");
        } else if (!Set.of("", "http://" + host, "https://" + host).contains(origin)) {
            throw new Refusal(
                    403, "ORIGIN_NOT_ALLOWED", "This Origin is not allowed. See Console.Builder.allowOrigin.");
        }
    }

    /** A browser sends no credentials when it asks whether another site may call. */
    boolean isPreflight(HttpExchange exchange) {
        return exchange.getRequestMethod().equals("OPTIONS")
                && origins.contains(header(exchange, "Origin").toLowerCase(Locale.ROOT));
    }

    Access identify(HttpExchange exchange) {
        String given = header(exchange, "Authorization");
        if (given.regionMatches(true, 0, BEARER, 0, BEARER.length())
                && MessageDigest.isEqual(given.substring(BEARER.length()).getBytes(UTF_8), token)) {
            return new Access(holder, true);
        }
        return askAuthenticator(exchange)
                .map(caller -> new Access(caller, false))
                .orElseThrow(() -> {
                    exchange.getResponseHeaders().set("WWW-Authenticate", "Bearer");
                    return new Refusal(401, "UNAUTHORIZED", "The bearer token is missing or wrong.");
                });
    }

    private Optional<Caller> askAuthenticator(HttpExchange exchange) {
        try {
            return authenticator.authenticate(
                    name -> Optional.ofNullable(exchange.getRequestHeaders().getFirst(name)));
        } catch (Exception e) {
            // Its message may quote the credential.
            log.warn(
                    "The authenticator threw {}, so a request was refused",
                    e.getClass().getName());
            return Optional.empty();
        }
    }

    static String header(HttpExchange exchange, String name) {
        return requireNonNullElse(exchange.getRequestHeaders().getFirst(name), "");
    }
}
