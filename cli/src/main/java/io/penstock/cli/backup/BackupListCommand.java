package io.penstock.cli.backup;

import static java.util.stream.Collectors.joining;

import io.penstock.backup.Backup;
import io.penstock.backup.Label;
import io.penstock.backup.Link;
import io.penstock.backup.chain.Chain;
import io.penstock.backup.manifest.FileEntry;
import io.penstock.backup.manifest.Manifest;
import io.penstock.backup.manifest.SchemaRecord;
import io.penstock.backup.manifest.StoredLinks;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Capabilities;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

@Command(
        name = "list",
        description = "Prints the tables, and each window with its times and totals. Reads only the manifests.")
final class BackupListCommand extends ChainCommand {
    private static final String ROW = "%6s  %-11s  %-24s  %-4s  %11s  %9s  %12s  %10s  %9s%s";

    /** The report that is printed. The damage is a sentence, and the windows are those before the damage. */
    public record Report(
            @Nullable String pipeline,
            @Nullable String lineage,
            @Nullable String engine,
            @Nullable Capabilities capabilities,
            List<Table> tables,
            List<Window> windows,
            @Nullable String damage) {}

    /** The links are null if the filter alone chose its rows. */
    public record Table(
            String name, @Nullable String where, @Nullable StoredLinks links) {
        private String describe() {
            List<String> phrases = Stream.concat(
                            Stream.ofNullable(where).map(filter -> "where " + filter),
                            Stream.ofNullable(links).flatMap(ways -> ways.describe().stream()))
                    .toList();
            return (name + (phrases.isEmpty() ? "" : " " + String.join("; ", phrases))).replaceAll("\\s*\\R\\s*", " ");
        }
    }

    /**
     * A window or a compaction.
     *
     * @param live whether its end is a restore point
     * @param altered the tables whose columns changed with it
     */
    public record Window(
            long window,
            String kind,
            String firstCommit,
            String lastCommit,
            boolean live,
            long rows,
            long changes,
            long transactions,
            long logEvents,
            int files,
            long bytes,
            List<String> altered,
            String start,
            String end,
            String hash,
            @Nullable String signedBy,
            List<String> savepoints) {
        static Window of(Link link, List<Label> labels) {
            Manifest manifest = link.manifest();
            Manifest.Totals totals = manifest.totals();
            return new Window(
                    manifest.window(),
                    manifest.kind().name().toLowerCase(Locale.ROOT),
                    Instant.ofEpochMilli(manifest.times().firstCommit()).toString(),
                    Instant.ofEpochMilli(manifest.times().lastCommit()).toString(),
                    manifest.end().live(),
                    totals.rows(),
                    totals.changes(),
                    totals.transactions(),
                    totals.logEvents(),
                    manifest.files().size(),
                    manifest.files().stream().mapToLong(FileEntry::bytes).sum(),
                    manifest.schemas().stream()
                            .filter(schema -> schema.cause() == SchemaRecord.Cause.DDL)
                            .map(SchemaRecord::table)
                            .toList(),
                    manifest.start(),
                    manifest.end().position(),
                    link.hash(),
                    manifest.signedBy(),
                    labels.stream()
                            .filter(label ->
                                    label.restorePoint() && label.hash().equals(link.hashForChild()))
                            .map(Label::savepoint)
                            .toList());
        }
    }

    @Override
    Outcome execute(Backup backup) {
        List<Window> windows = new ArrayList<>();
        AtomicReference<@Nullable Manifest> newest = new AtomicReference<>();
        PenstockException damage = damageFoundBy(() -> {
            List<Label> labels = Label.all(backup);
            Chain.of(backup).list(link -> {
                windows.add(Window.of(link, labels));
                newest.set(link.manifest());
            });
        });
        Optional<Manifest> last = Optional.ofNullable(newest.get());
        Optional<Manifest.Origin> origin = last.map(Manifest::origin);
        Report report = new Report(
                origin.map(Manifest.Origin::pipeline).orElse(null),
                origin.map(Manifest.Origin::lineage).orElse(null),
                origin.map(Manifest.Origin::engine).orElse(null),
                origin.map(Manifest.Origin::capabilities).orElse(null),
                last.stream()
                        .flatMap(manifest -> manifest.tables().stream())
                        .map(table -> new Table(table.label(), table.filter(), table.links()))
                        .toList(),
                windows,
                damage == null ? null : damage.sentence());
        return new Outcome(damage == null ? 0 : 1, report, lines(report));
    }

    private static List<String> lines(Report report) {
        List<String> lines = new ArrayList<>();
        if (!report.windows().isEmpty()) {
            Window newest = report.windows().get(report.windows().size() - 1);
            lines.add("%s, from %s%s"
                    .formatted(
                            report.pipeline(),
                            report.engine(),
                            newest.signedBy() == null ? "" : ", signed by the key " + newest.signedBy()));
            report.tables().forEach(table -> lines.add("  " + table.describe()));
            lines.add(ROW.formatted(
                    "Window",
                    "Kind",
                    "Last commit",
                    "Live",
                    "Rows",
                    "Changes",
                    "Transactions",
                    "Log events",
                    "MB",
                    ""));
            report.windows()
                    .forEach(window -> lines.add(ROW.formatted(
                            window.window(),
                            window.kind(),
                            window.lastCommit(),
                            window.live() ? "yes" : "no",
                            window.rows(),
                            window.changes(),
                            window.transactions(),
                            window.logEvents(),
                            String.format(Locale.ROOT, "%.2f", window.bytes() / 1e6),
                            Stream.concat(
                                            window.altered().stream().map(table -> "altered " + table),
                                            window.savepoints().stream())
                                    .map(note -> "  " + note)
                                    .collect(joining()))));
        }
        Stream.ofNullable(report.damage()).forEach(lines::add);
        return lines;
    }
}
