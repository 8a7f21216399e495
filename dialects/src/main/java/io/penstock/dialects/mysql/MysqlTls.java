package io.penstock.dialects.mysql;

import io.penstock.model.Endpoint;
import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** Turns the TLS parameters that all engines share into the driver's own. */
final class MysqlTls implements AutoCloseable {
    private static final Map<String, String> MODES = Map.of(
            "disable",
            "DISABLED",
            "allow",
            "PREFERRED",
            "prefer",
            "PREFERRED",
            "require",
            "REQUIRED",
            "verify-ca",
            "VERIFY_CA",
            "verify-full",
            "VERIFY_IDENTITY");
    // The format wants one; the store holds only public certificates.
    private static final String STORE_PASSWORD = "penstock";

    private final @Nullable Path trustStore;

    /** Rewrites the properties. They serve until this is closed. */
    MysqlTls(Endpoint endpoint, Properties properties) {
        String mode = (String) properties.remove("sslmode");
        if (mode != null) {
            String known = MODES.getOrDefault(mode, mode.toUpperCase(Locale.ROOT));
            if (!MODES.containsValue(known)) {
                throw new PenstockException(
                        ErrorCode.BAD_PIPELINE_FILE,
                        "Cannot read the %s's sslmode %s. Use disable, prefer, require, verify-ca or verify-full."
                                .formatted(endpoint.role(), mode));
            }
            properties.setProperty("sslMode", known);
        }
        String rootCertificate = (String) properties.remove("sslrootcert");
        trustStore = rootCertificate == null ? null : writeTrustStore(endpoint, Path.of(rootCertificate));
        if (trustStore != null) {
            properties.setProperty(
                    "trustCertificateKeyStoreUrl", trustStore.toUri().toString());
            properties.setProperty("trustCertificateKeyStoreType", "JKS");
            properties.setProperty("trustCertificateKeyStorePassword", STORE_PASSWORD);
        }
    }

    /** The driver reads key stores only, and authorities hand out PEM. */
    private static Path writeTrustStore(Endpoint endpoint, Path pem) {
        try (InputStream in = Files.newInputStream(pem)) {
            KeyStore store = KeyStore.getInstance("JKS");
            store.load(null, null);
            for (Certificate certificate :
                    CertificateFactory.getInstance("X.509").generateCertificates(in)) {
                store.setCertificateEntry("root-" + store.size(), certificate);
            }
            Path file = Files.createTempFile("penstock-", ".jks");
            try (OutputStream out = Files.newOutputStream(file)) {
                store.store(out, STORE_PASSWORD.toCharArray());
            }
            return file;
        } catch (IOException | GeneralSecurityException e) {
            throw new PenstockException(
                    ErrorCode.BAD_PIPELINE_FILE,
                    "Cannot read the %s's sslrootcert (%s). Name a PEM file.".formatted(endpoint.role(), e),
                    e);
        }
    }

    @Override
    public void close() throws IOException {
        if (trustStore != null) {
            Files.deleteIfExists(trustStore);
        }
    }
}
