package io.penstock.cli.backup;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.Backup;
import io.penstock.backup.BackupAccess;
import io.penstock.backup.RestorePoint;
import io.penstock.backup.chain.Chain;
import io.penstock.backup.chain.ChainStretch;
import io.penstock.backup.manifest.Manifest;
import io.penstock.backup.write.Export;
import io.penstock.cli.common.Arguments;
import io.penstock.cli.common.BackupArguments;
import io.penstock.cli.common.JsonReport;
import io.penstock.cli.common.TemporaryFolder;
import io.penstock.job.restore.TableChoice;
import io.penstock.model.access.FileRights;
import io.penstock.model.error.Counts;
import io.penstock.model.scope.Scope;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "export",
        description = "Writes each table as it was at a restore point, as plain Parquet files in a folder of its own.")
final class BackupExportCommand implements Callable<Integer> {
    @Spec
    private @Nullable CommandSpec spec;

    @Mixin
    private final BackupArguments backup = new BackupArguments();

    @Option(
            names = "--to",
            paramLabel = "DIR",
            required = true,
            description = "A directory that is empty, or does not exist yet.")
    private @Nullable String to;

    @Mixin
    private final PointArguments point = new PointArguments();

    @Option(
            names = {"--tables", "--table"},
            paramLabel = "NAME",
            split = ",",
            description = "Export only these.")
    private List<String> tables = new ArrayList<>();

    @Option(names = "--json", description = "Print the report as JSON.")
    private boolean json;

    /** The report that is printed. Its time is that of the restore point's commit. */
    public record Report(String directory, long window, String time, List<Export.Table> tables) {}

    @Override
    public Integer call() throws IOException {
        PrintWriter out = requireNonNull(spec).commandLine().getOut();
        Report report = export(directory());
        if (json) {
            JsonReport.print(report, requireNonNull(spec));
            return 0;
        }
        for (Export.Table table : report.tables()) {
            out.printf("  %s: %s%n", Path.of(report.directory(), table.folder()), Counts.of(table.rows(), "row"));
            table.asText()
                    .forEach(column -> out.printf(
                            "    %s is text, because its type in Parquet lacks one of its values, such as infinity, a zero date or a very long number.%n",
                            column));
        }
        out.printf(
                "Exported %s, as of window %d at %s.%n",
                Counts.of(report.tables().size(), "table"), report.window(), report.time());
        return 0;
    }

    private Path directory() {
        if (requireNonNull(to).isBlank() || to.matches("\\w\\w+://.*")) {
            throw Arguments.wrong("Cannot use --to %s. Give a directory on this machine, and copy its files from there."
                    .formatted(to));
        }
        Path directory = Path.of(to);
        String[] entries = directory.toFile().list();
        if (Files.exists(directory) && (entries == null || entries.length > 0)) {
            throw Arguments.wrong(
                    "Cannot export to %s: it is not an empty directory, and readers would mix its files with the new ones. Choose another, or empty it."
                            .formatted(directory));
        }
        return directory;
    }

    private Report export(Path directory) throws IOException {
        try (TemporaryFolder scratch = new TemporaryFolder("penstock-export-")) {
            BackupAccess access =
                    backup.access(null).downloadingTo(scratch.path().resolve("downloads"));
            PointArguments.Point wanted = point.in(access);
            try (Backup opened = access.open()) {
                Chain chain = Chain.of(opened);
                wanted.hashes().forEach(chain::requireHolds);
                ChainStretch route = chain.to(wanted.goal());
                RestorePoint reached = requireNonNull(route.point());
                Manifest window = chain.manifestOf(reached);
                return new Report(
                        directory.toString(),
                        reached.window(),
                        Instant.ofEpochMilli(reached.millis()).toString(),
                        write(opened, route, TableChoice.of(window, window, tables), directory, scratch.path()));
            }
        }
    }

    /** No table's folder appears before all of them are whole. */
    private static List<Export.Table> write(
            Backup backup, ChainStretch route, Scope scope, Path directory, Path scratch) {
        try {
            FileRights.createPrivateDirectories(directory);
            try (TemporaryFolder unfinished = new TemporaryFolder(directory, ".unfinished-")) {
                List<Export.Table> written = Export.write(backup, route, scope.tables(), unfinished.path(), scratch);
                for (Export.Table table : written) {
                    Files.move(unfinished.path().resolve(table.folder()), directory.resolve(table.folder()));
                }
                return written;
            }
        } catch (IOException | UncheckedIOException e) {
            throw Arguments.wrong(
                    "Cannot write to %s (%s). Check its rights and its free space, or choose another directory."
                            .formatted(directory, e instanceof UncheckedIOException wrapped ? wrapped.getCause() : e));
        }
    }
}
