package io.penstock.sinks.backup;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.Backup;
import io.penstock.backup.DataFiles;
import io.penstock.backup.Link;
import io.penstock.backup.manifest.FileEntry;
import io.penstock.backup.manifest.Manifest;
import io.penstock.backup.manifest.SchemaRecord;
import io.penstock.backup.manifest.StoredFeatures;
import io.penstock.backup.manifest.StoredTable;
import io.penstock.backup.parquet.Operation;
import io.penstock.backup.write.Retention;
import io.penstock.backup.write.WindowStarts;
import io.penstock.backup.write.WindowWriter;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.row.Row;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.backup.admin.BackupSettings;
import io.penstock.sinks.backup.window.KeptStructure;
import io.penstock.sinks.engine.Refresh;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A first copy is a chain's first window. A later one is one more window, in which every table is emptied and filled, so the earlier copies stay restore points. */
public final class BackupRefresh implements Refresh {
    private final BackupSettings settings;
    private final Scope scope;
    private final List<StoredFeatures> structure;
    private final Backup backup;
    private final String lineage;
    private final List<FileEntry> files = Collections.synchronizedList(new ArrayList<>());
    private final @Nullable WindowWriter later;

    /** @param tip null unless the backup has a chain */
    public BackupRefresh(BackupSettings settings, Scope scope, Blueprint blueprint, @Nullable Link tip) {
        this.settings = settings;
        this.scope = scope;
        this.structure = KeptStructure.of(requireNonNull(settings.features()), scope, blueprint, true, List.of());
        this.backup = settings.access().open();
        this.lineage = tip == null
                ? UUID.randomUUID().toString()
                : tip.manifest().origin().lineage();
        backup.store().requireCreateOnlyWrites();
        this.later = tip == null
                ? null
                : new WindowWriter(
                        backup,
                        WindowStarts.after(
                                tip,
                                ScopeDefinition.of(scope).text(),
                                scope.tables().stream().map(StoredTable::of).toList()));
        if (later != null) {
            scope.tables().forEach(later::addTruncate);
        }
    }

    @Override
    public Loader openLoader() {
        DataFiles own = DataFiles.forCopy(backup, lineage, files::add);
        return new Loader() {
            @Override
            public void load(TablePlan table, List<Row> rows) {
                if (later == null) {
                    rows.forEach(row -> own.addRow(table, row));
                    return;
                }
                synchronized (later) {
                    rows.forEach(row -> later.addChange(table, Operation.INSERT, row));
                }
            }

            @Override
            public void finish() {
                own.finish();
            }

            @Override
            public void close() {
                own.close();
            }
        };
    }

    @Override
    public void publish(String position, Instant time, long rows) {
        Manifest.End end = new Manifest.End(position, position, true, "");
        try (WindowWriter window = later != null
                ? later
                : new WindowWriter(backup, WindowStarts.first(settings.origin(lineage), end, scope, files))) {
            for (TablePlan table : later == null ? List.<TablePlan>of() : scope.tables()) {
                window.addSchemaRecord(new SchemaRecord(table.name().toString(), SchemaRecord.Cause.DDL, position));
            }
            window.describe(structure);
            window.addCommit(position, time.toEpochMilli(), 0, true, false);
            if (window.publish(end, time.toEpochMilli(), time.toEpochMilli()).isEmpty()) {
                throw new PenstockException(
                        ErrorCode.ALREADY_RUNNING,
                        "Cannot add to the backup in %s: another copy or job has just done so. Run one at a time."
                                .formatted(backup.location()));
            }
        }
        Duration keep = settings.keep();
        if (keep != null) {
            Retention.apply(backup, keep, System.currentTimeMillis(), Path.of(System.getProperty("java.io.tmpdir")));
        }
    }

    @Override
    public void close() {
        if (later != null) {
            later.close();
        }
        backup.close();
    }
}
