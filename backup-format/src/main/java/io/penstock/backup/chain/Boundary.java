package io.penstock.backup.chain;

import io.penstock.backup.manifest.Manifest;
import io.penstock.model.position.Capabilities;
import org.jspecify.annotations.Nullable;

/** The guard's check that a replay has reached its window's end. */
public final class Boundary {
    private Boundary() {}

    /**
     * Where positions follow their rows, a schema record shares the position of its transaction. One at the end then fits a
     * window whose rows were removed just as well, so only a commit counts.
     *
     * @param lastReplayed the position of the last commit whose changes were all read
     */
    public static boolean isReached(Manifest window, @Nullable String lastReplayed, Capabilities capabilities) {
        String end = window.end().position();
        return end.equals(lastReplayed)
                || (!capabilities.cdcPositionCommitsAfterRows()
                        && window.schemas().stream()
                                .anyMatch(schema -> schema.anchor().equals(end)));
    }
}
