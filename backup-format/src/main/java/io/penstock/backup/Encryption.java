package io.penstock.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.crypto.tink.StreamingAead;
import com.google.crypto.tink.subtle.AesGcmHkdfStreaming;
import io.penstock.backup.store.StoreLocation;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.Objects;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** Encrypts a backup's objects, each bound to its name, and tells a wrong key from damage. docs/backup-format.md specifies the bytes. */
public final class Encryption {
    private static final byte[] MAGIC = "PNSTKENC".getBytes(UTF_8);
    private static final byte VERSION = 1;
    private static final int HEADER_BYTES =
            MAGIC.length + 1 + DerivedKey.SALT_BYTES + DerivedKey.CHECK_BYTES + Integer.BYTES;

    /** A small segment has the cipher compiled sooner. */
    private static final int SEGMENT_BYTES = 16 * 1024;

    /** More than the cipher adds to a segment, or to a whole object beside that. */
    private static final int MOST_ADDED_BYTES = 64;

    private final StoreLocation location;
    private final @Nullable String secret;

    // The key of the first object that has been opened or made. New objects get its salt, so readers derive only one
    // key.
    private volatile @Nullable DerivedKey proven;

    /** Without a secret it changes nothing, and refuses what is encrypted. */
    Encryption(StoreLocation location, @Nullable String secret) {
        this.location = location;
        this.secret = secret;
    }

    public boolean isOn() {
        return secret != null;
    }

    public byte[] encrypt(String name, byte[] plain) {
        if (secret == null) {
            return plain;
        }
        DerivedKey key = keyForWriting(secret);
        ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES)
                .put(MAGIC)
                .put(VERSION)
                .put(key.salt())
                .put(key.check());
        ByteArrayOutputStream stored = new ByteArrayOutputStream(storedLimit(plain.length));
        stored.writeBytes(header.putInt(checksum(header.array())).array());
        try (OutputStream out = cipher(key).newEncryptingStream(stored, name.getBytes(UTF_8))) {
            out.write(plain);
        } catch (IOException | GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
        return stored.toByteArray();
    }

    public byte[] decrypt(String name, byte[] stored) {
        boolean encrypted = startsWith(stored, MAGIC);
        if (secret == null && encrypted) {
            throw wrongKey(
                    "it is encrypted. Give its key with --encryption-key FILE or in PENSTOCK_ENCRYPTION_KEY, or to a pipeline as backup.encryption-key");
        } else if (secret == null) {
            return stored;
        } else if (!encrypted && proven == null && startsWith(stored, "{\"".getBytes(UTF_8))) {
            throw wrongKey(
                    "it is not encrypted, and a key was given. Leave the key out, or begin an encrypted backup in a new path");
        }
        DerivedKey key = keyOf(name, stored, secret);
        try (InputStream in = cipher(key)
                .newDecryptingStream(
                        new ByteArrayInputStream(stored, HEADER_BYTES, stored.length - HEADER_BYTES),
                        name.getBytes(UTF_8))) {
            return in.readAllBytes();
        } catch (IOException | GeneralSecurityException e) {
            throw new Damage(name, "has been changed, cut short or moved since it was encrypted");
        }
    }

    /** Returns the most bytes that an object of that size takes in the store. */
    int storedLimit(int plainBytes) {
        long added = HEADER_BYTES + (plainBytes / SEGMENT_BYTES + 2L) * MOST_ADDED_BYTES;
        return secret == null ? plainBytes : (int) Math.min(plainBytes + added, Integer.MAX_VALUE);
    }

    private synchronized DerivedKey keyForWriting(String text) {
        DerivedKey key = Objects.requireNonNullElseGet(proven, () -> DerivedKey.withNewSalt(text));
        proven = key;
        return key;
    }

    /** The header's checksum keeps a damaged one from passing for another key's. */
    private DerivedKey keyOf(String name, byte[] stored, String text) {
        ByteBuffer header = ByteBuffer.wrap(stored);
        if (stored.length < HEADER_BYTES || header.getInt(HEADER_BYTES - Integer.BYTES) != checksum(stored)) {
            throw new Damage(name, "does not begin as an encrypted object does");
        } else if (header.position(MAGIC.length).get() != VERSION) {
            throw new PenstockException(
                    ErrorCode.UNREADABLE_STATE,
                    "Cannot read %s/%s: it is encrypted in a newer way. Use the release that wrote it."
                            .formatted(location, name));
        }
        byte[] salt = new byte[DerivedKey.SALT_BYTES];
        byte[] check = new byte[DerivedKey.CHECK_BYTES];
        header.get(salt).get(check);
        DerivedKey key = DerivedKey.of(text, salt);
        if (Arrays.equals(key.check(), check)) {
            proven = Objects.requireNonNullElse(proven, key);
            return key;
        }
        throw proven == null
                ? wrongKey("it is encrypted with another key than the one given. Give the key that it was written with")
                : new Damage(name, "is encrypted with another key than the rest");
    }

    private PenstockException wrongKey(String evidence) {
        return new PenstockException(
                ErrorCode.BAD_KEY, "Cannot open the backup in %s: %s.".formatted(location, evidence));
    }

    private static StreamingAead cipher(DerivedKey key) throws GeneralSecurityException {
        return new AesGcmHkdfStreaming(key.bytes(), "HmacSha256", key.bytes().length, SEGMENT_BYTES, 0);
    }

    private static int checksum(byte[] header) {
        CRC32 crc = new CRC32();
        crc.update(header, 0, HEADER_BYTES - Integer.BYTES);
        return (int) crc.getValue();
    }

    private static boolean startsWith(byte[] bytes, byte[] start) {
        return bytes.length >= start.length && Arrays.equals(bytes, 0, start.length, start, 0, start.length);
    }
}
