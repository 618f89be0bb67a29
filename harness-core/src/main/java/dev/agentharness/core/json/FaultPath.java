package dev.agentharness.core.json;

import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import tools.jackson.core.JacksonException;

/** Says where in a value Jackson gave up. */
final class FaultPath {
    private static final int MOST_SHOWN = 12;

    private FaultPath() {}

    /** The path and a colon, or nothing at the top. */
    static String of(JacksonException e) {
        String path =
                text(e.getPath().subList(0, Math.min(MOST_SHOWN, e.getPath().size())));
        return path.isEmpty() ? "" : path + ": ";
    }

    /** Describes the circular reference that writing ran into, if it did. */
    static Optional<String> cycle(JacksonException e) {
        List<JacksonException.Reference> path = e.getPath();
        IdentityHashMap<Object, Integer> seen = new IdentityHashMap<>();
        for (int i = 0; i < path.size(); i++) {
            Integer first = seen.putIfAbsent(path.get(i).from(), i);
            if (first != null && path.get(i).from() != null) {
                return Optional.of(describe(path.subList(0, i), path.subList(0, first)));
            }
        }
        return Optional.empty();
    }

    private static String describe(List<JacksonException.Reference> from, List<JacksonException.Reference> to) {
        return "it has a circular reference: " + text(from) + " leads back to "
                + (to.isEmpty() ? "the value itself" : text(to));
    }

    private static String text(List<JacksonException.Reference> parts) {
        String path = parts.stream()
                .map(part ->
                        part.getPropertyName() == null ? "[" + part.getIndex() + "]" : "." + part.getPropertyName())
                .collect(Collectors.joining());
        return path.substring(path.startsWith(".") ? 1 : 0);
    }
}
