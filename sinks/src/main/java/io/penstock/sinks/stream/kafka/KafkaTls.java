package io.penstock.sinks.stream.kafka;

import io.penstock.dialects.tls.Tls;
import io.penstock.dialects.tls.TlsMode;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;
import org.apache.kafka.common.security.auth.SslEngineFactory;
import org.jspecify.annotations.Nullable;

/** Words a mode of TLS as Kafka's options. As an engine factory, which Kafka makes by its name, it encrypts without verifying, for which Kafka has no option. */
public final class KafkaTls implements SslEngineFactory {
    static Map<String, Object> options(Tls tls) {
        if (!tls.mode().verifies()) {
            return Map.of("ssl.engine.factory.class", KafkaTls.class);
        }
        Map<String, Object> options = new HashMap<>();
        options.put("ssl.endpoint.identification.algorithm", tls.mode() == TlsMode.VERIFY_FULL ? "https" : "");
        tls.roots().pemFile().ifPresent(file -> {
            // Our own reading has the better message for a wrong file.
            tls.roots().certificates();
            options.putAll(Map.of("ssl.truststore.type", "PEM", "ssl.truststore.location", file));
        });
        return options;
    }

    static SSLContext unverified() {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, new TrustManager[] {new AnyServer()}, null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public SSLEngine createClientSslEngine(String host, int port, String identification) {
        SSLEngine engine = unverified().createSSLEngine(host, port);
        engine.setUseClientMode(true);
        return engine;
    }

    @Override
    public SSLEngine createServerSslEngine(String host, int port) {
        throw new UnsupportedOperationException("It serves only clients");
    }

    @Override
    public boolean shouldBeRebuilt(Map<String, Object> options) {
        return false;
    }

    @Override
    public Set<String> reconfigurableConfigs() {
        return Set.of();
    }

    @Override
    public @Nullable KeyStore keystore() {
        return null;
    }

    @Override
    public @Nullable KeyStore truststore() {
        return null;
    }

    @Override
    public void configure(Map<String, ?> options) {}

    @Override
    public void close() {}

    private static final class AnyServer implements X509TrustManager {
        @Override
        public void checkClientTrusted(X509Certificate[] chain, String kind) {}

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String kind) {}

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }
}
