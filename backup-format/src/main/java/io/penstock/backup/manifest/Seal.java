package io.penstock.backup.manifest;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import org.jspecify.annotations.Nullable;

/**
 * A manifest's second line. Both parts are over the bytes of its first, as they are stored.
 *
 * @param ed25519 in Base64
 */
public record Seal(
        String sha256,
        @JsonSetter(nulls = Nulls.SET) @Nullable String ed25519) {}
