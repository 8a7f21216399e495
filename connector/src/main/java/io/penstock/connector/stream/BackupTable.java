package io.penstock.connector.stream;

import io.penstock.api.ScopedChange;
import io.penstock.backup.Backup;
import io.penstock.backup.BackupAccess;
import io.penstock.backup.Damage;
import io.penstock.backup.Link;
import io.penstock.backup.chain.Chain;
import io.penstock.backup.chain.ChainStretch;
import io.penstock.backup.chain.CopyAncestry;
import io.penstock.backup.chain.Goal;
import io.penstock.backup.chain.RowsAtCommit;
import io.penstock.backup.manifest.Manifest;
import io.penstock.backup.manifest.StoredTable;
import io.penstock.functions.Naming;
import io.penstock.job.restore.TableChoice;
import io.penstock.job.stream.ChangeLayout;
import io.penstock.job.stream.TableChange;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.error.Shell;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.backup.BackupEngine;
import io.penstock.sources.plan.Seed;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;

/**
 * One table of a backup.
 *
 * @param plan as the newest window has it
 */
public record BackupTable(BackupAccess access, TablePlan plan) {
    /** Reads one manifest. The guard sees the chain only when rows are wanted. */
    public static BackupTable find(BackupAccess access, String table) {
        try (Backup backup = access.open()) {
            Chain chain = Chain.of(backup);
            Manifest newest =
                    chain.newest().orElseGet(() -> chain.toTip().last().manifest());
            return new BackupTable(
                    access,
                    TableChoice.of(newest, newest, List.of(table)).tables().get(0));
        }
    }

    /** Returns the rows at a restore point, as copied rows. One subtask works them out. */
    public DataStream<ScopedChange> readAt(
            Goal goal, StreamExecutionEnvironment environment, TablePlan projected, Naming naming) {
        return naming.identify(
                environment
                        .fromSequence(0, 0)
                        .name("Backup " + plan.name())
                        .setParallelism(1)
                        .flatMap(
                                new RowsAtPoint(access, goal.window(), goal.millis(), asStored(projected)),
                                Changelogs.CHANGES)
                        .name("Rows")
                        .setParallelism(1),
                "rows");
    }

    public DataStream<ScopedChange> follow(StreamExecutionEnvironment environment, TablePlan projected, Naming naming) {
        try (Backup backup = access.open()) {
            ChainStretch route = Chain.of(backup).toTip();
            Manifest tip = route.last().manifest();
            TablePlan table = asStored(projected)
                    .fromCopy(tip.copies().getOrDefault(plan.name().toString(), plan.copy()));
            if (table.copyOnly() && !BackupEngine.isSeededBy(route.base()).test(table)) {
                throw new PenstockException(
                        ErrorCode.UNSUPPORTED_TABLE,
                        "Cannot follow %s: it has no key, and was copied after the backup's last full copy. Once that copy has ended, run `penstock backup compact %s`."
                                .formatted(
                                        plan.name(),
                                        Shell.word(backup.location().url())));
            }
            Scope scope = new Scope(tip.origin().pipeline(), List.of(table));
            Seed seed = BackupEngine.seed(
                    route.base(), new Scope(scope.name(), List.of(asInBase(backup, route.base(), table))));
            return Changelogs.ofBackup(environment, access, scope, seed, naming);
        }
    }

    /** Returns the plan of the base's copy of the table, if its own builds on that. */
    private static TablePlan asInBase(Backup backup, Link base, TablePlan table) {
        String label = base.manifest().table(table.id()).map(StoredTable::label).orElse("");
        try {
            return CopyAncestry.firstNeeded(backup, base, table.id(), table.copy()) == base.window()
                    ? table.fromCopy(base.manifest().copies().getOrDefault(label, table.copy()))
                    : table;
        } catch (Damage damage) {
            throw damage.refusal(backup.location(), "It was whole a moment ago.");
        }
    }

    /** Of a backup only the delivered columns are decoded, so they are all that its source has. */
    private static TablePlan asStored(TablePlan projected) {
        return projected.withColumns(projected.output().columns(), Map.of());
    }

    private static final class RowsAtPoint extends RichFlatMapFunction<Long, ScopedChange> {
        private static final long serialVersionUID = 1L;

        private final BackupAccess access;
        private final long window;
        private final long millis;
        private final TablePlan table;

        RowsAtPoint(BackupAccess access, long window, long millis, TablePlan table) {
            this.access = access;
            this.window = window;
            this.millis = millis;
            this.table = table;
        }

        @Override
        public void flatMap(Long start, Collector<ScopedChange> out) {
            ChangeLayout layout = ChangeLayout.of(table.output());
            try (Backup backup = access.open()) {
                RowsAtCommit.forEachAtPoint(
                        backup,
                        Chain.of(backup).to(new Goal(window, millis)),
                        List.of(table),
                        Path.of(System.getProperty("java.io.tmpdir")),
                        (key, row) -> out.collect(new TableChange(layout, ScopedChange.Kind.COPY, row, null)));
            } catch (PenstockException e) {
                throw e.code().retryable() ? e : new SuppressRestartsException(e);
            }
        }
    }
}
