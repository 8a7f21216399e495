package io.penstock.backup.store;

import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;

/** The SDK's usual chain, whose failure would otherwise look like one of the network. The client closes it. */
final class S3Credentials implements AwsCredentialsProvider, AutoCloseable {
    private final DefaultCredentialsProvider chain =
            DefaultCredentialsProvider.builder().build();
    private final StoreLocation location;
    private volatile boolean foundBefore;

    S3Credentials(StoreLocation location) {
        this.location = location;
    }

    @Override
    public AwsCredentials resolveCredentials() {
        try {
            AwsCredentials credentials = chain.resolveCredentials();
            foundBefore = true;
            return credentials;
        } catch (RuntimeException e) {
            if (foundBefore) {
                throw new PenstockException(
                        ErrorCode.UNREACHABLE,
                        "Cannot log in to %s: the credentials could not be renewed. Check the service that issues them."
                                .formatted(location),
                        e);
            }
            throw new PenstockException(
                    ErrorCode.LOGIN_FAILED,
                    "Cannot log in to %s: no AWS credentials were found. %s"
                            .formatted(location, "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE."),
                    e);
        }
    }

    @Override
    public void close() {
        chain.close();
    }
}
