package io.penstock.cli.demo;

import io.penstock.backup.Backup;
import io.penstock.backup.BackupAccess;
import io.penstock.backup.chain.Chain;
import io.penstock.backup.chain.Goal;
import io.penstock.backup.chain.Guard;
import io.penstock.backup.manifest.FileEntry;
import io.penstock.backup.manifest.Manifest;
import io.penstock.job.guard.Consent;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.job.restore.RestoreNames;
import io.penstock.job.restore.RestorePlan;
import io.penstock.job.restore.RestoreRequest;
import io.penstock.job.run.RunListener;
import io.penstock.job.run.embedded.Restorer;
import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.model.access.Endpoint;
import io.penstock.model.error.Counts;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.structure.Blueprint;
import io.penstock.sinks.engine.OnDrop;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The second half of the demo: the backup that the job has written is restored, then damaged, and refused. */
final class BackupDemo {
    private final PrintWriter out;
    private final PipelineScope block;
    private final Path folder;
    private final BackupAccess access;
    private final List<Manifest> windows = new ArrayList<>();

    BackupDemo(PrintWriter out, PipelineScope block, Path folder) {
        this.out = out;
        this.block = block;
        this.folder = folder;
        this.access = block.backupSettings().orElseThrow().access();
        try (Backup backup = access.open()) {
            Chain.of(backup).verify(Guard.Depth.EVERY_VALUE, link -> windows.add(link.manifest()));
        }
    }

    void restore(String database) throws InterruptedException {
        out.printf("%nThe same job has written a backup, in Parquet:%n");
        windows.forEach(window -> out.printf(
                "    window %d: %s written or deleted%n",
                window.window(),
                Counts.of(window.totals().rows() + window.totals().changes(), "row")));
        out.printf("%nRestoring it into an empty database:%n");
        new Restorer(
                        plan(database, Consent.NONE),
                        new StateDirectory(folder.resolve("restore")),
                        1,
                        new RunListener() {})
                .run();
    }

    boolean isDamageRefused(String database) {
        FileEntry victim = windows.stream()
                .flatMap(window -> window.filesOf(FileEntry.Kind.CHANGES).stream())
                .reduce((earlier, later) -> later)
                .orElseThrow();
        out.printf(
                "%nNow a file of the last change is lost, and a restore would keep rows that left. It is refused:%n");
        try (Backup backup = access.open()) {
            backup.store().delete(victim.path());
            plan(database, Consent.REPLACE);
            out.println("    It was NOT refused.");
            return false;
        } catch (PenstockException e) {
            out.println("    " + e.sentence());
            return e.code() == ErrorCode.BACKUP_DAMAGED;
        }
    }

    private RestorePlan plan(String database, Consent consent) {
        Endpoint server = block.source();
        Endpoint target = new Endpoint(
                "target",
                server.engine(),
                server.host(),
                server.port(),
                database,
                server.user(),
                server.password(),
                Map.of());
        return RestorePlan.of(new RestoreRequest(
                access,
                target,
                Map.of(),
                Goal.NEWEST,
                List.of(),
                consent,
                false,
                List.of(),
                OnDrop.STOP,
                RestoreNames.AS_IN_BACKUP,
                Blueprint.Level.KEYS));
    }
}
