package io.penstock.backup;

import java.time.Instant;

/**
 * A commit at which the backup's rows equal the source's.
 *
 * @param commit its number in the window
 * @param closesWindow whether it is the window's last
 * @param position the source's
 */
public record RestorePoint(long window, long commit, boolean closesWindow, long millis, String position) {
    @Override
    public String toString() {
        return "window %d at %s".formatted(window, Instant.ofEpochMilli(millis));
    }
}
