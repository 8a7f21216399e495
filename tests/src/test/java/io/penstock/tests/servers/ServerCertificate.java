package io.penstock.tests.servers;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** A self-signed certificate for localhost and 127.0.0.1, and its private key, both as PEM text. */
record ServerCertificate(String certificatePem, String keyPem) {
    private static final String STORE_PASSWORD = "throwaway";

    /** Uses keytool, because it comes with the JDK and the JDK has no public API for this. */
    static ServerCertificate generate(Path folder) {
        Path file = folder.resolve("server.p12");
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
        command.addAll(List.of("-J-XX:TieredStopAtLevel=1", "-J-Dkeystore.pkcs12.keyPbeIterationCount=1"));
        command.addAll(
                List.of("-J-Dkeystore.pkcs12.certPbeIterationCount=1", "-J-Dkeystore.pkcs12.macIterationCount=1"));
        command.addAll(List.of("-genkeypair", "-alias", "server", "-keyalg", "EC", "-groupname", "secp256r1"));
        command.addAll(List.of("-dname", "CN=localhost", "-ext", "san=dns:localhost,ip:127.0.0.1", "-ext", "bc:c"));
        command.addAll(List.of("-startdate", "-1d", "-validity", "30"));
        command.addAll(List.of("-keystore", file.toString(), "-storepass", STORE_PASSWORD));
        Commands.run(command, Duration.ofMinutes(1));
        try {
            KeyStore store = KeyStore.getInstance(file.toFile(), STORE_PASSWORD.toCharArray());
            return new ServerCertificate(
                    pem("CERTIFICATE", store.getCertificate("server").getEncoded()),
                    pem(
                            "PRIVATE KEY",
                            store.getKey("server", STORE_PASSWORD.toCharArray()).getEncoded()));
        } catch (IOException | GeneralSecurityException e) {
            throw new IllegalStateException("Cannot read " + file, e);
        }
    }

    private static String pem(String label, byte[] bytes) {
        String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(bytes);
        return "-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----\n";
    }
}
