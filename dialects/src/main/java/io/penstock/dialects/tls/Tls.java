package io.penstock.dialects.tls;

import io.penstock.model.access.Endpoint;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The protection that one of an endpoint's ports must have. No driver's own default is ever used.
 *
 * @param parameter the URL parameter that sets this port's mode, for messages
 */
public record Tls(Endpoint endpoint, TlsMode mode, String parameter) {
    private static final String MODE = "sslmode";
    private static final String STREAM_MODE = "grpc-sslmode";
    // Only the spelling counts: what a name resolves to is up to whoever answers for it.
    private static final Pattern LOOPBACK = Pattern.compile(
            "(?i)localhost|(\\[::ffff:)?127(\\.(25[0-5]|2[0-4]\\d|1?\\d?\\d)){3}]?|\\[?(0{0,4}:){2,7}0{0,3}1]?");

    /** Decides for the port that the URL names. */
    public static Tls of(Endpoint endpoint) {
        TrustedRoots roots = new TrustedRoots(endpoint);
        Optional<TlsMode> written =
                written(endpoint, MODE).or(() -> written(endpoint, "sslMode")).or(() -> switched(endpoint));
        TlsMode mode = written.map(roots::raise)
                .orElse(isLoopback(endpoint.host()) && !roots.areNamed() ? TlsMode.PREFER : TlsMode.VERIFY_FULL);
        if (mode == TlsMode.DISABLE
                && roots.areNamed()
                && written(endpoint, STREAM_MODE).isEmpty()) {
            throw new PenstockException(
                    ErrorCode.BAD_PIPELINE_FILE,
                    "Cannot use the %s's url: it turns TLS off, and also has %s, which verifies the server. Keep one."
                            .formatted(endpoint.role(), roots.parameter()));
        }
        return new Tls(endpoint, mode, MODE);
    }

    /**
     * Decides for Vitess's gRPC port. That is sent the password itself, and not a proof of it, so beyond loopback it goes without TLS
     * only if the URL says so in as many words.
     */
    public static Tls ofStream(Endpoint endpoint) {
        TlsMode shared = of(endpoint).mode();
        TlsMode mode = written(endpoint, STREAM_MODE)
                .map(new TrustedRoots(endpoint)::raise)
                .orElse(shared == TlsMode.PREFER && !isLoopback(endpoint.host()) ? TlsMode.REQUIRE : shared);
        return new Tls(endpoint, mode, STREAM_MODE);
    }

    public static boolean isLoopback(String host) {
        return LOOPBACK.matcher(host).matches();
    }

    /** Matters for a MySQL login without TLS, where whoever answers can hand out a key of their own, and so read the password. */
    public boolean mayFetchPublicKey() {
        String written = endpoint.parameters().get("allowPublicKeyRetrieval");
        return written == null ? isLoopback(endpoint.host()) : written.matches("(?i)true|yes");
    }

    public TrustedRoots roots() {
        return new TrustedRoots(endpoint);
    }

    /** Returns what a connection in this mode has. Only under {@code prefer} does the server decide whether it is encrypted. */
    public String describe(boolean encrypted) {
        String protection = switch (mode) {
            case DISABLE, PREFER, REQUIRE -> encrypted ? "TLS, but the server is not verified" : "not encrypted";
            case VERIFY_CA -> "TLS, with the certificate verified against %s, but not the host name".formatted(roots());
            case VERIFY_FULL -> "TLS, with the certificate and the host name verified against " + roots();
        };
        return "%s (%s)".formatted(protection, mode);
    }

    private static Optional<TlsMode> written(Endpoint endpoint, String parameter) {
        return Optional.ofNullable(endpoint.parameters().get(parameter))
                .map(name -> TlsMode.named(name)
                        .orElseThrow(() -> new PenstockException(
                                ErrorCode.BAD_PIPELINE_FILE,
                                "Cannot read the %s's %s %s. Use disable, prefer, require, verify-ca or verify-full."
                                        .formatted(endpoint.role(), parameter, name))));
    }

    /** Reads the drivers' older switches. Turning one on never gives less than leaving it out. */
    private static Optional<TlsMode> switched(Endpoint endpoint) {
        Map<String, String> parameters = endpoint.parameters();
        if (parameters.containsKey("ssl")) {
            return Optional.of(isOff(parameters.get("ssl")) ? TlsMode.PREFER : TlsMode.VERIFY_FULL);
        }
        return Optional.ofNullable(parameters.get("useSSL"))
                .map(value -> isOff(value)
                        ? TlsMode.DISABLE
                        : isLoopback(endpoint.host()) ? TlsMode.REQUIRE : TlsMode.VERIFY_FULL);
    }

    private static boolean isOff(String value) {
        return value.equalsIgnoreCase("false") || value.equalsIgnoreCase("no");
    }
}
