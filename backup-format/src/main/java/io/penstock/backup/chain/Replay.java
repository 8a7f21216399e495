package io.penstock.backup.chain;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.Backup;
import io.penstock.backup.Damage;
import io.penstock.backup.Link;
import io.penstock.backup.manifest.FileEntry;
import io.penstock.backup.parquet.ParquetFile;
import io.penstock.backup.parquet.StoredChange;
import io.penstock.backup.parquet.StoredCommit;
import io.penstock.model.table.ColumnHistory;
import io.penstock.model.table.TablePlan;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a window's commits and changes in the source's order. Only files that were written side by side are open at once. */
public final class Replay {
    /** A change, and the label of its table. */
    public record TableChange(String table, StoredChange change) {}

    private record Head(StoredChange change, FileEntry file, Iterator<StoredChange> rest) {}

    private final Backup backup;
    private final Link link;
    private final Function<String, List<String>> columns;
    private final Function<String, ColumnHistory> histories;
    private final Deque<FileEntry> commitFiles;
    private final Deque<FileEntry> changeFiles;
    private final PriorityQueue<Head> heads =
            new PriorityQueue<>(Comparator.comparingLong(head -> head.change().ordinal()));
    private final long listedCommits;
    private Iterator<StoredCommit> commits = Collections.emptyIterator();
    private @Nullable FileEntry commitFile;
    private Map<String, String> lastLabels = Map.of();
    private long commitNumber;
    private long ordinal;

    /** The columns to decode come by a table's label. */
    public Replay(Backup backup, Link link, Function<String, List<String>> columns) {
        this(backup, link, columns, 0);
    }

    /** Leaves out so many of the first files, which must end with a commit. */
    public Replay(Backup backup, Link link, Function<String, List<String>> columns, int skippedFiles) {
        this(backup, link, columns, table -> ColumnHistory.NONE, skippedFiles);
    }

    /** Gives each table's changes with the columns of its plan, which may be from a later window. A table without one gets no cells. */
    public static Replay byPlans(Backup backup, Link link, Function<String, Optional<TablePlan>> plans) {
        return new Replay(
                backup,
                link,
                table -> plans.apply(table)
                        .map(plan -> plan.output().columnNames())
                        .orElse(List.of()),
                table -> plans.apply(table).map(TablePlan::history).orElse(ColumnHistory.NONE),
                0);
    }

    private Replay(
            Backup backup,
            Link link,
            Function<String, List<String>> columns,
            Function<String, ColumnHistory> histories,
            int skippedFiles) {
        List<FileEntry> skipped = link.manifest().files().subList(0, skippedFiles);
        List<FileEntry> rest =
                link.manifest().files().stream().skip(skippedFiles).toList();
        this.backup = backup;
        this.link = link;
        this.columns = columns;
        this.histories = histories;
        this.commitFiles = new ArrayDeque<>(only(FileEntry.Kind.COMMITS, rest).toList());
        this.changeFiles = new ArrayDeque<>(only(FileEntry.Kind.CHANGES, rest)
                .sorted(Comparator.comparingLong(FileEntry::first))
                .toList());
        this.commitNumber =
                only(FileEntry.Kind.COMMITS, skipped).mapToLong(FileEntry::rows).sum();
        this.ordinal =
                only(FileEntry.Kind.CHANGES, skipped).mapToLong(FileEntry::rows).sum();
        this.listedCommits =
                commitNumber + commitFiles.stream().mapToLong(FileEntry::rows).sum();
    }

    private static Stream<FileEntry> only(FileEntry.Kind kind, List<FileEntry> files) {
        return files.stream().filter(file -> file.kind() == kind);
    }

    /** Returns null after the last commit. The changes of the one before must all have been read. */
    public @Nullable StoredCommit nextCommit() {
        while (!commits.hasNext()) {
            FileEntry next = commitFiles.poll();
            if (next == null) {
                return null;
            }
            ParquetFile parquet = backup.open(next, link.manifest().origin().lineage());
            commitFile = next;
            lastLabels = parquet.labels();
            commits = Backup.decoding(next, parquet::readCommits);
        }
        StoredCommit commit = Backup.decoding(requireNonNull(commitFile), commits::next);
        if (commit.number() != ++commitNumber) {
            throw new Damage(
                    link.key(),
                    "lists no file with its commit %d, which comes before those of %s"
                            .formatted(commitNumber, commitFile.path()));
        }
        return commit;
    }

    public boolean isAtLastCommit() {
        return commitNumber == listedCommits;
    }

    /** Returns the next change of the present commit, which says how many it has. */
    public TableChange nextChange() {
        ordinal++;
        while (!changeFiles.isEmpty() && changeFiles.element().first() <= ordinal) {
            FileEntry file = changeFiles.remove();
            ParquetFile parquet = backup.open(file, link.manifest().origin().lineage());
            advance(
                    file,
                    Backup.decoding(
                            file,
                            () -> parquet.readChanges(columns.apply(file.table()), histories.apply(file.table()))));
        }
        Head head = heads.poll();
        if (head == null || head.change().ordinal() > ordinal) {
            throw new Damage(
                    link.key(),
                    "lists no file with its change %d, which %s counts"
                            .formatted(ordinal, requireNonNull(commitFile).path()));
        } else if (head.change().ordinal() < ordinal || head.change().commit() != commitNumber) {
            throw new Damage(
                    head.file().path(),
                    "has a change out of its order, or of another commit than the commits file says");
        }
        advance(head.file(), head.rest());
        return new TableChange(head.file().table(), head.change());
    }

    /** After the last commit, this returns a file with changes that no commit counts. */
    Optional<FileEntry> leftOver() {
        return Optional.ofNullable(heads.peek()).map(Head::file).or(() -> Optional.ofNullable(changeFiles.peek()));
    }

    /** Returns the labels of the commits file that was opened last. */
    Map<String, String> lastLabels() {
        return lastLabels;
    }

    private void advance(FileEntry file, Iterator<StoredChange> changes) {
        if (changes.hasNext()) {
            heads.add(new Head(Backup.decoding(file, changes::next), file, changes));
        }
    }
}
