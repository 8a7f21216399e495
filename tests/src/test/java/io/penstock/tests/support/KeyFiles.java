package io.penstock.tests.support;

import io.penstock.tests.servers.Folders;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.UUID;

/** A new Ed25519 key pair, in the files that openssl would write. */
public record KeyFiles(Path signingKey, Path publicKey) {
    public static KeyFiles in(Path folder) {
        try {
            KeyPair pair = KeyPairGenerator.getInstance("Ed25519").generateKeyPair();
            return new KeyFiles(
                    write(folder, "PRIVATE", pair.getPrivate().getEncoded()),
                    write(folder, "PUBLIC", pair.getPublic().getEncoded()));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Path write(Path folder, String kind, byte[] key) {
        return Folders.write(
                folder.resolve(UUID.randomUUID() + ".pem"),
                "-----BEGIN %1$s KEY-----\n%2$s\n-----END %1$s KEY-----\n"
                        .formatted(kind, Base64.getEncoder().encodeToString(key)));
    }
}
