package io.penstock.backup.store;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.http.HttpStatusCode;
import software.amazon.awssdk.profiles.ProfileFileSupplier;

/**
 * The SDK's usual chain, whose failure would otherwise look like one of the network. The client closes it.
 *
 * <p>A login that has worked and now fails is being renewed, and is worth retrying. Clients are short-lived, so it is
 * the process that remembers where one has worked.
 */
final class S3Credentials implements AwsCredentialsProvider, ExecutionInterceptor, AutoCloseable {
    private static final Set<StoreLocation> ACCEPTED_AT = ConcurrentHashMap.newKeySet();

    private final DefaultCredentialsProvider chain = DefaultCredentialsProvider.builder()
            // This supplier reads a profile again when its file has changed.
            .profileFile(ProfileFileSupplier.defaultSupplier())
            .build();
    private final StoreLocation location;

    S3Credentials(StoreLocation location) {
        this.location = location;
    }

    static boolean wereAcceptedAt(StoreLocation location) {
        return ACCEPTED_AT.contains(location);
    }

    @Override
    public void afterTransmission(Context.AfterTransmission call, ExecutionAttributes attributes) {
        // A follower that waits for the next window may only ever hear that it is not there.
        if (call.httpResponse().isSuccessful() || call.httpResponse().statusCode() == HttpStatusCode.NOT_FOUND) {
            ACCEPTED_AT.add(location);
        }
    }

    @Override
    public AwsCredentials resolveCredentials() {
        try {
            return chain.resolveCredentials();
        } catch (RuntimeException e) {
            if (wereAcceptedAt(location)) {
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
