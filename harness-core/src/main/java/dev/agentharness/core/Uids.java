package dev.agentharness.core;

import dev.agentharness.core.store.Hashes;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.HexFormat;

/** A run's internal id: 48 bits of time, which keep indexes compact and listings in order, then 80 random bits. */
final class Uids {
    private static final long LAST_MILLI = (1L << 48) - 1;

    private final SecureRandom random = new SecureRandom();

    String next(long now) {
        byte[] bytes = new byte[10];
        random.nextBytes(bytes);
        return prefix(now) + HexFormat.of().formatHex(bytes);
    }

    /** Sorts above every uid made before {@code time}, and below every other. */
    static String boundary(Instant time) {
        Instant last = Instant.ofEpochMilli(LAST_MILLI);
        return prefix(time.isBefore(Instant.EPOCH) ? 0 : time.isAfter(last) ? LAST_MILLI : time.toEpochMilli());
    }

    static String idempotencyKey(String uid, String path) {
        return Hashes.of(uid + " key " + path);
    }

    static String requestId(String uid, long target) {
        return Hashes.of(uid + " request " + target);
    }

    private static String prefix(long millis) {
        return HexFormat.of().toHexDigits(millis).substring(4);
    }
}
