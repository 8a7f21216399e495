package io.penstock.backup.store;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.io.IOException;
import java.security.cert.CertificateException;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkException;

/** Gives the SDK's failures their codes. It quotes a server's code and not its text, which may repeat a credential. */
final class S3Errors {
    private static final Set<String> BAD_LOGINS = Set.of(
            "InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidToken", "InvalidSecurity", "TokenRefreshRequired");
    private static final Set<String> WRONG_REGIONS =
            Set.of("PermanentRedirect", "AuthorizationHeaderMalformed", "IllegalLocationConstraintException");
    private static final Set<String> PASSING_FAULTS =
            Set.of("RequestTimeout", "IncompleteBody", "BadDigest", "QuotaExceeded", "XMinioAdminBucketQuotaExceeded");
    private static final int MAX_CAUSES = 16;

    enum Action {
        // Without the second permission, Amazon denies a read of a missing object.
        READ("s3:GetObject and s3:ListBucket"),
        WRITE("s3:PutObject"),
        LIST("s3:ListBucket"),
        DELETE("s3:DeleteObject");

        private final String permissions;

        Action(String permissions) {
            this.permissions = permissions;
        }
    }

    private record Diagnosis(ErrorCode code, String evidence, String remedy) {}

    private S3Errors() {}

    static boolean isLostRace(SdkException failure) {
        return failure instanceof AwsServiceException reply && (reply.statusCode() == 409 || reply.statusCode() == 412);
    }

    static boolean isNotImplemented(SdkException failure) {
        return failure instanceof AwsServiceException reply && reply.statusCode() == 501;
    }

    static PenstockException translate(Action action, StoreLocation location, String key, SdkException failure) {
        Optional<PenstockException> own = PenstockException.findIn(failure);
        if (own.isPresent()) {
            return own.get();
        }
        String server = Objects.toString(location.endpoint(), "the server");
        Diagnosis diagnosis = failure instanceof AwsServiceException reply
                ? ofReply(action, location, server, reply)
                : ofSilence(server, failure);
        return new PenstockException(
                diagnosis.code(),
                "Cannot %s %s: %s. %s."
                        .formatted(
                                action.name().toLowerCase(Locale.ROOT),
                                key.isEmpty() ? location : location + "/" + key,
                                diagnosis.evidence(),
                                diagnosis.remedy()),
                failure);
    }

    private static Diagnosis ofReply(Action action, StoreLocation location, String server, AwsServiceException reply) {
        int status = reply.statusCode();
        String name = reply.awsErrorDetails() == null
                ? ""
                : Objects.toString(reply.awsErrorDetails().errorCode(), "");
        String evidence = "%s answered %d %s".formatted(server, status, name).strip();
        if (status == 404 || name.equals("InvalidBucketName")) {
            return new Diagnosis(ErrorCode.UNKNOWN_BACKUP, evidence, "Create the bucket, or correct the URL");
        }
        if (status / 100 == 3 || WRONG_REGIONS.contains(name)) {
            return new Diagnosis(ErrorCode.UNKNOWN_BACKUP, evidence, "Give the bucket's own region and endpoint");
        }
        if (name.equals("RequestTimeTooSkewed")) {
            return new Diagnosis(ErrorCode.LOGIN_FAILED, evidence, "Set this machine's clock");
        }
        ErrorCode badLogin = S3Credentials.wereAcceptedAt(location) ? ErrorCode.UNREACHABLE : ErrorCode.LOGIN_FAILED;
        if (name.equals("ExpiredToken")) {
            return new Diagnosis(badLogin, evidence, "Renew the session's credentials");
        }
        if (status == 401 || BAD_LOGINS.contains(name)) {
            return new Diagnosis(
                    badLogin, evidence, "Check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or the profile");
        }
        if (name.equals("InvalidObjectState")) {
            return new Diagnosis(ErrorCode.SERVER_SETTING, evidence, "Bring the object back from its archive tier");
        }
        if ((status >= 500 && !isNotImplemented(reply))
                || status == 408
                || status == 429
                || isLostRace(reply)
                || PASSING_FAULTS.contains(name)) {
            return new Diagnosis(
                    ErrorCode.UNREACHABLE, evidence, "Check that the server is healthy and has room, and run again");
        }
        if (status == 403) {
            return new Diagnosis(ErrorCode.MISSING_GRANT, evidence, "Allow these credentials " + action.permissions);
        }
        return new Diagnosis(ErrorCode.SERVER_ERROR, evidence, "Check that the endpoint speaks S3, and see its log");
    }

    private static Diagnosis ofSilence(String server, SdkException failure) {
        if (causes(failure).anyMatch(CertificateException.class::isInstance)) {
            return new Diagnosis(
                    ErrorCode.LOGIN_FAILED,
                    "the certificate of %s is not trusted".formatted(server),
                    "Check the host's name, and add its authority to Java's trust store");
        }
        Throwable cause = causes(failure)
                .filter(IOException.class::isInstance)
                .findFirst()
                .orElse(failure);
        return new Diagnosis(
                ErrorCode.UNREACHABLE,
                "%s gave no usable answer (%s: %s)"
                        .formatted(server, cause.getClass().getSimpleName(), cause.getMessage()),
                "Check the endpoint and the network, and run again");
    }

    private static Stream<Throwable> causes(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(MAX_CAUSES);
    }
}
