package io.penstock.functions.mask;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.model.codec.Binary;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Optional;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Encrypts a source's key, for a repair that must hand it to the job through the target. One key always gives the same text. */
record SealedKeys(Keyed keyed) {
    /** The first cell of a sealed key. */
    private static final byte[] MARK = "\0sealed-v1".getBytes(UTF_8);

    private static final int NONCE_BYTES = 12;
    private static final int TAG_BITS = 128;

    static boolean isSealed(RowKey key) {
        return Arrays.equals(key.values().cell(0), MARK);
    }

    RowKey seal(RowKey key) {
        try {
            byte[] plain = Binary.toBytes(key, RowKey::write);
            byte[] nonce = Arrays.copyOf(keyed.digest("nonce", HexFormat.of().formatHex(plain)), NONCE_BYTES);
            byte[] sealed = cipher(Cipher.ENCRYPT_MODE, nonce).doFinal(plain);
            return RowKey.of(key.table(), new Row(new byte[][] {
                MARK, Base64.getEncoder().encode(nonce), Base64.getEncoder().encode(sealed)
            }));
        } catch (GeneralSecurityException | IOException e) {
            throw new IllegalStateException("Every JDK has AES-GCM", e);
        }
    }

    /** Returns empty if another masking key has sealed the key. */
    Optional<RowKey> open(RowKey sealed) {
        Row cells = sealed.values();
        try {
            byte[] plain = cipher(Cipher.DECRYPT_MODE, Base64.getDecoder().decode(cells.cell(1)))
                    .doFinal(Base64.getDecoder().decode(cells.cell(2)));
            return Optional.of(RowKey.read(new DataInputStream(new ByteArrayInputStream(plain))));
        } catch (GeneralSecurityException | IOException e) {
            return Optional.empty();
        }
    }

    private Cipher cipher(int mode, byte[] nonce) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(mode, new SecretKeySpec(keyed.digest("seal", ""), "AES"), new GCMParameterSpec(TAG_BITS, nonce));
        return cipher;
    }
}
