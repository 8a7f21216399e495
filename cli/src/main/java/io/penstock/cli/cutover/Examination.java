package io.penstock.cli.cutover;

import io.penstock.cli.verify.ChangedRows;
import io.penstock.cli.verify.JobFollower;
import io.penstock.cli.verify.SourceAndTarget;
import io.penstock.cli.verify.TableReport;
import io.penstock.cli.verify.Verifier;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Phase;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Deadline;
import io.penstock.sinks.engine.ChangeWatch;
import io.penstock.sinks.engine.Progress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What is known of the target's rows, foreign keys and counters. It looks at all of them once, and can then keep up by looking only at what has been written
 * since. That rests on three things:
 *
 * <ol>
 *   <li>Every change at the source reaches the job by the log.
 *   <li>Only the job and repairs write to the target, and they note each key in the transaction that writes it, from before the first look.
 *   <li>The tables are the same ones throughout, with the same columns and copies.
 * </ol>
 *
 * Where it can see that one of them no longer holds, {@link #gap} says so.
 */
final class Examination implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Examination.class);

    /** A job looks about once a second. One of an earlier release never does. */
    private static final Duration HEARING_PATIENCE = Duration.ofSeconds(30);

    /** Between two commits of a target that is not live, a child can be ahead of its parent. */
    private static final int LOOKS_AT_DANGLING_ROWS = 3;

    private final SourceAndTarget ends;
    private final Verifier.Request request;
    private final Consumer<TableReport> listener;
    private final Progress before;
    private final Scope scope;
    private final Map<String, TablePlan> tables = new HashMap<>();
    private final ForeignKeys foreignKeys;
    private final Counters counters;
    private final ChangedRows changed;
    private Map<TableName, String> storage;
    private @Nullable ChangeWatch watch;
    private Verifier.Report verification = new Verifier.Report(true, List.of(), List.of());
    private List<Dangling> dangling = List.of();
    private boolean hasMadeJobWrite;
    private long changedRows;
    private String whyUnwatched = "changes have not been noted";

    /** Reads only the catalogs. */
    Examination(SourceAndTarget ends, Verifier.Request request, Consumer<TableReport> listener) {
        this.ends = ends;
        this.request = request;
        this.listener = listener;
        this.before = ends.job().progress();
        this.scope = ends.scope();
        scope.tables().forEach(table -> tables.put(table.name().toString(), table));
        this.foreignKeys = new ForeignKeys(ends, scope);
        this.counters = new Counters(ends, scope);
        this.changed = new ChangedRows(ends, scope);
        this.storage = storage();
    }

    /** Must be called before {@link #lookAtAll}. */
    void watch() {
        ChangeWatch begun = ends.target().watchChanges(foreignKeys.keptColumns());
        watch = begun;
        Duration patience = request.timeout().compareTo(HEARING_PATIENCE) < 0 ? request.timeout() : HEARING_PATIENCE;
        if (ends.job().await(Deadline.after(patience), begun::isHeard) != JobFollower.Outcome.REACHED) {
            giveUp("the job has not answered the request to note which rows change");
        }
    }

    /** Ends the watch, for a reason that {@link #gap} then gives. */
    void giveUp(String reason) {
        whyUnwatched = reason;
        close();
    }

    void lookAtAll() {
        counters.prepare();
        Verifier verifier = new Verifier(ends, request);
        verification = verifier.run(listener);
        hasMadeJobWrite = verifier.hasMadeJobWrite();
        dangling = foreignKeys.settle();
    }

    /** Looks at the rows that have been written by now, unless it would have to wait for the job. */
    void keepUp() {
        if (watch != null) {
            watch.read(() -> ends.job().progress().phase() == Phase.LIVE, this::lookAt);
        }
    }

    private void catchUp() {
        if (watch != null) {
            watch.read(
                    () -> ends.job().progress().phase() == Phase.LIVE || ends.requireCurrent(request.timeout()),
                    this::lookAt);
        }
    }

    private void lookAt(List<ChangeWatch.Written> notes) {
        Map<String, Set<RowKey>> keys = new LinkedHashMap<>();
        Map<String, List<Row>> former = new HashMap<>();
        for (ChangeWatch.Written note : notes) {
            TablePlan table = tables.get(note.table());
            if (table != null && note.whole()) {
                doubtAll(table);
            } else if (table != null) {
                keys.computeIfAbsent(note.table(), first -> new HashSet<>()).addAll(note.keys());
                former.computeIfAbsent(note.table(), first -> new ArrayList<>()).addAll(note.former());
            }
        }
        keys.forEach((name, written) -> {
            TablePlan table = Objects.requireNonNull(tables.get(name));
            Set<RowKey> spelled = changed.look(table, written);
            foreignKeys.lookAt(table, spelled, former.getOrDefault(name, List.of()));
            counters.lookAt(table, spelled);
            changedRows += written.size();
        });
    }

    /** Decides on all that is in doubt. The last call includes the copy-only tables, whose changes no log tells of. */
    void settle(boolean isLast) {
        catchUp();
        Map<TableName, String> now = storage();
        for (TablePlan table : scope.tables()) {
            if (!Objects.equals(now.get(table.name()), storage.get(table.name()))) {
                doubtAll(table);
            }
            if (isLast && table.copyOnly()) {
                changed.doubtWhole(table);
            }
        }
        storage = now;
        Verifier verifier = new Verifier(ends, request);
        verification = verification.followedBy(changed.settle(verifier, table -> {
            if (table.missing() + table.extra() + table.different() + table.unsettled() > 0
                    || (table.copyOnly() != null && table.copyOnly() != TableReport.Copy.EQUAL)) {
                listener.accept(table);
            }
        }));
        hasMadeJobWrite = verifier.hasMadeJobWrite();
        // A repair's writes count like any others.
        catchUp();
        dangling = foreignKeys.settle();
        for (int look = 1; look < LOOKS_AT_DANGLING_ROWS && !isLast && !dangling.isEmpty(); look++) {
            ends.requireCurrent(request.timeout());
            dangling = foreignKeys.settle();
        }
    }

    /** Returns whether the tables differ from those that the examination began with. */
    boolean isOutdated() {
        Progress now = ends.job().progress();
        return !now.lineage().equals(before.lineage()) || !now.definition().equals(before.definition());
    }

    /** Returns why the changes since the first look are not known, in words that follow "because". */
    Optional<String> gap() {
        if (isOutdated()) {
            return Optional.of("a table has been altered or copied meanwhile");
        } else if (watch == null) {
            return Optional.of(whyUnwatched);
        }
        return watch.loss();
    }

    /** Returns the {@link #gap}, or a reason that can be known only once the job has caught up. */
    Optional<String> lastGap() {
        if (!ends.requireCurrent(request.timeout())) {
            return Optional.of("the job has stopped");
        } else if (ends.target().hasEmptiedTable()) {
            return Optional.of("someone has emptied or rebuilt a table of the target");
        }
        return gap().or(() -> Optional.of("the job has been restarted, and no longer notes which rows change")
                .filter(any -> watch != null && !watch.isHeard()));
    }

    /** Returns whether any write has not been looked at. A TRUNCATE shows in no count of rows. */
    boolean hasMissedWrites() {
        return isOutdated() || (watch != null && watch.hasUnread());
    }

    boolean rowsAreRight() {
        return verification.ok() && verification.staleCopies().isEmpty();
    }

    /** Returns whether the job has counted more writes than a repair of linked rows explains. */
    boolean hasSeenApplicationWrite() {
        return ends.job().writes() - before.writes() > verification.sum(TableReport::repaired);
    }

    /** Returns whether the last repair has asked the job to write rows, among which the application's own could hide. */
    boolean hasMadeJobWrite() {
        return hasMadeJobWrite;
    }

    Scope scope() {
        return scope;
    }

    Verifier.Report verification() {
        return verification;
    }

    List<Dangling> dangling() {
        return dangling;
    }

    /** Returns how often a row has been looked at again. */
    long changedRows() {
        return changedRows;
    }

    List<Counters.Setting> setCounters() {
        return counters.set();
    }

    @Override
    public void close() {
        try {
            if (watch != null) {
                watch.close();
            }
        } catch (PenstockException e) {
            // The job gives the watch up by itself, once it is full.
            LOG.debug("Cannot end the watch", e);
        }
        watch = null;
    }

    private void doubtAll(TablePlan table) {
        if (!table.copyOnly()) {
            changed.doubtWhole(table);
        }
        foreignKeys.doubtAll(table);
        counters.doubtAll(table);
    }

    private Map<TableName, String> storage() {
        return ends.source()
                .storage(scope.tables().stream().map(TablePlan::name).toList());
    }
}
