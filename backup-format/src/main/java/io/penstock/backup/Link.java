package io.penstock.backup;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.manifest.Manifest;
import io.penstock.backup.manifest.StoredFeatures;
import java.util.List;
import java.util.Set;

/**
 * A stored manifest.
 *
 * @param hash of its bytes, by which its child names it
 * @param structure the source's, as of the window's end; empty in a manifest from before format 4
 * @param parts the objects in which its long lists are kept
 */
public record Link(Manifest manifest, String hash, List<StoredFeatures> structure, Set<String> parts) {
    /** Links a window that is not published yet, so that its files can be read. */
    public static Link ofDraft(Manifest draft) {
        return new Link(draft, "", List.of(), Set.of());
    }

    public long window() {
        return manifest.window();
    }

    public String key() {
        return ObjectNames.Owner.of(manifest).manifest();
    }

    /** Returns what the next window names as its parent. */
    public String hashForChild() {
        return manifest.kind() == Manifest.Kind.COMPACTED ? requireNonNull(manifest.parent()) : hash;
    }
}
