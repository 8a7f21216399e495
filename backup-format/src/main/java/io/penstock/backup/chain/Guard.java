package io.penstock.backup.chain;

import io.penstock.backup.Backup;
import io.penstock.backup.Damage;
import io.penstock.backup.DataFiles;
import io.penstock.backup.Hashes;
import io.penstock.backup.Link;
import io.penstock.backup.ObjectNames;
import io.penstock.backup.RestorePoint;
import io.penstock.backup.manifest.FileEntry;
import io.penstock.backup.manifest.Manifest;
import io.penstock.backup.manifest.StoredTable;
import io.penstock.backup.parquet.StoredCommit;
import io.penstock.model.error.Counts;
import io.penstock.model.position.Capabilities;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The completeness guard, which every reader passes a window through before any of it takes effect. Signatures and hashes are checked as {@link Backup} reads. */
public final class Guard {
    /** How much of each file is decoded. Every byte is hashed either way. */
    public enum Depth {
        /** Only what it takes to count is decoded. */
        TALLY,
        EVERY_VALUE
    }

    private final Backup backup;
    private final Depth depth;

    public Guard(Backup backup, Depth depth) {
        this.backup = backup;
        this.depth = depth;
    }

    /** Makes the chain check. The parent is null for the first window; for a compaction it is the window that it stands for. */
    public void requireLinked(@Nullable Link parent, Link link) {
        Manifest manifest = link.manifest();
        Manifest.Origin origin = manifest.origin();
        Capabilities declared = backup.declaredBy(origin.engine())
                .orElseThrow(() -> new Damage(link.key(), "names the unknown engine " + origin.engine()));
        if (!origin.capabilities().equals(declared)) {
            throw new Damage(
                    link.key(),
                    "says that cdcPositionCommitsAfterRows is %s, and %s declares otherwise"
                            .formatted(origin.capabilities().cdcPositionCommitsAfterRows(), origin.engine()));
        } else if ((manifest.kind() == Manifest.Kind.FULL) != (parent == null)) {
            throw new Damage(
                    link.key(), parent == null ? "is not a full copy" : "is a full copy, in the middle of a chain");
        } else if (parent == null) {
            return;
        }
        if (!origin.equals(parent.manifest().origin())) {
            throw new Damage(link.key(), "belongs to another chain than " + parent.key());
        } else if (!parent.hashForChild().equals(manifest.parent())) {
            throw new Damage(
                    link.key(), "does not name the hash of " + parent.key() + ", so one of the two was replaced");
        } else if (!manifest.start().equals(parent.manifest().end().position())) {
            throw new Damage(link.key(), "does not start where " + parent.key() + " ends");
        }
    }

    /** Checks the boundary and the tally. What it passes on of the window's restore points holds only once it has returned. */
    public void requireComplete(Link link, Consumer<RestorePoint> points) {
        Manifest manifest = link.manifest();
        requireLogComplete(link, points);
        for (FileEntry file : manifest.filesOf(FileEntry.Kind.ROWS)) {
            if (depth == Depth.EVERY_VALUE) {
                backup.rowsOf(file, manifest.origin().lineage(), columnsOf(manifest, file.table()))
                        .forEachRemaining(row -> {});
            } else {
                backup.open(file, manifest.origin().lineage());
            }
        }
    }

    /** Works like {@link #requireComplete}, for a reader that has checked the files of rows as it read them. */
    public void requireLogComplete(Link link, Consumer<RestorePoint> points) {
        Manifest manifest = link.manifest();
        manifest.files().forEach(file -> requireOwn(link, file));
        Replay replay = new Replay(backup, link, table -> columnsOf(manifest, table));
        String lastReplayed = null;
        long changes = 0;
        long transactions = 0;
        for (StoredCommit commit = replay.nextCommit(); commit != null; commit = replay.nextCommit()) {
            for (long left = commit.changes(); left > 0; left--) {
                replay.nextChange();
            }
            lastReplayed = commit.position();
            changes += commit.changes();
            transactions += commit.changes() > 0 ? 1 : 0;
            if (commit.live()) {
                points.accept(new RestorePoint(
                        link.window(), commit.number(), replay.isAtLastCommit(), commit.millis(), commit.position()));
            }
        }
        if (!Boundary.isReached(manifest, lastReplayed, manifest.origin().capabilities())) {
            throw new Damage(
                    link.key(),
                    "ends at %s, which its files do not reach"
                            .formatted(manifest.end().position()));
        }
        requireTotal(link, "change", changes, manifest.totals().changes());
        requireTotal(link, "transaction", transactions, manifest.totals().transactions());
        requireTotal(
                link,
                "row",
                manifest.filesOf(FileEntry.Kind.ROWS).stream()
                        .mapToLong(FileEntry::rows)
                        .sum(),
                manifest.totals().rows());
        requireClosed(link, replay);
        if (lastReplayed == null && manifest.end().live()) {
            points.accept(new RestorePoint(
                    link.window(),
                    1,
                    true,
                    manifest.times().lastCommit(),
                    manifest.end().position()));
        }
    }

    /** The last file vouches for all the others, so a manifest cannot just be rid of some, with its totals and anchors to match. */
    private static void requireClosed(Link link, Replay replay) {
        replay.leftOver().ifPresent(file -> {
            throw new Damage(file.path(), "has changes that no commit counts");
        });
        List<FileEntry> files = link.manifest().files();
        String closing = replay.lastLabels().get(DataFiles.CLOSING_LABEL);
        if (closing == null) {
            throw new Damage(link.key(), "does not list the commits file that closes its window");
        } else if (!closing.equals(Hashes.closing(
                link.manifest().end().position(), link.manifest().schemas(), files.subList(0, files.size() - 1)))) {
            throw new Damage(
                    link.key(),
                    "does not list the files and the positions in the log that %s records for its window"
                            .formatted(files.get(files.size() - 1).path()));
        }
    }

    private static void requireOwn(Link link, FileEntry file) {
        Manifest manifest = link.manifest();
        boolean fits = file.kind() == FileEntry.Kind.COMMITS
                || manifest.table(file.table()).isPresent();
        if (!fits
                || file.bytes() < 0
                || !ObjectNames.ownerOf(file.path()).equals(Optional.of(ObjectNames.Owner.of(manifest)))) {
            throw new Damage(link.key(), "lists %s, which cannot be one of its files".formatted(file.path()));
        }
    }

    private static void requireTotal(Link link, String noun, long found, long listed) {
        if (found != listed) {
            throw new Damage(link.key(), "counts %s, and its files have %d".formatted(Counts.of(listed, noun), found));
        }
    }

    private List<String> columnsOf(Manifest manifest, String table) {
        return depth == Depth.TALLY
                ? List.of()
                : manifest.table(table).orElseThrow().columns().stream()
                        .map(StoredTable.StoredColumn::name)
                        .toList();
    }
}
