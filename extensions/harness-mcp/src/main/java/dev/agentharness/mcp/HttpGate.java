package dev.agentharness.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import java.io.IOException;
import java.security.MessageDigest;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** Checks an HTTP request before any of it is parsed, and answers it. */
final class HttpGate implements HttpHandler {
    static final String PATH = "/mcp";
    private static final String BEARER = "Bearer ";

    private final Responder responder;
    private final byte[] token;
    private final Set<String> hosts;
    private final int maxBodyBytes;

    private record Refusal(int status, String reason) {}

    HttpGate(Responder responder, String token, Set<String> hosts, int maxBodyBytes) {
        this.responder = responder;
        this.token = token.getBytes(UTF_8);
        this.hosts = Set.copyOf(hosts);
        this.maxBodyBytes = maxBodyBytes;
    }

    @Override
    public void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            Optional<Refusal> refusal = check(exchange);
            if (refusal.isPresent()) {
                send(
                        exchange,
                        refusal.get().status(),
                        "text/plain",
                        refusal.get().reason());
                return;
            }
            byte[] body = exchange.getRequestBody().readNBytes(maxBodyBytes);
            if (exchange.getRequestBody().read() != -1) {
                send(exchange, 413, "text/plain", "The request is over " + maxBodyBytes + " bytes.");
                return;
            }
            Optional<Responder.Answer> answer = responder.answer(new String(body, UTF_8));
            if (answer.isPresent()) {
                send(
                        exchange,
                        answer.get().malformed() ? 400 : 200,
                        "application/json",
                        answer.get().json());
            } else {
                exchange.sendResponseHeaders(202, -1);
            }
        }
    }

    private Optional<Refusal> check(HttpExchange exchange) {
        // A web page can reach loopback by pointing its own name there. Host and Origin give that away.
        String host = header(exchange, "Host").replaceFirst(":\\d+$", "").toLowerCase(Locale.ROOT);
        if (!hosts.contains(host)) {
            return refuse(403, "This Host is not allowed.");
        }
        if (exchange.getRequestHeaders().containsKey("Origin")) {
            return refuse(403, "Requests from web pages are not allowed.");
        }
        if (!authorized(header(exchange, "Authorization"))) {
            exchange.getResponseHeaders().set("WWW-Authenticate", "Bearer");
            return refuse(401, "The bearer token is missing or wrong.");
        }
        if (!exchange.getRequestURI().getPath().equals(PATH)) {
            return refuse(404, "The endpoint is " + PATH + ".");
        }
        if (!exchange.getRequestMethod().equals("POST")) {
            exchange.getResponseHeaders().set("Allow", "POST");
            return refuse(405, "This server has no sessions and no event stream.");
        }
        if (!header(exchange, "Content-Type").toLowerCase(Locale.ROOT).startsWith("application/json")) {
            return refuse(415, "The body must be application/json.");
        }
        String version = header(exchange, "MCP-Protocol-Version");
        if (!version.isEmpty() && !responder.protocolVersions().contains(version)) {
            return refuse(400, "The protocol versions here are " + responder.protocolVersions() + ".");
        }
        return Optional.empty();
    }

    private boolean authorized(String header) {
        return header.regionMatches(true, 0, BEARER, 0, BEARER.length())
                && MessageDigest.isEqual(header.substring(BEARER.length()).getBytes(UTF_8), token);
    }

    private static Optional<Refusal> refuse(int status, String reason) {
        return Optional.of(new Refusal(status, reason));
    }

    private static String header(HttpExchange exchange, String name) {
        return requireNonNullElse(exchange.getRequestHeaders().getFirst(name), "");
    }

    private static void send(HttpExchange exchange, int status, String type, String text) throws IOException {
        byte[] body = text.getBytes(UTF_8);
        exchange.getResponseHeaders().set("Content-Type", type);
        exchange.sendResponseHeaders(status, body.length);
        exchange.getResponseBody().write(body);
    }
}
