package io.penstock.backup.store;

import io.penstock.model.error.PenstockException;
import java.util.Optional;
import software.amazon.awssdk.services.s3.S3Client;

/** Says how the connection to a store is protected. */
public final class StoreProtection {
    private StoreProtection() {}

    /** Returns empty for a directory, and for settings that no client can be made from. The endpoint may come from the AWS settings. */
    public static Optional<String> of(StoreLocation location) {
        if (location.bucket() == null) {
            return Optional.empty();
        }
        try (S3Client client = S3Clients.create(location)) {
            boolean plain = client.serviceClientConfiguration()
                    .endpointOverride()
                    .filter(endpoint -> "http".equalsIgnoreCase(endpoint.getScheme()))
                    .isPresent();
            return Optional.of(
                    plain
                            ? "not encrypted (http)"
                            : "TLS, with the certificate and the host name verified against the system's roots (https)");
        } catch (PenstockException reportedWhenTheStoreOpens) {
            return Optional.empty();
        }
    }
}
