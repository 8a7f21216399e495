package io.penstock.dialects.mysql.connect;

import com.mysql.cj.Messages;
import io.penstock.dialects.tls.Tls;
import io.penstock.dialects.tls.TlsRefusal;
import io.penstock.model.access.Endpoint;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** Gives Connector/J the protection that {@link Tls} decides on, for the length of one login. */
final class MysqlTls implements AutoCloseable {
    // The format wants a password, though the store holds only public certificates.
    private static final String STORE_PASSWORD = "penstock";

    private final Tls tls;
    private @Nullable Path trustStore;

    MysqlTls(Endpoint endpoint) {
        this.tls = Tls.of(endpoint);
    }

    /** Rewrites the properties. They serve until this is closed. */
    Properties applyTo(Properties properties) throws IOException {
        List.of("sslmode", "sslrootcert", "useSSL").forEach(properties::remove);
        properties.setProperty("sslMode", tls.mode().mysqlName());
        properties.setProperty("allowPublicKeyRetrieval", String.valueOf(tls.mayFetchPublicKey()));
        if (tls.mode().verifies()) {
            properties.setProperty(
                    "trustCertificateKeyStoreUrl",
                    writeTrustStore(tls.roots().certificates()).toUri().toString());
            properties.setProperty("trustCertificateKeyStoreType", "JKS");
            properties.setProperty("trustCertificateKeyStorePassword", STORE_PASSWORD);
        }
        return properties;
    }

    PenstockException explain(SQLException failure) {
        String words = String.valueOf(failure.getMessage());
        if (words.contains(Messages.getString("MysqlIO.15"))) {
            return TlsRefusal.NOT_OFFERED.explain(tls, failure);
        } else if (words.contains(Messages.getString("Sha256PasswordPlugin.2"))) {
            return new PenstockException(
                    ErrorCode.LOGIN_FAILED,
                    "Cannot connect to the %s %s: without TLS, the login needs the server's public key. Check the password. Then use TLS, or put serverRSAPublicKeyFile=FILE in the URL; or, to take the key from whoever answers, allowPublicKeyRetrieval=true."
                            .formatted(tls.endpoint().role(), tls.endpoint()),
                    failure);
        }
        return TlsRefusal.ofCertificate(failure)
                .map(refusal -> refusal.explain(tls, failure))
                .orElseGet(() -> MysqlErrors.translateLogin(tls.endpoint(), failure));
    }

    @Override
    public void close() throws IOException {
        if (trustStore != null) {
            Files.deleteIfExists(trustStore);
        }
    }

    /** The driver reads key stores only, and authorities hand out PEM. */
    private Path writeTrustStore(List<X509Certificate> roots) throws IOException {
        Path file = Files.createTempFile("penstock-", ".jks");
        trustStore = file;
        try (OutputStream out = Files.newOutputStream(file)) {
            KeyStore store = KeyStore.getInstance("JKS");
            store.load(null, null);
            for (X509Certificate root : roots) {
                store.setCertificateEntry("root-" + store.size(), root);
            }
            store.store(out, STORE_PASSWORD.toCharArray());
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Cannot make a key store", e);
        }
        return file;
    }
}
