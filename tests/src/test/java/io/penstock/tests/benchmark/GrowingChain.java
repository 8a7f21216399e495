package io.penstock.tests.benchmark;

import io.penstock.backup.Backup;
import io.penstock.backup.Link;
import io.penstock.backup.chain.Chain;
import io.penstock.backup.chain.Guard;
import io.penstock.backup.manifest.FileEntry;
import io.penstock.backup.manifest.Manifest;
import io.penstock.backup.manifest.SchemaRecord;
import io.penstock.backup.manifest.StoredTable;
import io.penstock.backup.parquet.Operation;
import io.penstock.backup.store.StoreLocation;
import io.penstock.backup.write.WindowStarts;
import io.penstock.backup.write.WindowWriter;
import io.penstock.job.engines.Engines;
import io.penstock.model.row.Row;
import io.penstock.model.table.TablePlan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Adds windows of one update each to a backup of one Postgres table, by the calls that a pipeline makes. */
final class GrowingChain implements AutoCloseable {
    /** The time is that of the whole window: its changes file, its commits file and its manifest. */
    record Written(Duration time, long manifestBytes) {}

    private final Path directory;
    private final Backup backup;
    private final TablePlan table;
    private final Row row;
    private Link tip;

    GrowingChain(Path directory) {
        this.directory = directory;
        backup = Engines.backup(StoreLocation.parse(directory.toString(), directory), null, null)
                .open();
        tip = backup.tip().orElseThrow();
        Manifest first = backup.window(0).manifest();
        StoredTable stored = first.tables().get(0);
        table = stored.plan();
        List<Row> rows = new ArrayList<>();
        backup.rowsOf(
                        first.filesOf(FileEntry.Kind.ROWS).get(0),
                        first.origin().lineage(),
                        stored.columns().stream()
                                .map(StoredTable.StoredColumn::name)
                                .toList())
                .forEachRemaining(rows::add);
        row = rows.get(0);
    }

    void growTo(long window) throws IOException {
        while (tip.window() < window) {
            addWindow();
        }
    }

    Written addWindow() throws IOException {
        Manifest parent = tip.manifest();
        long millis = parent.times().lastCommit() + 1;
        String position = nextPosition(millis);
        Manifest.End end = new Manifest.End(
                position, parent.end().horizon(), true, parent.end().notes());

        long startNanos = System.nanoTime();
        try (WindowWriter window =
                new WindowWriter(backup, WindowStarts.after(tip, parent.definition(), parent.tables()))) {
            window.addChange(table, Operation.UPDATE, row);
            window.countLogEvents(1);
            window.addSchemaRecord(new SchemaRecord(table.name().toString(), SchemaRecord.Cause.FIRST_TOUCH, position));
            window.addCommit(position, millis, 1, true, false);
            tip = window.publish(end, millis, millis).orElseThrow();
        }
        Duration time = Duration.ofNanos(System.nanoTime() - startNanos);
        return new Written(time, Files.size(directory.resolve(tip.key())));
    }

    /** Throws unless {@code backup verify} would accept the chain. */
    void verify() {
        Chain.of(backup).verify(Guard.Depth.EVERY_VALUE, link -> {});
    }

    @Override
    public void close() {
        backup.close();
    }

    /** Keeps the system and the timeline. The LSNs lie past any that a new server reaches, and are of one length. */
    private String nextPosition(long millis) {
        List<String> server =
                List.of(tip.manifest().end().position().split(":")).subList(0, 3);
        String lsn = "1/%X".formatted(0x1000_0000 + tip.window() * 256);
        return String.join(":", server) + ":" + lsn + ":" + lsn + "@" + millis;
    }
}
