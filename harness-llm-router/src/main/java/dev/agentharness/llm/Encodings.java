package dev.agentharness.llm;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Remembers how a message or a tool looks on the wire of the last few models, so that it is encoded once and not every turn. */
final class Encodings {
    private static final int MOST = 4;

    private record Known(
            Object protocol, byte[] bytes, @Nullable Known earlier, int count) {}

    private volatile @Nullable Known latest;

    <T> byte[] get(Object protocol, T source, Function<T, byte[]> encoder) {
        Known head = latest;
        for (Known known = head; known != null; known = known.earlier()) {
            if (known.protocol() == protocol) {
                return known.bytes();
            }
        }
        byte[] bytes = encoder.apply(source);
        latest = head == null || head.count() == MOST
                ? new Known(protocol, bytes, null, 1)
                : new Known(protocol, bytes, head, head.count() + 1);
        return bytes;
    }
}
