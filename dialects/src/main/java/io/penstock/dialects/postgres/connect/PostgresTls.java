package io.penstock.dialects.postgres.connect;

import io.penstock.dialects.tls.Tls;
import io.penstock.dialects.tls.TlsRefusal;
import io.penstock.model.access.Endpoint;
import io.penstock.model.error.PenstockException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateEncodingException;
import java.security.cert.X509Certificate;
import java.sql.SQLException;
import java.util.Base64;
import java.util.List;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGProperty;
import org.postgresql.util.GT;

/** Gives the Postgres driver the protection that {@link Tls} decides on, for the length of one login. */
final class PostgresTls implements AutoCloseable {
    private final Tls tls;
    private @Nullable Path rootFile;

    PostgresTls(Endpoint endpoint) {
        this.tls = Tls.of(endpoint);
    }

    /** Rewrites the properties. They serve until this is closed. */
    Properties applyTo(Properties properties) {
        properties.remove(PGProperty.SSL.getName());
        PGProperty.SSL_MODE.set(properties, tls.mode().toString());
        if (tls.mode().verifies()) {
            PGProperty.SSL_ROOT_CERT.set(
                    properties, writeRoots(tls.roots().certificates()).toString());
        }
        return properties;
    }

    /** The driver's own refusals have no SQLSTATE to themselves, and are in the JVM's language. */
    PenstockException explain(SQLException failure) {
        String words = String.valueOf(failure.getMessage());
        if (words.equals(GT.tr("The server does not support SSL."))) {
            return TlsRefusal.NOT_OFFERED.explain(tls, failure);
        } else if (words.contains("PgjdbcHostnameVerifier")) {
            return TlsRefusal.OTHER_NAME.explain(tls, failure);
        }
        return TlsRefusal.ofCertificate(failure)
                .map(refusal -> refusal.explain(tls, failure))
                .orElseGet(() -> PostgresErrors.translateLogin(tls.endpoint(), failure));
    }

    @Override
    public void close() {
        try {
            if (rootFile != null) {
                Files.deleteIfExists(rootFile);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The driver's only way to the system's roots, other than a file, would leave out sslcert and sslkey. */
    private Path writeRoots(List<X509Certificate> roots) {
        try {
            StringBuilder pem = new StringBuilder();
            for (X509Certificate root : roots) {
                pem.append("-----BEGIN CERTIFICATE-----\n")
                        .append(Base64.getMimeEncoder().encodeToString(root.getEncoded()))
                        .append("\n-----END CERTIFICATE-----\n");
            }
            rootFile = Files.createTempFile("penstock-", ".pem");
            return Files.writeString(rootFile, pem);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (CertificateEncodingException e) {
            throw new IllegalStateException("Cannot encode a certificate that was read", e);
        }
    }
}
