package io.penstock.dialects.tls;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.security.cert.CertPathBuilderException;
import java.security.cert.CertPathValidatorException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** The ways in which a server falls short of the protection that is asked for. No password has been sent by then. */
public enum TlsRefusal {
    NOT_OFFERED,
    UNKNOWN_AUTHORITY,
    OTHER_NAME,
    OUT_OF_DATE;

    private static final int MAX_CAUSES = 32;

    /** Returns what the JDK found wrong with the certificate, if that is why the handshake failed. */
    public static Optional<TlsRefusal> ofCertificate(Throwable failure) {
        List<Throwable> causes = Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(MAX_CAUSES)
                .toList();
        if (has(causes, CertificateExpiredException.class) || has(causes, CertificateNotYetValidException.class)) {
            return Optional.of(OUT_OF_DATE);
        } else if (has(causes, CertPathBuilderException.class) || has(causes, CertPathValidatorException.class)) {
            return Optional.of(UNKNOWN_AUTHORITY);
        }
        // A failed check of the name has no class of its own.
        return causes.stream()
                .filter(CertificateException.class::isInstance)
                .findFirst()
                .map(cause -> String.valueOf(cause.getMessage()).matches("(?is).*\\b(names?|identity)\\b.*")
                        ? OTHER_NAME
                        : UNKNOWN_AUTHORITY);
    }

    /** The port is in the words of a message, such as "the source postgres://…". */
    public PenstockException explain(Tls tls, String port, Throwable cause) {
        String mode = tls.parameter();
        String advice = switch (this) {
            case NOT_OFFERED ->
                "it does not offer TLS (SSL). Turn TLS on there; or, to send the login and the rows unencrypted, put %s=disable in the URL%s."
                        .formatted(
                                mode,
                                tls.roots().areNamed() && mode.equals("sslmode")
                                        ? ", in place of " + tls.roots().parameter()
                                        : "");
            case UNKNOWN_AUTHORITY ->
                "its TLS (SSL) certificate cannot be verified against %s. Put sslrootcert=FILE in the URL, with the PEM file of the authority that signed it; or, to encrypt without verifying the server, %s=require and no sslrootcert."
                        .formatted(tls.roots(), mode);
            case OTHER_NAME ->
                "its TLS (SSL) certificate is not for the name %s. Write the host as the certificate has it; or, to take any certificate of the authority in sslrootcert=FILE, put %s=verify-ca in the URL."
                        .formatted(tls.endpoint().host(), mode);
            case OUT_OF_DATE ->
                "its TLS (SSL) certificate has expired, or is not valid yet. Renew it, or correct this machine's clock.";
        };
        return new PenstockException(ErrorCode.LOGIN_FAILED, "Cannot connect to %s: %s".formatted(port, advice), cause);
    }

    /** Explains the refusal at the port that the URL names. */
    public PenstockException explain(Tls tls, Throwable cause) {
        return explain(tls, "the %s %s".formatted(tls.endpoint().role(), tls.endpoint()), cause);
    }

    private static boolean has(List<Throwable> causes, Class<? extends Throwable> kind) {
        return causes.stream().anyMatch(kind::isInstance);
    }
}
