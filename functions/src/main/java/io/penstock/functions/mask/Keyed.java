package io.penstock.functions.mask;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.function.IntUnaryOperator;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.ShortBufferException;
import javax.crypto.spec.SecretKeySpec;

/** The keyed functions that every mask is made of: HMAC-SHA-256 of a value, and AES to draw numbers from that. One thread at a time uses it. */
final class Keyed {
    private static final int BLOCK_BYTES = 16;
    private static final int MAX_BLOCKS = 64;
    private static final int MAX_SHARED_CHARS = 64;

    private final Memo<String, Seed> tweaks = new Memo<>(text -> seedOf(digest(text)));
    private final Memo<Permutation.Place, Long> successors = new Memo<>(Permutation.Place::successor);
    private final Mac mac;
    private final Cipher aes;
    private final ByteBuffer input = ByteBuffer.wrap(new byte[MAX_BLOCKS * BLOCK_BYTES]);
    private final ByteBuffer output = ByteBuffer.wrap(new byte[MAX_BLOCKS * BLOCK_BYTES]);

    /** Stands for a value. Numbers are drawn from it. */
    record Seed(long high, long low) {}

    Keyed(MaskKey key) {
        try {
            mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(key.master(), "HmacSHA256"));
            // The cipher is a function of one block, and encrypts no message.
            aes = Cipher.getInstance("AES/ECB/NoPadding");
            aes.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(digest("draws", ""), "AES"));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every JDK has HMAC and AES", e);
        }
    }

    /** The purpose keeps one use of a value apart from another. */
    byte[] digest(String purpose, String value) {
        return digest(purpose + "\0" + value);
    }

    Seed seed(String purpose, String value) {
        return seedOf(digest(purpose, value));
    }

    /** Returns the seed of something that many values share, such as their length. */
    Seed tweak(String purpose, String shared) {
        return shared.length() > MAX_SHARED_CHARS ? seed(purpose, shared) : tweaks.of(purpose + "\0" + shared);
    }

    /** Dates come again and again. They are remembered here so that one bound covers all columns. */
    Memo<Permutation.Place, Long> successors() {
        return successors;
    }

    /** Returns what {@link #draw} gives for the indexes from zero to below the count, in one call of the cipher. */
    int[] draws(Seed seed, long stream, int count, IntUnaryOperator bounds) {
        int[] numbers = new int[count];
        for (int first = 0; first < count; first += MAX_BLOCKS) {
            int blocks = Math.min(count - first, MAX_BLOCKS);
            for (int block = 0; block < blocks; block++) {
                put(block, seed, stream, first + block);
            }
            encrypt(blocks);
            for (int block = 0; block < blocks; block++) {
                numbers[first + block] = (int) drawn(block, bounds.applyAsInt(first + block));
            }
        }
        return numbers;
    }

    /** Returns a number from zero to below the bound, which looks random for each seed, stream and index. */
    long draw(Seed seed, long stream, long index, long bound) {
        put(0, seed, stream, index);
        encrypt(1);
        return drawn(0, bound);
    }

    private void put(int block, Seed seed, long stream, long index) {
        input.putLong(block * BLOCK_BYTES, seed.high() ^ stream)
                .putLong(block * BLOCK_BYTES + Long.BYTES, seed.low() ^ index);
    }

    private void encrypt(int blocks) {
        try {
            aes.update(input.array(), 0, blocks * BLOCK_BYTES, output.array());
        } catch (ShortBufferException e) {
            throw new IllegalStateException("The output is as large as the input", e);
        }
    }

    private long drawn(int block, long bound) {
        return (output.getLong(block * BLOCK_BYTES) >>> 1) % bound;
    }

    private byte[] digest(String text) {
        return mac.doFinal(text.getBytes(UTF_8));
    }

    private static Seed seedOf(byte[] digest) {
        ByteBuffer bytes = ByteBuffer.wrap(digest);
        return new Seed(bytes.getLong(), bytes.getLong());
    }
}
