package io.penstock.backup.store;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.time.Duration;
import java.util.Objects;
import java.util.stream.Stream;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.profiles.ProfileFileSystemSetting;
import software.amazon.awssdk.profiles.ProfileProperty;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.AwsProfileRegionProvider;
import software.amazon.awssdk.regions.providers.AwsRegionProviderChain;
import software.amazon.awssdk.regions.providers.DefaultAwsRegionProviderChain;
import software.amazon.awssdk.regions.providers.SystemSettingsRegionProvider;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;

/** Sets up the SDK's client so that every wait is bounded, and servers other than Amazon's understand it. */
final class S3Clients {
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
    private static final Duration SILENCE_TIMEOUT = Duration.ofSeconds(30);
    // A socket has no timeout for writing, so this is what ends a stalled upload.
    private static final Duration ATTEMPT_TIMEOUT = Duration.ofMinutes(5);
    private static final Duration CALL_TIMEOUT = Duration.ofMinutes(10);
    private static final int MAX_ATTEMPTS = 4;

    private S3Clients() {}

    static S3Client create(StoreLocation location) {
        try {
            boolean customEndpoint = location.endpoint() != null || isEndpointConfigured();
            S3Credentials credentials = new S3Credentials(location);
            S3ClientBuilder builder = S3Client.builder()
                    .region(regionOf(location, customEndpoint))
                    .credentialsProvider(credentials)
                    .forcePathStyle(customEndpoint)
                    // Many servers reject checksum trailers and signed chunks, or store them as data.
                    .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                    .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                    .serviceConfiguration(s3 -> s3.chunkedEncodingEnabled(false))
                    .httpClientBuilder(UrlConnectionHttpClient.builder()
                            .connectionTimeout(CONNECT_TIMEOUT)
                            .socketTimeout(SILENCE_TIMEOUT))
                    .overrideConfiguration(limits -> limits.apiCallAttemptTimeout(ATTEMPT_TIMEOUT)
                            .apiCallTimeout(CALL_TIMEOUT)
                            .addExecutionInterceptor(credentials)
                            .retryStrategy(AwsRetryStrategy.standardRetryStrategy().toBuilder()
                                    .maxAttempts(MAX_ATTEMPTS)
                                    .build()));
            if (location.endpoint() != null) {
                builder.endpointOverride(location.endpoint());
            }
            return builder.build();
        } catch (SdkClientException | IllegalArgumentException | IllegalStateException e) {
            throw new PenstockException(
                    ErrorCode.LOGIN_FAILED,
                    "Cannot open %s: the AWS settings are malformed. Check the AWS_ variables and the files in ~/.aws."
                            .formatted(location),
                    e);
        }
    }

    private static Region regionOf(StoreLocation location, boolean customEndpoint) {
        if (location.region() != null) {
            return Region.of(location.region());
        }
        if (customEndpoint) {
            // Instance metadata knows nothing of another server, and most of those accept any region.
            return new AwsRegionProviderChain(
                            new SystemSettingsRegionProvider(), new AwsProfileRegionProvider(), () -> Region.US_EAST_1)
                    .getRegion();
        }
        try {
            return new DefaultAwsRegionProviderChain().getRegion();
        } catch (SdkClientException e) {
            throw new PenstockException(
                    ErrorCode.UNKNOWN_BACKUP,
                    "Cannot open %s: no region is set. Add ?region=NAME to the URL, or set AWS_REGION."
                            .formatted(location),
                    e);
        }
    }

    /** The SDK applies an endpoint from these places, but does not say that it did. */
    private static boolean isEndpointConfigured() {
        return Stream.of(
                                System.getProperty("aws.endpointUrlS3"),
                                System.getProperty("aws.endpointUrl"),
                                System.getenv("AWS_ENDPOINT_URL_S3"),
                                System.getenv("AWS_ENDPOINT_URL"))
                        .filter(Objects::nonNull)
                        .anyMatch(url -> !url.isBlank())
                || ProfileFile.defaultProfileFile()
                        .profile(ProfileFileSystemSetting.AWS_PROFILE.getStringValueOrThrow())
                        .flatMap(profile -> profile.property(ProfileProperty.ENDPOINT_URL))
                        .isPresent();
    }
}
