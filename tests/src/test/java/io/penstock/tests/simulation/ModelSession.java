package io.penstock.tests.simulation;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Phase;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.scope.TableRecord;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.TableChanges;
import io.penstock.sinks.engine.TargetSession;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A writer's connection to a {@link ModelTarget}. Every exact commit is compared with the source. */
final class ModelSession implements TargetSession {
    private static final String WHAT = "the target";

    private final ModelTarget target;
    private final Promise promise;
    private final String lineage;
    private ModelTarget.Contents open;
    private long copiedInTransaction;
    private long writerEpoch;
    private Scope scope;
    private ScopeDefinition stored;
    private int commitsUntilMerged;

    ModelSession(ModelTarget target, String lineage) {
        this.target = target;
        this.promise = target.promise;
        this.lineage = lineage;
    }

    @Override
    public Optional<Progress> progress() {
        return Optional.ofNullable(target.committed().progress());
    }

    @Override
    public long load(Map<TablePlan, List<Row>> rows) {
        rows.forEach(this::addCopied);
        return finish(0, UnaryOperator.identity()).copiedRows();
    }

    @Override
    public long replace(Set<TablePlan> tables, Supplier<Map<TablePlan, List<Row>>> batches) {
        tables.forEach(table -> open().rows(table).clear());
        for (Map<TablePlan, List<Row>> batch = batches.get(); !batch.isEmpty(); batch = batches.get()) {
            batch.forEach(this::addCopied);
        }
        return finish(0, UnaryOperator.identity()).copiedRows();
    }

    @Override
    public void addCopied(TablePlan table, List<Row> rows) {
        for (Row row : rows) {
            if (!table.copyOnly()) {
                remove(table, row.text(0));
            }
            insert(table, row, Map.of());
        }
        copiedInTransaction += rows.size();
    }

    @Override
    public List<RowKey> apply(TablePlan table, TableChanges changes, boolean exact) {
        if (stored.isAheadOf(table)
                && !stored.recordOf(table.name()).orElseThrow().history().equals(table.history())) {
            throw outdate(table);
        }
        if (changes.truncated()) {
            open().rows(table).clear();
        }
        changes.removed().forEach(key -> remove(table, key.values().text(0)));
        List<RowKey> missing = new ArrayList<>();
        for (Row patch : changes.patches()) {
            remove(table, patch.text(0))
                    .ifPresentOrElse(
                            before -> insert(table, patch, before), () -> missing.add(table.keyOfOutputRow(patch)));
        }
        for (Row row : changes.rows()) {
            promise.require(
                    remove(table, row.text(0)).isEmpty(),
                    () -> "the key %s of %s is inserted twice".formatted(row.text(0), table.name()));
            insert(table, row, Map.of());
        }
        return missing;
    }

    @Override
    public void reshape(long epoch, Scope next) {
        ScopeDefinition found = ScopeDefinition.parse(open().progress().definition());
        ScopeDefinition before = found.namedAsIn(next);
        for (TablePlan table : next.tables()) {
            found.formerNameOf(table, next)
                    .filter(any -> before.continues(table))
                    .ifPresent(former -> {
                        open().tables()
                                .put(
                                        table.name().name(),
                                        open().tables().getOrDefault(former.name(), new ArrayList<>()));
                        promise.renamedTables++;
                    });
        }
        ScopeDefinition definition = before.followedBy(next);
        for (TablePlan table : next.tables()) {
            if (before.continues(table) && !before.isAheadOf(table)) {
                TableRecord had = before.recordOf(table.name()).orElseThrow();
                open().rows(table)
                        .replaceAll(row -> ModelTable.alter(
                                row,
                                had.deliveredNames(),
                                table.history(),
                                table.output().columnNames()));
                promise.alteredTables += had.history().equals(table.history()) ? 0 : 1;
            }
        }
        open().tables().keySet().retainAll(definition.tableNames());
        finish(epoch, row -> ModelTarget.with(row, lineage, definition.text(), epoch, row.phase(), row.copiedRows()));
        commitsUntilMerged = scope != null && !scope.copying().isEmpty() && target.weather.strikes(2) ? 2 : 0;
        scope = next;
        stored = definition;
        writerEpoch = epoch;
    }

    @Override
    public void beginCopies(long epoch, Scope next, List<TablePlan> tables, Blueprint blueprint) {
        promise.require(open().progress().phase() != Phase.LIVE, () -> "a copy begins while the target is live");
        tables.forEach(table -> open().rows(table).clear());
        reshape(epoch, next);
    }

