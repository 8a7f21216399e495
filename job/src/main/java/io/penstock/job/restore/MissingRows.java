package io.penstock.job.restore;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.Backup;
import io.penstock.backup.Damage;
import io.penstock.backup.RestorePoint;
import io.penstock.backup.chain.Chain;
import io.penstock.backup.chain.ChainStretch;
import io.penstock.backup.chain.RowsAtCommit;
import io.penstock.backup.manifest.Manifest;
import io.penstock.job.engines.Engines;
import io.penstock.job.guard.Provenance;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.scope.TableRecord;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.DatabaseAdmin;
import io.penstock.sinks.engine.OnDrop;
import io.penstock.sinks.engine.Refill;
import io.penstock.sinks.engine.Replacement;
import io.penstock.sinks.engine.TargetAudit;
import io.penstock.sinks.engine.TargetSettings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gives a database the rows of a restore point whose keys it lacks, and touches no other. Unlike a restore, it may be aimed at the backup's source. */
public final class MissingRows {
    private final RestoreRequest request;
    private final Backup backup;
    private final ChainStretch route;
    private final Manifest window;
    private final TargetSettings target;
    private final List<String> notes = new ArrayList<>();
    private final List<TablePlan> tables;

    /** Passes the chain through the guard, and refuses a database in which the backup's rows would be wrong ones. It changes nothing. */
    public MissingRows(RestoreRequest request, Backup backup, boolean forced) {
        Chain chain = Chain.of(backup);
        request.expectedHashes().forEach(chain::requireHolds);
        this.request = request;
        this.backup = backup;
        this.route = chain.to(request.goal());
        this.window = chain.manifestOf(point());
        this.target = new TargetSettings(
                request.target(), window.origin().pipeline(), request.unfitValues(), Replacement.NONE, OnDrop.STOP);
        request.names().requireSchemasOf(window);
        this.tables = withKeys(request.tablesOf(window, window), chain.newest().orElse(window));
        try (DatabaseAdmin admin = Engines.target(target).openAdmin()) {
            tables.forEach(table -> requirePresent(table, admin));
            requireRealValues();
            if (!forced) {
                requireWholeRows();
                requireNoPipeline(admin);
            }
        }
    }

    public RestorePoint point() {
        return requireNonNull(route.point());
    }

    public List<String> notes() {
        return notes;
    }

    /**
     * Returns how many rows each table got, or in a dry run would get. It is all or nothing.
     *
     * @param where in the database's own SQL; null for every missing row
     */
    public Map<TableName, Long> insert(@Nullable String where, boolean dryRun, Path spillDirectory) {
        try (Refill refill = Engines.target(target).openRefill(tables, where)) {
            RowsAtCommit.forEachAtPoint(
                    backup, route, tables, spillDirectory, (key, row) -> refill.offer(key.table(), row));
            return refill.finish(!dryRun);
        } catch (Damage damage) {
            throw damage.refusal(backup.location(), "Nothing was inserted.");
        }
    }

    /** Each table has today's name and columns, as the source does, unless it has been copied again since. */
    private List<TablePlan> withKeys(Scope chosen, Manifest newest) {
        Map<String, Long> newestCopies = newest.copies();
        List<TablePlan> keyed = new ArrayList<>();
        for (TablePlan table : chosen.tables()) {
            if (!table.output().key().isEmpty()) {
                keyed.add(newest.table(table.id())
                        .filter(today -> Objects.equals(newestCopies.get(today.label()), table.copy()))
                        .map(today -> today.plan().onTarget(table.onTarget()))
                        .orElse(table));
            } else if (request.tables().isEmpty()) {
                notes.add("Leave out %s, because it has no key by which to tell that a row is missing"
                        .formatted(table.name()));
            } else {
                throw new PenstockException(
                        ErrorCode.NO_USABLE_KEY,
                        "Cannot tell which rows of %s are missing: it has no key. Restore it into another database, and copy what you need from there."
                                .formatted(table.name()));
            }
        }
        return keyed;
    }

    private void requirePresent(TablePlan table, DatabaseAdmin admin) {
        if (!admin.has(table)) {
            throw new PenstockException(
                    ErrorCode.UNKNOWN_TABLE,
                    "Cannot find the table %s in %s, and --missing-only creates none. Choose the others with --tables, or restore this one without --missing-only."
                            .formatted(table.targetName(), request.target()));
        }
    }

    private void requireRealValues() {
        recordsOfTables().forEach((table, record) -> {
            if (record.masks() != null
                    && !record.masks().digest().isEmpty()
                    && Provenance.of(window).pointsTo(request.target())) {
                throw new PenstockException(
                        ErrorCode.TARGET_IS_SOURCE,
                        "Cannot put rows of %s into %s: that is the source of this backup, or a replica or a clone of it, and the backup has masked values in place of the real ones. Choose other tables with --tables."
                                .formatted(table.name(), request.target()));
            }
        });
    }

    private void requireWholeRows() {
        try (TargetAudit audit = Engines.target(target).openAudit()) {
            recordsOfTables().forEach((table, record) -> {
                List<String> lacking = record.fields().stream()
                        .filter(field -> !field.delivered())
                        .map(TableRecord.Field::name)
                        .toList();
                List<String> unfilled = lacking.isEmpty()
                        ? List.of()
                        : audit.plain().columns(audit.nameOf(table.name(), table)).stream()
                                .filter(column -> column.generation() == null && lacking.contains(column.name()))
                                .map(Column::name)
                                .toList();
                if (!unfilled.isEmpty()) {
                    throw new PenstockException(
                            ErrorCode.NEEDS_CONSENT,
                            "Cannot put whole rows into %s: the pipeline left %s out of the backup. Run `penstock ... --force` to insert them with the default, or NULL, there."
                                    .formatted(table.name(), String.join(", ", unfilled)));
                }
            });
        }
    }

    /** A pipeline's target would then have rows that its source lacks. One that has been cut over is the application's. */
    private void requireNoPipeline(DatabaseAdmin admin) {
        new Findings().find(admin::pipelines).orElse(Map.of()).forEach((name, progress) -> {
            Set<TableName> kept = ScopeDefinition.parse(progress.definition()).targetNames();
            if (!name.startsWith(TargetSettings.OF_COPY)
                    && tables.stream()
                            .anyMatch(table -> kept.contains(table.targetName().qualified(TableName.PUBLIC)))
                    && !isCutOver(name)) {
                throw new PenstockException(
                        ErrorCode.NEEDS_CONSENT,
                        "Cannot insert rows into %s: the pipeline %s keeps those tables equal to its source. Put the rows back at that source, and the pipeline brings them here. If it is no longer in use, run `penstock ... --force`."
                                .formatted(request.target(), name));
            }
        });
    }

    private boolean isCutOver(String pipeline) {
        try (DatabaseAdmin admin = Engines.target(TargetSettings.toLookAt(request.target(), pipeline))
                .openAdmin()) {
            return admin.cutoverNote().isPresent();
        }
    }

    /** Returns the tables' records as the restore point has them. */
    private Map<TablePlan, TableRecord> recordsOfTables() {
        ScopeDefinition definition = ScopeDefinition.parse(window.definition());
        Map<TablePlan, TableRecord> records = new LinkedHashMap<>();
        tables.forEach(table -> window.table(table.id())
                .flatMap(stored -> definition.recordOf(stored.label()))
                .ifPresent(record -> records.put(table, record)));
        return records;
    }
}
