package io.penstock.sources.backup;

import io.penstock.backup.Backup;
import io.penstock.backup.BackupAccess;
import io.penstock.backup.Link;
import io.penstock.backup.RestorePoint;
import io.penstock.backup.chain.Chain;
import io.penstock.model.position.Position;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.scope.TableRecord;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Deadline;
import io.penstock.sources.engine.Admission;
import io.penstock.sources.engine.ChangeSource;
import io.penstock.sources.engine.LogReader;
import io.penstock.sources.engine.LogStart;
import io.penstock.sources.engine.NewNames;
import io.penstock.sources.engine.TrailingChunkReader;
import io.penstock.sources.plan.Seed;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Gives a chain's commits as a log. Its rows need no judge and no read-back, and its copy comes as a {@link Seed}. */
public final class BackupEngine implements ChangeSource {
    private static final long serialVersionUID = 1L;

    private final BackupAccess access;
    private final String until;
    private final @Nullable String base;
    private final Recopies recopies;

    /** What a reader does at a window in which a table has been copied again, has come or has gone. */
    public enum Recopies {
        /** The reader takes the window as changes, unless the table has other columns. This suits a reader without a reviser. */
        AS_CHANGES,
        /** The reader calls the table outdated, if it follows that table. */
        OUTDATE_CHOSEN,
        /** The reader also calls a new table outdated. */
        OUTDATE_ANY
    }

    /** Follows the chain for ever. */
    public BackupEngine(BackupAccess access, Recopies recopies) {
        this(access, null, null, recopies);
    }

    /** Ends at a point that the base leads to. */
    public BackupEngine(BackupAccess access, Link base, RestorePoint until) {
        this(access, startOf(base).text(), until, Recopies.OUTDATE_CHOSEN);
    }

    private BackupEngine(BackupAccess access, @Nullable String base, @Nullable RestorePoint until, Recopies recopies) {
        this.base = base;
        this.recopies = recopies;
        this.access = access;
        this.until = (until == null
                        ? new ChainPosition(Integer.MAX_VALUE, ChainPosition.WHOLE, "")
                        : ChainPosition.of(until))
                .text();
    }

    private static ChainPosition startOf(Link base) {
        return new ChainPosition(base.window(), 0, base.hash());
    }

    /**
     * Returns whether the table's rows in the copy or compaction are those that its plan goes on from. A table without a key must be
     * whole there, since the log is not asked for the rest of its copy.
     */
    public static Predicate<TablePlan> isSeededBy(Link base) {
        Map<String, Long> copies = base.manifest().copies();
        return table -> base.manifest()
                .table(table.id())
                .filter(stored -> Objects.equals(copies.get(stored.label()), table.copy())
                        && (!table.copyOnly() || base.manifest().hasWhole(stored.label())))
                .isPresent();
    }

    /** Starts with the rows of the copy or compaction. */
    public static Seed seed(Link base, Scope scope) {
        ChainPosition start = startOf(base);
        return new Seed(
                BackupRows.filesOf(base.manifest(), scope.only(isSeededBy(base))),
                new LogStart(start.text(), ""),
                start.next().text());
    }

    /** Goes on from what a target has stored. */
    public static Seed resume(String position, String horizon) {
        return new Seed(List.of(), new LogStart(position, ""), horizon);
    }

    /** Returns whether a position is the point that it was made to stop at. */
    public boolean isDone(String position) {
        return ChainPosition.parse(position).contains(ChainPosition.parse(until));
    }

    @Override
    public Position.Format positions() {
        return ChainPosition::parse;
    }

    @Override
    public boolean altersAhead() {
        return true;
    }

    @Override
    public LogReader openLog(Scope scope, LogStart start, Path spillDirectory) {
        Backup backup = access.open();
        return new ChainReader(
                backup,
                new FollowedTables(backup, scope, recopies, base == null && recopies != Recopies.AS_CHANGES),
                ChainPosition.parse(start.position()),
                ChainPosition.parse(until));
    }

    /** A restore to a point keeps the names of that point. */
    @Override
    public NewNames newNames(Map<TableName, TableRecord> tables, LogStart start) {
        Map<TableName, NewNames.Trail> trails = new HashMap<>();
        if (base == null) {
            try (Backup backup = access.open()) {
                Chain.of(backup)
                        .newest()
                        .ifPresent(tip -> tables.forEach((name, known) -> tip.table(
                                        known.storedName(name).id())
                                .map(stored -> TableName.parse(stored.label()))
                                .filter(today -> !today.equals(name))
                                .ifPresent(today -> trails.put(name, new NewNames.Trail(today, List.of())))));
            }
        }
        return new NewNames(trails, null);
    }

    @Override
    public TrailingChunkReader openTrailingReader(Position reached, List<TablePlan> tables, Path spillDirectory) {
        return ChainRows.read(
                access,
                base == null ? null : ChainPosition.parse(base),
                (ChainPosition) reached,
                tables,
                spillDirectory);
    }

    @Override
    public boolean copiesAtPosition() {
        return true;
    }

    /** A follower takes its tables as of the chain's end, once the pipeline has ended its own copies. */
    @Override
    public Admission admit(Scope scope, Path spillDirectory) {
        if (base != null) {
            return new ChainAdmission(ChainPosition.parse(until));
        }
        try (Backup backup = access.open()) {
            Link last = Chain.of(backup).toTip().last();
            while (!ScopeDefinition.parse(last.manifest().definition()).isWhole()) {
                awaitWindowAfter(last, backup);
                last = backup.tip().orElse(last);
            }
            return new ChainAdmission(new ChainPosition(last.window(), ChainPosition.WHOLE, ""));
        }
    }

    /** Asking for one name is cheaper than a listing, which the caller makes now and then all the same. */
    private static void awaitWindowAfter(Link last, Backup backup) {
        Deadline deadline = Deadline.after(ChainReader.LISTING_INTERVAL);
        while (!backup.hasWindow(last.window() + 1) && !deadline.hasPassed()) {
            Deadline.rest(ChainReader.POLL_INTERVAL);
        }
    }

    /** A chain has every table, and nothing is noted beside its positions. */
    private record ChainAdmission(Position earliest) implements Admission {
        @Override
        public Optional<String> joinAt(LogStart reached, List<TablePlan> tables) {
            return Optional.of(reached.notes());
        }
    }
}
