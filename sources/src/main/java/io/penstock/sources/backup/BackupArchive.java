package io.penstock.sources.backup;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.Backup;
import io.penstock.backup.BackupAccess;
import io.penstock.backup.Damage;
import io.penstock.backup.Link;
import io.penstock.backup.chain.Guard;
import io.penstock.backup.chain.Windows;
import io.penstock.backup.parquet.Operation;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Position;
import io.penstock.model.row.RowKey;
import io.penstock.sources.engine.LogArchive;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** A pipeline's own backup, as the record of the log that it has passed. */
public record BackupArchive(BackupAccess access, Position.Format positions) implements LogArchive {
    @Override
    public String readKeys(Position from, Position to, String notes, Listener listener) {
        try (Backup backup = access.open()) {
            try {
                Link tip = backup.tip()
                        .filter(link -> endOf(link).contains(to))
                        .orElseThrow(() -> lacks(backup, "it does not reach " + to.text()));
                Windows windows = new Windows(backup, firstAfter(backup, tip, from), tip);
                Guard guard = new Guard(backup, Guard.Depth.TALLY);
                AtomicReference<String> newest = new AtomicReference<>(notes);
                windows.forEach(link -> {
                    guard.requireLogComplete(link, point -> {});
                    if (to.contains(endOf(link)) && endOf(link).contains(from)) {
                        newest.set(link.manifest().end().notes());
                    }
                });
                replay(windows, from, to, listener);
                return requireNonNull(newest.get());
            } catch (Damage damage) {
                throw damage.refusal(backup.location(), "It is needed for the log that the source no longer has.");
            }
        }
    }

    @Override
    public void readBackAfter(Position from, Consumer<RowKey> keys) {
        try (Backup backup = access.open()) {
            try {
                backup.tip()
                        .filter(tip -> !from.contains(endOf(tip)))
                        .ifPresent(tip -> new Windows(backup, firstAfter(backup, tip, from), tip)
                                .forEachKey((commit, key, operation) -> {
                                    if (commit.readBack()
                                            && operation != Operation.DELETE
                                            && !from.contains(positions.parse(commit.position()))) {
                                        keys.accept(key);
                                    }
                                }));
            } catch (Damage damage) {
                throw damage.refusal(backup.location(), "Its windows after the checkpoint are needed to resume.");
            }
        }
    }

    private void replay(Windows windows, Position from, Position to, Listener listener) {
        windows.forEachKey((commit, key, operation) -> {
            Position at = positions.parse(commit.position());
            if (!from.contains(at) && to.contains(at)) {
                if (operation == Operation.TRUNCATE) {
                    listener.truncate(key.table());
                } else {
                    listener.key(key, operation != Operation.DELETE);
                }
            }
        });
    }

    private Link firstAfter(Backup backup, Link tip, Position from) {
        long floor = backup.floor();
        for (long number = tip.window(); number >= (floor == 0 ? 0 : floor + 1); number--) {
            Link link = backup.window(number);
            if (from.contains(positions.parse(link.manifest().start()))) {
                return link;
            }
        }
        throw lacks(backup, "its windows from there on have been pruned");
    }

    private Position endOf(Link link) {
        return positions.parse(link.manifest().end().position());
    }

    private static PenstockException lacks(Backup backup, String evidence) {
        return new PenstockException(
                ErrorCode.POSITION_LOST,
                "Cannot resume: the source no longer has the log from this checkpoint or savepoint, and nor has the backup in %s: %s. Resume from a newer savepoint, or rebuild the target from the backup with `penstock run FILE --from-backup --replace`."
                        .formatted(backup.location(), evidence));
    }
}
