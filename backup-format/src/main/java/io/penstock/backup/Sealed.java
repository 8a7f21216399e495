package io.penstock.backup;

import io.penstock.backup.manifest.Json;
import io.penstock.backup.manifest.Seal;
import io.penstock.backup.signing.SigningKey;
import io.penstock.backup.signing.VerifyingKey;
import io.penstock.backup.store.StoreLocation;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The first line of an object whose second has vouched for it. */
record Sealed(StoreLocation location, String key, byte[] body, Seal seal) {
    /** With a key, the object must be signed by that. */
    static Sealed open(StoreLocation location, String key, byte[] bytes, @Nullable VerifyingKey publicKey) {
        int lineEnd = IntStream.range(0, bytes.length)
                .filter(at -> bytes[at] == '\n')
                .findFirst()
                .orElse(0);
        byte[] body = Arrays.copyOf(bytes, lineEnd);
        try {
            Seal seal = Json.read(Arrays.copyOfRange(bytes, lineEnd, bytes.length), Seal.class);
            String signature = seal.ed25519();
            if (!Hashes.sha256(body).equals(seal.sha256())) {
                throw new Damage(key, "does not have the hash that is written at its end");
            } else if (publicKey != null && (signature == null || !publicKey.verifies(body, signature))) {
                throw new Damage(
                        key,
                        (signature == null
                                        ? "has no signature, and must have one by the key "
                                        : "is not signed by the key ")
                                + publicKey.id());
            }
            return new Sealed(location, key, body, seal);
        } catch (IOException e) {
            throw new Damage(key, "has no readable hash at its end");
        }
    }

    static byte[] close(byte[] body, @Nullable SigningKey signingKey) {
        byte[] seal = Json.write(new Seal(Hashes.sha256(body), signingKey == null ? null : signingKey.sign(body)));
        return ByteBuffer.allocate(body.length + seal.length + 2)
                .put(body)
                .put((byte) '\n')
                .put(seal)
                .put((byte) '\n')
                .array();
    }

    /** Takes every format from the first to the one given. */
    <T> T as(Class<T> type, int newestFormat) {
        try {
            int known = Math.max(1, Math.min(Json.formatOf(body), newestFormat));
            return Json.read(body, type, known, location + "/" + key);
        } catch (IOException e) {
            throw malformed();
        }
    }

    Damage malformed() {
        return new Damage(key, "lacks a field, or has one of the wrong form");
    }
}
