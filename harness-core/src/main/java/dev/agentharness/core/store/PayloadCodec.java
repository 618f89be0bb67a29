package dev.agentharness.core.store;

import java.util.List;
import javax.crypto.SecretKey;

/** A reversible transformation of payloads at rest, such as encryption. Must be thread-safe. */
public interface PayloadCodec {
    /**
     * AES-GCM with a random nonce for each payload. {@code current} encrypts; {@code retired} keys still decrypt, which
     * is how a key is rotated. Rotate before a key has encrypted 2<sup>32</sup> payloads.
     */
    static PayloadCodec aesGcm(SecretKey current, SecretKey... retired) {
        return new AesGcmCodec(current, List.of(retired));
    }

    /** Encodes one payload. {@code place} says where it is stored and is the same on decoding: authenticate it. */
    byte[] encode(byte[] payload, String place);

    byte[] decode(byte[] stored, String place);
}
