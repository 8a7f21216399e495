package io.penstock.tests.support;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.Base64;

/** Turns a test server's certificate into a Java key store. */
public final class TrustStores {
    public static final String PASSWORD = "throwaway";

    private TrustStores() {}

    public static Path write(Path pem, Path file) throws IOException, GeneralSecurityException {
        try (InputStream in = Files.newInputStream(pem);
                OutputStream out = Files.newOutputStream(file)) {
            KeyStore store = KeyStore.getInstance("JKS");
            store.load(null, null);
            store.setCertificateEntry(
                    "root", CertificateFactory.getInstance("X.509").generateCertificate(in));
            store.store(out, PASSWORD.toCharArray());
        }
        return file;
    }

    /** The same private key, in the form that the Postgres driver reads. */
    public static Path asDer(Path pemKey) throws IOException {
        String body = Files.readString(pemKey).replaceAll("-----.*-----", "");
        return Files.write(
                pemKey.resolveSibling("key.der"), Base64.getMimeDecoder().decode(body));
    }

    /** The parameters of a MySQL or Vitess URL that name it. */
    public static String parameters(Path file) {
        return "trustCertificateKeyStoreUrl=file:%s&trustCertificateKeyStorePassword=%s".formatted(file, PASSWORD);
    }
}
