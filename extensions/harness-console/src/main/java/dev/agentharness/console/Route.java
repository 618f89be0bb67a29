package dev.agentharness.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One operation of the API. The OpenAPI document is made from these, so the two cannot differ.
 *
 * @param query the parameters that it takes; any other is refused
 * @param reply the type of its reply, or of each event in it
 */
record Route(
        String method,
        String path,
        String summary,
        List<String> query,
        @Nullable Class<?> body,
        Class<?> reply,
        String mediaType,
        Handler<?> handler) {
    @FunctionalInterface
    interface Handler<R> {
        R handle(Call call) throws IOException;
    }

    /** A reply that writes itself. */
    @FunctionalInterface
    interface Raw {
        void send() throws IOException;
    }

    /** {@code line} is like {@code GET /api/runs/{id}?tenant&limit}. */
    static <R> Route of(String line, String summary, Class<R> reply, Handler<R> handler) {
        return parse(line, summary, reply, Wire.JSON, handler);
    }

    static Route raw(String line, String summary, String mediaType, Class<?> reply, Handler<Raw> handler) {
        return parse(line, summary, reply, mediaType, handler);
    }

    private static Route parse(String line, String summary, Class<?> reply, String mediaType, Handler<?> handler) {
        List<String> words = List.of(line.split("[ ?&]", -1));
        return new Route(
                words.get(0), words.get(1), summary, words.subList(2, words.size()), null, reply, mediaType, handler);
    }

    Route taking(Class<?> type) {
        return new Route(method, path, summary, query, type, reply, mediaType, handler);
    }

    /** The path's parameters, if it is this route's. */
    Optional<Map<String, String>> match(String rawPath) {
        String[] wanted = path.split("/", -1);
        String[] given = rawPath.split("/", -1);
        if (wanted.length != given.length) {
            return Optional.empty();
        }
        Map<String, String> parameters = new HashMap<>();
        for (int i = 0; i < wanted.length; i++) {
            if (wanted[i].startsWith("{")) {
                parameters.put(
                        wanted[i].substring(1, wanted[i].length() - 1),
                        URLDecoder.decode(given[i].replace("+", "%2B"), UTF_8));
            } else if (!wanted[i].equals(given[i])) {
                return Optional.empty();
            }
        }
        return Optional.of(parameters);
    }
}
