package io.penstock.dialects.tls;

import io.penstock.model.access.Endpoint;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/** The authorities that may vouch for an endpoint's server: those of a PEM file, of a key store, or of the JVM. */
public record TrustedRoots(Endpoint endpoint) {
    private static final String PEM = "sslrootcert";
    private static final String SYSTEM = "system";

    /** Returns empty for the system's roots, and for a key store. */
    public Optional<String> pemFile() {
        return Optional.ofNullable(endpoint.parameters().get(PEM)).filter(name -> !name.equals(SYSTEM));
    }

    /** Returns empty if {@code sslrootcert} is given too, which wins. */
    public Optional<KeyStoreFile> keyStore() {
        return endpoint.parameters().containsKey(PEM) ? Optional.empty() : KeyStoreFile.ofRoots(endpoint);
    }

    public List<X509Certificate> certificates() {
        try {
            Optional<String> pem = pemFile();
            List<X509Certificate> found = pem.isPresent() ? readPem(pem.get()) : readStore();
            if (found.isEmpty()) {
                throw new CertificateException("it holds no certificate");
            }
            return found;
        } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
            throw new PenstockException(
                    ErrorCode.BAD_PIPELINE_FILE,
                    "Cannot read the %s's %s (%s). Name a PEM file in sslrootcert, or write sslrootcert=system."
                            .formatted(endpoint.role(), parameter(), e),
                    e);
        }
    }

    @Override
    public String toString() {
        return pemFile().orElse(keyStore().isPresent() ? "the trust store" : "the system's roots");
    }

    boolean areNamed() {
        return endpoint.parameters().containsKey(PEM) || keyStore().isPresent();
    }

    String parameter() {
        return keyStore().map(KeyStoreFile::parameter).orElse(PEM);
    }

    /** Named roots always verify. Anyone can have a certificate from the system's, so with those the name counts too. */
    TlsMode raise(TlsMode written) {
        if (!areNamed() || written == TlsMode.DISABLE) {
            return written;
        }
        boolean isSystem = SYSTEM.equals(endpoint.parameters().get(PEM));
        return isSystem || written == TlsMode.VERIFY_FULL ? TlsMode.VERIFY_FULL : TlsMode.VERIFY_CA;
    }

    private static List<X509Certificate> readPem(String file) throws IOException, CertificateException {
        try (InputStream in = Files.newInputStream(Path.of(file))) {
            return CertificateFactory.getInstance("X.509").generateCertificates(in).stream()
                    .map(X509Certificate.class::cast)
                    .toList();
        }
    }

    private List<X509Certificate> readStore() throws GeneralSecurityException {
        KeyStore store = keyStore().map(KeyStoreFile::load).orElse(null);
        TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(store);
        return List.of(((X509TrustManager) factory.getTrustManagers()[0]).getAcceptedIssuers());
    }
}
