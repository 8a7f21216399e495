package io.penstock.backup.write;

import io.penstock.backup.Backup;
import io.penstock.backup.Damage;
import io.penstock.backup.Link;
import io.penstock.backup.chain.ChainStretch;
import io.penstock.backup.chain.Guard;
import io.penstock.backup.chain.RowsAtCommit;
import io.penstock.backup.manifest.Manifest;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import java.nio.file.Path;

/** Writes the rows as of a chain's newest window as a new full copy, which stands beside the chain: a running job never meets it. */
public final class Compaction {
    private Compaction() {}

    /** Returns a manifest whose rows files are the rows at the route's end. That is the route's own base, if it has nothing to add. */
    public static Link of(Backup backup, ChainStretch route, Path spillDirectory) {
        Link last = route.last();
        if (route.base().equals(last) && last.manifest().totals().changes() == 0) {
            return last;
        }
        backup.requireKeyFor(last);
        backup.store().requireCreateOnlyWrites();
        try (WindowWriter writer = new WindowWriter(backup, WindowStarts.compacting(last))) {
            writeRows(backup, route, spillDirectory, writer);
            Manifest.End end = last.manifest().end();
            Manifest.Times times = last.manifest().times();
            writer.addCommit(end.position(), times.lastCommit(), 0, end.live(), false);
            return writer.publish(end, times.lastCommit(), times.currentAsOf())
                    .orElseGet(() -> theOtherWriters(backup, last));
        } catch (Damage damage) {
            throw damage.refusal(backup.location(), "Nothing was compacted.");
        }
    }

    /** No pruning could tell the files of a compaction that was given up from those of one that is at work. */
    private static void writeRows(Backup backup, ChainStretch route, Path spillDirectory, WindowWriter writer) {
        Scope scope = route.last().manifest().scope();
        try {
            RowsAtCommit.forEach(
                    backup, route, spillDirectory, (key, row) -> writer.addRow(scope.table(key.table()), row));
        } catch (RuntimeException e) {
            boolean interrupted = Thread.interrupted();
            try {
                writer.discard();
            } catch (PenstockException also) {
                e.addSuppressed(also);
            }
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
            throw e;
        }
    }

    private static Link theOtherWriters(Backup backup, Link window) {
        Link compaction = backup.compaction(window.window())
                .orElseThrow(() -> new Damage(window.key(), "has been pruned meanwhile"));
        Guard guard = new Guard(backup, Guard.Depth.TALLY);
        guard.requireLinked(window, compaction);
        guard.requireComplete(compaction, point -> {});
        return compaction;
    }
}
