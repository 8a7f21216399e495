package io.penstock.backup.write;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.Backup;
import io.penstock.backup.Link;
import io.penstock.backup.chain.RecopyComparison;
import io.penstock.backup.chain.Replay;
import io.penstock.backup.manifest.Manifest;
import io.penstock.backup.parquet.Operation;
import io.penstock.backup.parquet.StoredChange;
import io.penstock.backup.parquet.StoredCommit;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.TablePlan;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * An open window, written again with only the difference that its re-copies make. It has the same commits, and ends with the same rows. The rows at the commits
 * before its end can differ, so none of them may be a restore point.
 *
 * @param original the draft that it stands for
 * @param draft the same, abridged; the two have no file in common
 * @param release as {@link Manifest.End#abridgedRelease}
 */
public record Abridgement(Manifest original, Manifest draft, long release) {
    /** Decides what stands for one change. */
    private interface Rewrite {
        void write(TablePlan table, StoredChange change, WindowWriter out);
    }

    /**
     * Returns empty if nothing would be gained.
     *
     * @param recopied as {@link RecopyComparison#of} takes them
     * @param givenUp those of them whose copies will never end. They keep their old rows, and are marked as awaited
     */
    public static Optional<Abridgement> of(
            Backup backup,
            Link parent,
            Manifest original,
            Set<String> recopied,
            Set<String> givenUp,
            Path spillDirectory) {
        ScopeDefinition definition = ScopeDefinition.parse(original.definition());
        for (String label : givenUp) {
            definition = definition.outdating(
                    label, definition.recordOf(label).orElseThrow().reason());
        }
        Set<String> compared = new HashSet<>(recopied);
        compared.removeAll(givenUp);
        try (RecopyComparison comparison =
                RecopyComparison.of(backup, parent, Link.ofDraft(original), compared, spillDirectory)) {
            if (givenUp.isEmpty()
                    && original.scope().tables().stream().noneMatch(table -> comparison.gains(table.id()))) {
                return Optional.empty();
            }
            ScopeDefinition stored = definition;
            boolean linked = recopied.stream()
                    .anyMatch(label -> stored.recordOf(label).orElseThrow().isLinked());
            Manifest blank = WindowStarts.after(parent, definition.text(), original.tables());
            return Optional.of(new Abridgement(
                            blank, blank, linked ? original.end().release() : 0)
                    .followedBy(backup, original, (table, change, out) -> {
                        if (comparison.gains(table.id())) {
                            writeDifference(comparison, table, change, out);
                        } else if (givenUp.isEmpty()
                                || !givenUp.contains(table.name().toString())) {
                            out.addChange(table, change.operation(), change.row());
                        }
                    }));
        }
    }

    /** Returns the abridgement with what a later draft of the original has gained. */
    public Abridgement followedBy(Backup backup, Manifest later) {
        return followedBy(
                backup, later, (table, change, out) -> out.addChange(table, change.operation(), change.row()));
    }

    /** Publishes the window in the original's place. Returns empty if another writer has published this window first. */
    public Optional<Link> publish(Backup backup) {
        Manifest.End end = draft.end();
        try (WindowWriter window = new WindowWriter(backup, draft)) {
            return window.publish(
                    new Manifest.End(
                            end.position(),
                            end.horizon(),
                            end.live(),
                            end.notes(),
                            end.chunks(),
                            end.release(),
                            release),
                    draft.times().lastCommit(),
                    draft.times().currentAsOf());
        }
    }

    private Abridgement followedBy(Backup backup, Manifest later, Rewrite rewrite) {
        Map<String, TablePlan> plans = later.plansByLabel();
        Replay replay = new Replay(
                backup,
                Link.ofDraft(later),
                label -> requireNonNull(plans.get(label)).output().columnNames(),
                original.files().size());
        try (WindowWriter out = new WindowWriter(backup, draft)) {
            for (StoredCommit commit = replay.nextCommit(); commit != null; commit = replay.nextCommit()) {
                if (commit.live()) {
                    throw new IllegalStateException("A window with a restore point cannot be abridged");
                }
                for (long left = commit.changes(); left > 0; left--) {
                    Replay.TableChange next = replay.nextChange();
                    rewrite.write(requireNonNull(plans.get(next.table())), next.change(), out);
                }
                out.addCommit(commit.position(), commit.millis(), commit.logEvents(), false, commit.readBack());
            }
            later.schemas().stream().skip(original.schemas().size()).forEach(out::addSchemaRecord);
            out.countLogEvents(later.totals().logEvents() - original.totals().logEvents());
            return new Abridgement(
                    later,
                    out.draft(
                            later.end(),
                            later.times().lastCommit(),
                            later.times().currentAsOf()),
                    release);
        }
    }

    private static void writeDifference(
            RecopyComparison comparison, TablePlan table, StoredChange change, WindowWriter out) {
        if (change.operation() == Operation.TRUNCATE) {
            comparison.forEachGone(table.id(), key -> out.addDelete(table, key));
        } else if (!comparison.repeats(change)) {
            boolean isUpdate = change.operation() == Operation.INSERT && comparison.replaces(change);
            out.addChange(table, isUpdate ? Operation.UPDATE : change.operation(), change.row());
        }
    }
}
