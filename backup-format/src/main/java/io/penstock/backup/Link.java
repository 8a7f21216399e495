package io.penstock.backup;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.manifest.Manifest;

/**
 * A stored manifest.
 *
 * @param hash of its bytes, by which its child names it
 */
public record Link(Manifest manifest, String hash) {
    public long window() {
        return manifest.window();
    }

    public String key() {
        return ObjectNames.Owner.of(manifest).manifest();
    }

    /** What the next window names as its parent. */
    public String hashForChild() {
        return manifest.kind() == Manifest.Kind.COMPACTED ? requireNonNull(manifest.parent()) : hash;
    }
}
