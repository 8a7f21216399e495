package io.penstock.backup;

import io.penstock.model.codec.Digest;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/** The key that a user's text gives with one salt. Deriving it is slow on purpose, so the process keeps the last few. */
final class DerivedKey {
    static final int SALT_BYTES = 16;
    static final int CHECK_BYTES = 8;

    private static final int KEY_BITS = 256;
    private static final int ITERATIONS = 600_000;
    private static final int MOST_KEPT = 256;
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final Map<String, DerivedKey> KEPT = new ConcurrentHashMap<>();

    private final byte[] salt;
    private final byte[] bytes;

    private DerivedKey(String text, byte[] salt) {
        this.salt = salt;
        try {
            this.bytes = SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                    .generateSecret(new PBEKeySpec(text.toCharArray(), salt, ITERATIONS, KEY_BITS))
                    .getEncoded();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    static DerivedKey of(String text, byte[] salt) {
        if (KEPT.size() >= MOST_KEPT) {
            KEPT.clear();
        }
        return KEPT.computeIfAbsent(
                Digest.hex(List.of(text, HexFormat.of().formatHex(salt))), name -> new DerivedKey(text, salt));
    }

    static DerivedKey withNewSalt(String text) {
        byte[] salt = new byte[SALT_BYTES];
        RANDOM.nextBytes(salt);
        return of(text, salt);
    }

    byte[] salt() {
        return salt;
    }

    byte[] bytes() {
        return bytes;
    }

    /** Tells this key from another, and gives nothing of it away. */
    byte[] check() {
        return Arrays.copyOf(Digest.sha256(bytes), CHECK_BYTES);
    }
}
