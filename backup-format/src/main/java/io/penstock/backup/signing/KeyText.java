package io.penstock.backup.signing;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.KeyFactory;
import java.security.Signature;
import java.security.interfaces.EdECPrivateKey;
import java.security.interfaces.EdECPublicKey;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a key from PEM, or from its Base64 body alone. Errors keep no cause, which could quote the key. */
final class KeyText {
    static final String ALGORITHM = "Ed25519";

    private static final Pattern BLOCK = Pattern.compile("(?s)-----BEGIN ([A-Z0-9 ]{1,40})-----(.*?)-----END \\1-----");
    // A variable often has its line ends written out as \n.
    private static final Pattern FILLER = Pattern.compile("[\\s\\x{FEFF}]|\\\\[rn]");
    private static final List<String> OTHER_ALGORITHMS =
            List.of("RSA", "RSASSA-PSS", "EC", "DSA", "Ed448", "X25519", "X448");

    private final String origin;
    private final String role;
    private final String remedy;

    private KeyText(String origin, String role, String remedy) {
        this.origin = origin;
        this.role = role;
        this.remedy = remedy;
    }

    static EdECPrivateKey privateKey(String text, String origin) {
        KeyText reader =
                new KeyText(origin, "signing", "Give the private key that `openssl genpkey -algorithm ed25519` writes");
        if (reader.read(text) instanceof EdECPrivateKey key) {
            return key;
        }
        throw reader.refusal("it is a public key");
    }

    static EdECPublicKey publicKey(String text, String origin) {
        KeyText reader = new KeyText(
                origin, "verifying", "Give the public key that `openssl pkey -pubout` writes for an Ed25519 key");
        if (!(reader.read(text) instanceof EdECPublicKey key)) {
            throw reader.refusal("it is a private key");
        }
        try {
            Signature.getInstance(ALGORITHM).initVerify(key);
        } catch (GeneralSecurityException e) {
            throw reader.refusal("it is damaged");
        }
        return key;
    }

    private Key read(String text) {
        byte[] der;
        try {
            der = Base64.getDecoder().decode(FILLER.matcher(bodyOf(text)).replaceAll(""));
        } catch (IllegalArgumentException e) {
            throw refusal("it is neither whole PEM nor Base64");
        }
        if (der.length == 0) {
            throw refusal("it is empty");
        }
        return decode(ALGORITHM, der)
                .orElseThrow(() -> OTHER_ALGORITHMS.stream()
                        .filter(algorithm -> decode(algorithm, der).isPresent())
                        .findFirst()
                        .map(this::otherAlgorithm)
                        .orElseGet(() -> refusal("it is damaged, or is no Ed25519 key")));
    }

    private String bodyOf(String text) {
        if (text.contains("BEGIN OPENSSH ") || text.strip().startsWith("ssh-")) {
            throw refusal("it is in OpenSSH's format");
        }
        Matcher block = BLOCK.matcher(text);
        if (!block.find()) {
            return text;
        }
        String label = block.group(1);
        return switch (label) {
            case "PRIVATE KEY", "PUBLIC KEY" -> block.group(2);
            case "ENCRYPTED PRIVATE KEY" -> throw refusal("it is a private key under a passphrase");
            case "RSA PRIVATE KEY", "RSA PUBLIC KEY", "DSA PRIVATE KEY", "EC PRIVATE KEY", "EC PARAMETERS" ->
                throw otherAlgorithm(label.substring(0, label.indexOf(' ')));
            default -> throw refusal("it is labelled " + label);
        };
    }

    private static Optional<Key> decode(String algorithm, byte[] der) {
        try {
            KeyFactory factory = KeyFactory.getInstance(algorithm);
            try {
                return Optional.of(factory.generatePrivate(new PKCS8EncodedKeySpec(der)));
            } catch (GeneralSecurityException e) {
                return Optional.of(factory.generatePublic(new X509EncodedKeySpec(der)));
            }
        } catch (GeneralSecurityException | RuntimeException e) {
            // The JDK's parsers meet some malformed keys with unchecked exceptions.
            return Optional.empty();
        }
    }

    private PenstockException otherAlgorithm(String algorithm) {
        return refusal("its algorithm is %s, not Ed25519".formatted(algorithm));
    }

    private PenstockException refusal(String evidence) {
        return new PenstockException(
                ErrorCode.BAD_KEY, "Cannot read the %s key in %s: %s. %s.".formatted(role, origin, evidence, remedy));
    }
}
