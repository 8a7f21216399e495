package io.penstock.functions.mask;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.model.access.Password;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.Map;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import org.jspecify.annotations.Nullable;

/** The secrets that come from the user's key. */
public final class MaskKey {
    private static final byte[] SALT = "penstock-masks-v1".getBytes(UTF_8);

    /** Whoever knows one value and its mask can try keys, so each try is made slow. */
    private static final int STRETCHING_ROUNDS = 50_000;

    private static final int KEY_BITS = 256;
    private static volatile Map.@Nullable Entry<String, MaskKey> newest;

    private final byte[] master;
    private final int typedChars;

    private MaskKey(byte[] master, int typedChars) {
        this.master = master;
        this.typedChars = typedChars;
    }

    /** Reads the key anew each time. Editors add spaces and byte order marks to a file, so those do not count. */
    public static MaskKey of(Password reference) {
        String typed =
                reference.resolve("masking key", "key").replace("\uFEFF", "").strip();
        if (typed.isEmpty()) {
            throw new PenstockException(
                    ErrorCode.BAD_KEY,
                    "Cannot mask: the masking key is empty. Make one, as with `openssl rand -base64 32`, and keep it.");
        }
        Map.Entry<String, MaskKey> known = newest;
        if (known == null || !known.getKey().equals(typed)) {
            known = Map.entry(typed, new MaskKey(stretch(typed), typed.length()));
            newest = known;
        }
        return known.getValue();
    }

    /** Tells this key from others, and may be stored. */
    public String fingerprint() {
        return HexFormat.of().formatHex(new Keyed(this).digest("fingerprint", ""), 0, Long.BYTES);
    }

    public int typedChars() {
        return typedChars;
    }

    byte[] master() {
        return master;
    }

    private static byte[] stretch(String typed) {
        try {
            return SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                    .generateSecret(new PBEKeySpec(typed.toCharArray(), SALT, STRETCHING_ROUNDS, KEY_BITS))
                    .getEncoded();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every JDK has PBKDF2", e);
        }
    }
}
