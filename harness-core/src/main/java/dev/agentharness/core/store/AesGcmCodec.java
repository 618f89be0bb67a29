package dev.agentharness.core.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentharness.core.error.StoreException;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;

/** Stores a format byte, the nonce, and the ciphertext with its tag. */
final class AesGcmCodec implements PayloadCodec {
    private static final byte FORMAT = 1;
    private static final int NONCE_BYTES = 12;
    private static final int HEADER_BYTES = 1 + NONCE_BYTES;
    private static final int TAG_BYTES = 16;

    private final SecureRandom random = new SecureRandom();
    private final List<SecretKey> keys;

    AesGcmCodec(SecretKey current, List<SecretKey> retired) {
        keys = Stream.concat(Stream.of(current), retired.stream()).toList();
        try {
            for (SecretKey key : keys) {
                cipher(Cipher.ENCRYPT_MODE, key, new byte[HEADER_BYTES], "");
            }
        } catch (GeneralSecurityException e) {
            throw new IllegalArgumentException("Not an AES key of 16, 24 or 32 bytes: " + e.getMessage(), e);
        }
    }

    @Override
    public byte[] encode(byte[] payload, String place) {
        byte[] header = new byte[HEADER_BYTES];
        random.nextBytes(header);
        header[0] = FORMAT;
        byte[] stored = Arrays.copyOf(header, HEADER_BYTES + payload.length + TAG_BYTES);
        try {
            cipher(Cipher.ENCRYPT_MODE, keys.get(0), header, place)
                    .doFinal(payload, 0, payload.length, stored, HEADER_BYTES);
            return stored;
        } catch (GeneralSecurityException e) {
            throw new StoreException("Cannot encrypt a payload: " + e.getMessage(), e);
        }
    }

    @Override
    public byte[] decode(byte[] stored, String place) {
        if (stored.length < HEADER_BYTES + TAG_BYTES || stored[0] != FORMAT) {
            throw new StoreException(
                    "A stored payload is not encrypted with AES-GCM. Open the store as it was written.");
        }
        AEADBadTagException mismatch = null;
        for (SecretKey key : keys) {
            try {
                return cipher(Cipher.DECRYPT_MODE, key, stored, place)
                        .doFinal(stored, HEADER_BYTES, stored.length - HEADER_BYTES);
            } catch (AEADBadTagException e) {
                mismatch = e;
            } catch (GeneralSecurityException e) {
                throw new StoreException("Cannot decrypt a payload: " + e.getMessage(), e);
            }
        }
        throw new StoreException("A stored payload was encrypted with another key, or was altered.", mismatch);
    }

    private static Cipher cipher(int mode, SecretKey key, byte[] header, String place) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(mode, key, new GCMParameterSpec(TAG_BYTES * 8, header, 1, NONCE_BYTES));
        cipher.updateAAD(place.getBytes(UTF_8));
        return cipher;
    }
}
