package io.penstock.job.cli;

import io.penstock.backup.Link;
import io.penstock.job.Engines;
import io.penstock.job.embedded.StateDirectory;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.tables.TableSelection;
import io.penstock.model.Phase;
import io.penstock.model.table.ScopeDefinition;
import io.penstock.model.table.TableName;
import io.penstock.sinks.backup.BackupAdmin;
import io.penstock.sinks.backup.BackupSettings;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.ProgressReader;
import io.penstock.sources.engine.SourceAdmin;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "status",
        description =
                "Prints the phase, the lag, the counts of moves, the last error and how much log the source keeps.")
final class StatusCommand extends PipelineCommand {
    private static final String NOT_STARTED = "not-started";

    @Option(names = "--json", description = "Print the report as JSON.")
    private boolean json;

    @Option(
            names = "--max-lag",
            paramLabel = "TIME",
            description = "Exit 1 unless the target was current within this time, such as 5min.")
    private @Nullable String maxLag;

    /**
     * What is printed.
     *
     * @param reading whether a job is connected to the source's log; null if the source cannot tell
     * @param newTables those that a pattern has come to match since the copy, and that are not synced
     */
    public record Report(
            String name,
            String phase,
            @Nullable Boolean reading,
            @Nullable Long lagMillis,
            @Nullable String position,
            long copiedRows,
            long movedIn,
            long movedOut,
            long updated,
            @Nullable Long retainedLogBytes,
            @Nullable Long logHeadroomBytes,
            @Nullable String waitingOn,
            @Nullable String lastError,
            @Nullable NewestWindow backup,
            List<String> newTables) {}

    /**
     * Of the backup. What has come since is in the open window, which cannot be restored yet.
     *
     * @param hash of its manifest, to keep elsewhere for {@code --expect-hash}
     */
    public record NewestWindow(long window, String lastCommit, boolean live, String hash) {
        static NewestWindow of(Link tip) {
            return new NewestWindow(
                    tip.window(),
                    Instant.ofEpochMilli(tip.manifest().times().lastCommit()).toString(),
                    tip.manifest().end().live(),
                    tip.hash());
        }
    }

    @Override
    int execute(Pipeline pipeline, StateDirectory state, PrintWriter out) throws IOException {
        Duration limit = maxLag == null ? null : Arguments.duration("--max-lag", maxLag);
        Optional<Progress> progress;
        try (ProgressReader sink = Engines.openProgress(pipeline)) {
            progress = sink.progress();
        }
        SourceAdmin.Status source;
        List<TableName> newTables;
        try (SourceAdmin admin = Engines.source(pipeline).openAdmin()) {
            source = admin.status();
            newTables = progress.map(stored ->
                            TableSelection.newTablesOf(pipeline, admin, ScopeDefinition.parse(stored.definition())))
                    .orElse(List.of());
        }
        Long lagMillis = progress.map(Progress::sourceTime)
                .map(time -> Math.max(0, Duration.between(time, source.clock()).toMillis()))
                .orElse(null);
        Report report = new Report(
                pipeline.name(),
                progress.map(stored -> stored.phase().label()).orElse(NOT_STARTED),
                source.reading(),
                lagMillis,
                progress.map(Progress::position).orElse(null),
                progress.map(Progress::copiedRows).orElse(0L),
                progress.map(Progress::movedIn).orElse(0L),
                progress.map(Progress::movedOut).orElse(0L),
                progress.map(Progress::updated).orElse(0L),
                source.retainedBytes(),
                source.headroomBytes(),
                progress.isPresent() ? source.obstacle() : null,
                state.lastError().orElse(null),
                Engines.backup(pipeline).flatMap(StatusCommand::newestWindow).orElse(null),
                newTables.stream().map(TableName::toString).toList());
        if (json) {
            printJson(report, out);
        } else {
            print(report, progress, out);
        }
        boolean healthy = limit == null || (lagMillis != null && lagMillis <= limit.toMillis());
        if (!healthy && !json) {
            out.println("The target is not known to have been current within " + maxLag + ".");
        }
        return healthy ? 0 : 1;
    }

    static String counts(Progress progress) {
        return String.format(
                Locale.ROOT,
                "%,d copied, %,d in, %,d out, %,d updated",
                progress.copiedRows(),
                progress.movedIn(),
                progress.movedOut(),
                progress.updated());
    }

    private static Optional<NewestWindow> newestWindow(BackupSettings settings) {
        try (BackupAdmin backup = new BackupAdmin(settings)) {
            return backup.tip().map(NewestWindow::of);
        }
    }

    private static void print(Report report, Optional<Progress> progress, PrintWriter out) {
        boolean shouldRead = progress.isPresent() && progress.get().phase() != Phase.COPYING;
        line("Pipeline", report.name(), out);
        line(
                "Phase",
                report.phase()
                        + (shouldRead && Boolean.FALSE.equals(report.reading())
                                ? ", but no job is reading the log"
                                : ""),
                out);
        line(
                "Lag",
                report.lagMillis() == null ? null : String.format(Locale.ROOT, "%.1f s", report.lagMillis() / 1000.0),
                out);
        line("Position", report.position(), out);
        line("Rows", progress.map(StatusCommand::counts).orElse(null), out);
        NewestWindow window = report.backup();
        line(
                "Backup",
                window == null ? null : "window %d, up to %s".formatted(window.window(), window.lastCommit()),
                out);
        line("Log kept", size(report.retainedLogBytes()), out);
        line("Log headroom", size(report.logHeadroomBytes()), out);
        line("Waiting on", report.waitingOn(), out);
        line("Last error", report.lastError(), out);
        line("New tables", report.newTables().isEmpty() ? null : TableSelection.describeNew(report.newTables()), out);
    }

    private static void line(String label, @Nullable String value, PrintWriter out) {
        if (value != null) {
            out.printf("%-14s%s%n", label + ":", value);
        }
    }

    private static @Nullable String size(@Nullable Long bytes) {
        return bytes == null ? null : String.format(Locale.ROOT, "%,.1f MB", Math.max(0, bytes) / 1e6);
    }
}
