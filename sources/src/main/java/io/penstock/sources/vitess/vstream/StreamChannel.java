package io.penstock.sources.vitess.vstream;

import io.grpc.ChannelCredentials;
import io.grpc.ConnectivityState;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.TlsChannelCredentials;
import io.grpc.util.AdvancedTlsX509TrustManager;
import io.grpc.util.AdvancedTlsX509TrustManager.Verification;
import io.penstock.dialects.tls.KeyStoreFile;
import io.penstock.dialects.tls.Tls;
import io.penstock.dialects.tls.TlsMode;
import io.penstock.dialects.tls.TlsRefusal;
import io.penstock.model.error.PenstockException;
import io.penstock.model.memory.HeapShare;
import io.penstock.model.time.Deadline;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLException;

/** A connection to vtgate's gRPC port, protected as the URL says. */
record StreamChannel(Tls tls, int port, ManagedChannel channel, boolean encrypted) {
    private static final int KEEP_ALIVE_SECONDS = 60;
    private static final Duration HANDSHAKE_WAIT = Duration.ofSeconds(30);

    /** gRPC cannot ask whether the server has TLS, so {@code prefer} tries a handshake before any call is made. */
    static StreamChannel open(StreamSettings settings) {
        Tls tls = Tls.ofStream(settings.endpoint());
        int port = settings.port();
        if (tls.mode() != TlsMode.DISABLE) {
            ManagedChannel secure = connect(tls, port, credentials(tls));
            if (tls.mode() != TlsMode.PREFER || !failsToConnect(secure)) {
                return new StreamChannel(tls, port, secure, true);
            }
            secure.shutdownNow();
        }
        return new StreamChannel(tls, port, connect(tls, port, InsecureChannelCredentials.create()), false);
    }

    String protection() {
        return tls.describe(encrypted);
    }

    /** The result is empty unless the call failed because the server falls short of the mode. */
    Optional<PenstockException> refusal(Throwable cause) {
        boolean answeredInClear = cause instanceof SSLException
                && String.valueOf(cause.getMessage()).contains("not an SSL/TLS record");
        return (answeredInClear ? Optional.of(TlsRefusal.NOT_OFFERED) : TlsRefusal.ofCertificate(cause))
                .map(refusal -> refusal.explain(tls, "the gRPC port %d of %s".formatted(port, tls.endpoint()), cause));
    }

    private static ManagedChannel connect(Tls tls, int port, ChannelCredentials credentials) {
        return Grpc.newChannelBuilderForAddress(tls.endpoint().host().replaceAll("[\\[\\]]", ""), port, credentials)
                .maxInboundMessageSize((int) (2 * HeapShare.ROW.bytes()))
                .keepAliveTime(KEEP_ALIVE_SECONDS, TimeUnit.SECONDS)
                .proxyDetector(address -> null)
                .directExecutor()
                .build();
    }

    private static boolean failsToConnect(ManagedChannel channel) {
        Deadline deadline = Deadline.after(HANDSHAKE_WAIT);
        ConnectivityState state = channel.getState(true);
        while ((state == ConnectivityState.IDLE || state == ConnectivityState.CONNECTING) && deadline.pause()) {
            state = channel.getState(true);
        }
        return state == ConnectivityState.TRANSIENT_FAILURE;
    }

    private static ChannelCredentials credentials(Tls tls) {
        Verification verification = switch (tls.mode()) {
            case DISABLE, PREFER, REQUIRE -> Verification.INSECURELY_SKIP_ALL_VERIFICATION;
            case VERIFY_CA -> Verification.CERTIFICATE_ONLY_VERIFICATION;
            case VERIFY_FULL -> Verification.CERTIFICATE_AND_HOST_NAME_VERIFICATION;
        };
        try {
            AdvancedTlsX509TrustManager trust = AdvancedTlsX509TrustManager.newBuilder()
                    .setVerification(verification)
                    .build();
            if (tls.mode().verifies()) {
                trust.updateTrustCredentials(tls.roots().certificates().toArray(X509Certificate[]::new));
            }
            TlsChannelCredentials.Builder credentials =
                    TlsChannelCredentials.newBuilder().trustManager(trust);
            KeyStoreFile.ofClient(tls.endpoint()).map(StreamChannel::keysOf).ifPresent(credentials::keyManager);
            return credentials.build();
        } catch (IOException | GeneralSecurityException e) {
            throw new IllegalStateException("Cannot set up TLS", e);
        }
    }

    private static KeyManager[] keysOf(KeyStoreFile store) {
        try {
            KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            keys.init(store.load(), store.password().toCharArray());
            return keys.getKeyManagers();
        } catch (GeneralSecurityException e) {
            throw store.unreadable(e);
        }
    }
}
