package io.penstock.backup.signing;

import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.SecureRandom;
import java.security.Signature;
import java.security.interfaces.EdECPrivateKey;
import java.security.spec.NamedParameterSpec;
import java.util.Arrays;
import java.util.Base64;

/** An Ed25519 private key. It is not serializable, so that it cannot end up in a job graph. Any thread may call. */
public final class SigningKey {
    private final PrivateKey key;
    private final VerifyingKey verifyingKey;

    private SigningKey(KeyPair pair) {
        this.key = pair.getPrivate();
        this.verifyingKey = new VerifyingKey(pair.getPublic());
    }

    /**
     * Reads what {@code openssl genpkey -algorithm ed25519} writes, or its Base64 body.
     *
     * @param origin the file or variable that held it, for errors
     */
    public static SigningKey parse(String pem, String origin) {
        return new SigningKey(pairOf(KeyText.privateKey(pem, origin).getBytes().orElseThrow()));
    }

    /** Returns the signature in Base64. The same bytes always give the same signature. */
    public String sign(byte[] bytes) {
        try {
            Signature signer = Signature.getInstance(KeyText.ALGORITHM);
            signer.initSign(key);
            signer.update(bytes);
            return Base64.getEncoder().encodeToString(signer.sign());
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Cannot sign with the key " + verifyingKey.id(), e);
        }
    }

    public VerifyingKey verifyingKey() {
        return verifyingKey;
    }

    @Override
    public String toString() {
        return "signing key " + verifyingKey.id();
    }

    /** The JDK derives a public key only while it generates a pair, so it is given the seed as its randomness. */
    private static KeyPair pairOf(byte[] seed) {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance(KeyText.ALGORITHM);
            generator.initialize(NamedParameterSpec.ED25519, new SecureRandom() {
                @Override
                public void nextBytes(byte[] bytes) {
                    System.arraycopy(seed, 0, bytes, 0, bytes.length);
                }
            });
            KeyPair pair = generator.generateKeyPair();
            if (!Arrays.equals(
                    seed, ((EdECPrivateKey) pair.getPrivate()).getBytes().orElseThrow())) {
                throw new IllegalStateException("Cannot derive a public key with " + generator.getProvider());
            }
            return pair;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Cannot use Ed25519 on this JDK", e);
        }
    }
}
