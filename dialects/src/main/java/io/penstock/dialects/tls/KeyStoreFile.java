package io.penstock.dialects.tls;

import io.penstock.model.access.Endpoint;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Optional;

/**
 * A Java key store that a URL names in Connector/J's way.
 *
 * @param prefix of the three parameters that end in Url, Type and Password
 */
public record KeyStoreFile(Endpoint endpoint, String prefix) {
    static Optional<KeyStoreFile> ofRoots(Endpoint endpoint) {
        return named(endpoint, "trustCertificateKeyStore");
    }

    /** Returns the store with the certificate that we show to the server. */
    public static Optional<KeyStoreFile> ofClient(Endpoint endpoint) {
        return named(endpoint, "clientCertificateKeyStore");
    }

    public String url() {
        return part("Url", "");
    }

    public String type() {
        return part("Type", "JKS");
    }

    public String password() {
        return part("Password", "");
    }

    public KeyStore load() {
        try (InputStream in = URI.create(url().replace(" ", "%20")).toURL().openStream()) {
            KeyStore store = KeyStore.getInstance(type());
            store.load(in, password().isEmpty() ? null : password().toCharArray());
            return store;
        } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
            throw unreadable(e);
        }
    }

    public PenstockException unreadable(Exception cause) {
        return new PenstockException(
                ErrorCode.BAD_PIPELINE_FILE,
                "Cannot read the %s's %s (%s). Give a file: URL, with the store's %sType and %sPassword."
                        .formatted(endpoint.role(), parameter(), cause, prefix, prefix),
                cause);
    }

    String parameter() {
        return prefix + "Url";
    }

    private static Optional<KeyStoreFile> named(Endpoint endpoint, String prefix) {
        return Optional.of(new KeyStoreFile(endpoint, prefix))
                .filter(store -> !store.url().isEmpty());
    }

    private String part(String name, String usual) {
        return endpoint.parameters().getOrDefault(prefix + name, usual);
    }
}
