package io.penstock.sinks.target;

import io.penstock.model.row.RowKey;
import io.penstock.sinks.engine.TargetSession;
import java.util.ArrayList;
import java.util.List;

/** What the target is to note of the linker's releases, with the next rows that it is sent. */
final class ReleaseNotes {
    private final List<RowKey> moved = new ArrayList<>();
    private long number;
    private long copied;
    private long forgotten;

    /** A release between transactions is noted even without a key, since only its number tells that the target has it. */
    void add(long release) {
        number = release;
    }

    void add(long release, RowKey key, boolean isCopied) {
        number = release;
        moved.add(key);
        copied += isCopied ? 1 : 0;
    }

    void forget(long upTo) {
        forgotten = upTo;
    }

    void writeTo(TargetSession target) {
        if (forgotten != 0) {
            target.forgetReleases(forgotten);
        }
        if (number != 0) {
            target.noteRelease(number, moved, copied);
        }
    }
}
