package io.penstock.model.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;

/** Short digests that are stored, so the function must never change. */
public final class Digest {
    private Digest() {}

    /** Returns the first eight bytes of the SHA-256 of the parts, each ended by a zero byte. */
    public static long of(List<String> parts) {
        MessageDigest sha = newSha256();
        for (String part : parts) {
            sha.update(part.getBytes(UTF_8));
            sha.update((byte) 0);
        }
        return ByteBuffer.wrap(sha.digest()).getLong();
    }

    public static byte[] sha256(byte[] bytes) {
        return newSha256().digest(bytes);
    }

    public static MessageDigest newSha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JDK has SHA-256", e);
        }
    }

    public static String hex(List<String> parts) {
        return HexFormat.of().toHexDigits(of(parts));
    }
}
