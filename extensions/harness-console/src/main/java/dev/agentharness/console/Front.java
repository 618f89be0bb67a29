package dev.agentharness.console;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.error.StoreException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes every request: serves the page's files, and passes the rest through the gate to a route. */
record Front(Gate gate, List<Route> routes, boolean readOnly, int maxBodyBytes) implements HttpHandler {
    record Problem(String code, String message) {}

    private static final Logger log = LoggerFactory.getLogger(Front.class);
    private static final Pattern FILE = Pattern.compile("/(?:vendor/)?[a-z]+(?:\\.min)?\\.(html|js|css|svg)");
    private static final Map<String, String> FILE_TYPES =
            Map.of("html", "text/html", "js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");
    private static final Map<String, String> HEADERS = Map.of(
            "Content-Security-Policy",
            "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
                    + "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'",
            "X-Content-Type-Options",
            "nosniff",
            "Referrer-Policy",
            "same-origin",
            "Cache-Control",
            "no-store");

    @Override
    public void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            HEADERS.forEach(exchange.getResponseHeaders()::set);
            try {
                gate.checkSource(exchange);
                if (gate.isPreflight(exchange)) {
                    exchange.sendResponseHeaders(204, -1);
                } else if (!serveFile(exchange)) {
                    dispatch(exchange, gate.identify(exchange));
                }
            } catch (RuntimeException e) {
                Refusal refusal = explain(e);
                if (exchange.getResponseCode() < 0) {
                    Wire.send(
                            exchange,
                            refusal.status,
                            Wire.JSON,
                            Wire.encode(new Problem(refusal.code(), refusal.getMessage())));
                }
            }
        }
    }

    private static boolean serveFile(HttpExchange exchange) throws IOException {
        String path = exchange.getRequestURI().getRawPath();
        Matcher file = FILE.matcher(path.equals("/") ? "/index.html" : path);
        if (!exchange.getRequestMethod().equals("GET") || !file.matches()) {
            return false;
        }
        try (InputStream content = Front.class.getResourceAsStream("page" + file.group())) {
            if (content != null) {
                Wire.send(exchange, 200, FILE_TYPES.get(file.group(1)) + "; charset=utf-8", content.readAllBytes());
            }
            return content != null;
        }
    }

    private void dispatch(HttpExchange exchange, Access access) throws IOException {
        String path = exchange.getRequestURI().getRawPath();
        List<Route> here =
                routes.stream().filter(route -> route.match(path).isPresent()).toList();
        if (here.isEmpty()) {
            throw Refusal.notFound("There is no such route. /api/openapi.json lists them.");
        }
        Route route = here.stream()
                .filter(each -> each.method().equals(exchange.getRequestMethod()))
                .findFirst()
                .orElseThrow(() -> {
                    String allowed = here.stream().map(Route::method).collect(Collectors.joining(", "));
                    exchange.getResponseHeaders().set("Allow", allowed);
                    return new Refusal(405, "METHOD_NOT_ALLOWED", "This route takes " + allowed + ".");
                });
        if (readOnly && !route.method().equals("GET")) {
            throw new Refusal(403, "READ_ONLY", "This console is read-only.");
        }
        Object reply = route.handler().handle(new Call(exchange, access, route, maxBodyBytes));
        if (reply instanceof Route.Raw raw) {
            raw.send();
        } else {
            Wire.send(exchange, 200, Wire.JSON, Wire.encode(reply));
        }
    }

    private static Refusal explain(RuntimeException e) {
        if (e instanceof Refusal refusal) {
            return refusal;
        }
        if (e instanceof IllegalArgumentException) {
            return Refusal.badRequest(String.valueOf(e.getMessage()));
        }
        if (e instanceof HarnessException ours && !(e instanceof StoreException)) {
            int status = switch (ours.code()) {
                case "RUN_NOT_FOUND" -> 404;
                case "CLOSED" -> 503;
                case "INVALID_VALUE", "UNSUPPORTED_TYPE", "LIMIT_EXCEEDED" -> 400;
                default -> 409;
            };
            return new Refusal(status, ours.code(), ours.getMessage());
        }
        log.warn("A console request failed", e);
        return new Refusal(
                e instanceof StoreException ? 503 : 500, "INTERNAL", "The request failed. The program's log says why.");
    }
}
