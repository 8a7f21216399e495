package io.penstock.backup.signing;

import io.penstock.model.codec.Digest;
import java.io.Serializable;
import java.security.GeneralSecurityException;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** An Ed25519 public key. Any thread may call. */
public final class VerifyingKey implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final int KEY_BYTES = 32;
    private static final int SIGNATURE_BYTES = 64;
    private static final int ID_BYTES = 8;

    private final PublicKey key;

    VerifyingKey(PublicKey key) {
        this.key = key;
    }

    /**
     * Reads what {@code openssl pkey -pubout} writes, or its Base64 body.
     *
     * @param origin the file or variable that held it, for errors
     */
    public static VerifyingKey parse(String pem, String origin) {
        return new VerifyingKey(KeyText.publicKey(pem, origin));
    }

    /** A malformed signature is only a wrong one. */
    public boolean verifies(byte[] bytes, String base64Signature) {
        try {
            byte[] signature = Base64.getDecoder().decode(base64Signature);
            Signature verifier = Signature.getInstance(KeyText.ALGORITHM);
            verifier.initVerify(key);
            verifier.update(bytes);
            // Some JDKs let a signature with a zero byte after it pass.
            return signature.length == SIGNATURE_BYTES && verifier.verify(signature);
        } catch (IllegalArgumentException | SignatureException e) {
            return false;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Cannot verify with the key " + id(), e);
        }
    }

    /** Returns the first 16 hex digits of the SHA-256 of the 32 raw bytes. It is stored, so it must never change. */
    public String id() {
        byte[] encoded = key.getEncoded();
        return HexFormat.of()
                .formatHex(
                        Digest.sha256(Arrays.copyOfRange(encoded, encoded.length - KEY_BYTES, encoded.length)),
                        0,
                        ID_BYTES);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof VerifyingKey that && key.equals(that.key);
    }

    @Override
    public int hashCode() {
        return key.hashCode();
    }

    @Override
    public String toString() {
        return "verifying key " + id();
    }
}