    @Override
    public Phase commit(long epoch, Advance advance) {
        Phase phase = advance.phase() == Phase.LIVE && commitsUntilMerged-- > 0 ? Phase.CATCHING_UP : advance.phase();
        int position = ModelPosition.parse(advance.position()).transactions();
        promise.require(advance.exact() || advance.phase() != Phase.LIVE, () -> "a live commit is not exact");
        promise.require(phase != Phase.LIVE || scope.isWhole(), () -> "a live commit lacks a table");
        for (TablePlan table : advance.exact() ? scope.tables() : List.<TablePlan>of()) {
            if (!scope.isCopying(table.id())) {
                promise.requireEqual(
                        WHAT, table.name().name(), ModelTable.filterOf(table), stored, position, open().rows(table));
            }
        }
        promise.liveCommits += phase == Phase.LIVE ? 1 : 0;
        finish(
                epoch,
                row -> new Progress(
                        lineage,
                        row.definition(),
                        epoch,
                        phase,
                        advance.position(),
                        advance.horizon(),
                        advance.sourceTime(),
                        row.copiedRows(),
                        0,
                        0,
                        0));
        return phase;
    }

    @Override
    public boolean holdsUnmerged() {
        return commitsUntilMerged > 0;
    }

    @Override
    public long lastRelease() {
        return target.committed().lastRelease();
    }

    @Override
    public void noteRelease(long number, List<RowKey> moved, long copied) {
        open().journal()
                .merge(
                        number,
                        List.copyOf(moved),
                        (some, more) ->
                                Stream.concat(some.stream(), more.stream()).toList());
        copiedInTransaction += copied;
    }

    @Override
    public void forgetReleases(long upTo) {
        Long highest = open().journal().floorKey(upTo);
        if (highest != null) {
            open().journal().headMap(highest).clear();
            open().journal().put(highest, null);
        }
    }

    @Override
    public void restructure(long epoch, Blueprint blueprint) {}

    @Override
    public void build(long epoch) {}

    @Override
    public void watchTables(long epoch) {
        target.reach();
    }

    @Override
    public long repairsMarked() {
        return 0;
    }

    @Override
    public void close() {}

    /** A table that has been altered ahead of the log cannot be written by its plan. */
    private PenstockException outdate(TablePlan table) {
        open = null;
        String definition = stored.outdating(table.name().toString(), "it was altered ahead of the log")
                .text();
        finish(
                writerEpoch,
                row -> ModelTarget.with(row, lineage, definition, row.epoch(), row.phase(), row.copiedRows()));
        return new PenstockException(ErrorCode.UNREACHABLE, "The table must be copied again.");
    }

    private ModelTarget.Contents open() {
        target.reach();
        open = open != null ? open : target.committed().copy();
        return open;
    }

    private Optional<Map<String, String>> remove(TablePlan table, String key) {
        Optional<Map<String, String>> found = open().rows(table).stream()
                .filter(row -> row.get(ModelTable.KEY).equals(key))
                .findFirst();
        found.ifPresent(open().rows(table)::remove);
        return found;
    }

    private void insert(TablePlan table, Row row, Map<String, String> before) {
        if (target.weather.refusesRows) {
            throw new PenstockException(ErrorCode.TARGET_REJECTED, Weather.INJECTED);
        }
        Map<String, String> values = ModelTable.toValues(row, table.output().columnNames(), before);
        promise.requireNoLeak(WHAT, table.name().name(), values);
        open().rows(table).add(values);
    }

    private Progress finish(long epoch, UnaryOperator<Progress> change) {
        Progress row = target.committed().progress();
        if (row.epoch() != epoch || !row.lineage().equals(lineage)) {
            throw new PenstockException(ErrorCode.FENCED, "A newer writer has taken over.");
        }
        ModelTarget.Contents after = new ModelTarget.Contents(
                change.apply(ModelTarget.with(
                        row, lineage, row.definition(), epoch, row.phase(), row.copiedRows() + copiedInTransaction)),
                open().tables(),
                open().journal());
        open = null;
        copiedInTransaction = 0;
        target.weather.mayStrike();
        if (epoch > 0 && target.weather.strikes(300)) {
            target.commitLater(() -> target.commit(after));
            throw Weather.unreachable();
        }
        target.commit(after);
        target.weather.mayStrike();
        return after.progress();
    }
}
