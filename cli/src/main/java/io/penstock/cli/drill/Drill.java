package io.penstock.cli.drill;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.Backup;
import io.penstock.backup.BackupAccess;
import io.penstock.backup.Damage;
import io.penstock.backup.Label;
import io.penstock.backup.chain.Chain;
import io.penstock.backup.chain.ChainStretch;
import io.penstock.backup.chain.Goal;
import io.penstock.backup.chain.RowsAtCommit;
import io.penstock.cli.verify.RowSpelling;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.job.restore.RestoreNames;
import io.penstock.job.run.cluster.Savepoints;
import io.penstock.model.access.Endpoint;
import io.penstock.model.error.Counts;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.FileUtils;
import org.jspecify.annotations.Nullable;

/** Runs the same drill, once or many times. */
public final class Drill {
    private final PipelineScope block;
    private final BackupAccess access;
    private final Scratch scratch;
    private final int keep;

    /**
     * The outcome of a run.
     *
     * @param restoreMillis from the check of the chain to the last commit; null if the restore was refused
     * @param problem null if it passed
     */
    public record Report(
            boolean ok,
            String startedAt,
            String savepoint,
            long window,
            @Nullable Long restoreMillis,
            List<Comparison.Result> comparisons,
            @Nullable String problem) {}

    /** Keeps only the given number of its savepoints. */
    public Drill(PipelineScope block, Endpoint scratch, RestoreNames names, int keep) {
        this.block = block;
        this.access = block.backupSettings().orElseThrow().access();
        this.scratch = new Scratch(block, scratch, names);
        this.keep = keep;
    }

    /** Reports damage and differences as outcomes, and throws whatever keeps the drill from finding out. */
    public Report run(Savepoints savepoints) throws IOException, InterruptedException {
        Instant start = Instant.now().truncatedTo(ChronoUnit.MILLIS);
        Savepoints.Taken taken = savepoints.take();
        Path folder = Files.createTempDirectory("penstock-drill-");
        try (Backup backup = access.open()) {
            DrillLog log = new DrillLog(backup, savepoints);
            log.add(start, taken.path());
            try {
                return check(backup, savepoints, start, taken.path(), folder);
            } finally {
                log.keepLast(keep);
            }
        } finally {
            FileUtils.deleteDirectoryQuietly(folder.toFile());
        }
    }

    private Report check(Backup backup, Savepoints savepoints, Instant start, String savepoint, Path folder)
            throws InterruptedException {
        Label label = Label.require(backup, savepoint);
        String shown = savepoint.replaceFirst("^file:", "");
        try {
            long startNanos = System.nanoTime();
            Scope restored = scratch.restore(access, label, folder);
            long restoreMillis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos);
            ChainStretch route = Chain.of(backup).to(Goal.window(label.window()));
            List<Comparison.Result> results = List.of(
                    withBackup(backup, route, restored, folder),
                    new SourceComparison(block, backup, savepoints, route, folder).run());
            long differences =
                    results.stream().mapToLong(Comparison.Result::differences).sum();
            return new Report(
                    differences == 0,
                    start.toString(),
                    shown,
                    label.window(),
                    restoreMillis,
                    results,
                    differences == 0
                            ? null
                            : "The drill failed: it found %s. Do not rely on this backup until that is explained."
                                    .formatted(Counts.of(differences, "difference")));
        } catch (Damage damage) {
            return new Report(
                    false,
                    start.toString(),
                    shown,
                    label.window(),
                    null,
                    List.of(),
                    damage.refusal(backup.location(), "It was damaged during the drill.")
                            .sentence());
        } catch (PenstockException e) {
            if (!Set.of(ErrorCode.BACKUP_DAMAGED, ErrorCode.TARGET_DIVERGED).contains(e.code())) {
                throw e;
            }
            return new Report(false, start.toString(), shown, label.window(), null, List.of(), e.sentence());
        }
    }

    private Comparison.Result withBackup(Backup backup, ChainStretch route, Scope restored, Path folder) {
        try (Comparison comparison = new Comparison(restored, folder)) {
            Map<Long, RowSpelling> spellings = scratch.spellings(restored);
            RowsAtCommit.forEach(
                    backup,
                    route,
                    folder,
                    (key, row) -> comparison.expect(
                            restored.table(key.table()),
                            requireNonNull(spellings.get(key.table())).ofSource(row)));
            scratch.forEachRow(
                    restored,
                    (table, row) -> comparison.find(
                            table, requireNonNull(spellings.get(table.id())).ofTarget(row)));
            return comparison.finish("The restore against the backup's files", "restore");
        }
    }
}
