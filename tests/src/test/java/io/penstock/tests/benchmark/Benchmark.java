package io.penstock.tests.benchmark;

import static java.util.Objects.requireNonNullElse;

import io.penstock.tests.servers.Folders;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The command behind {@code ./benchmark}; docs/benchmark.md describes the method. */
@Command(
        name = "benchmark",
        description = "Times a copy and a catch-up by Penstock and its peers, and checks every target.",
        showDefaultValues = true,
        sortOptions = false)
public final class Benchmark implements Callable<Integer> {
    static final Path HOME = Path.of(System.getProperty("penstock.home", "."));
    static final Path LOGS = HOME.resolve("tests/target/benchmark");

    @Option(
            names = "--source",
            paramLabel = "ENGINE",
            split = ",",
            description = "The sources: postgres, mysql, vitess.")
    private List<Source> sources = List.of(Source.values());

    @Option(
            names = "--rows",
            paramLabel = "N",
            description =
                    "Source rows to copy. Default: 2000000, 1000000 with --backup, and each measure's own with --related.")
    private Integer rows;

    @Option(
            names = "--changes",
            paramLabel = "N",
            description = "Changes in the backlog, a multiple of 100. Default: 2000000, or 1000000 with --backup.")
    private Integer changes;

    @Option(names = "--only", paramLabel = "NAME", split = ",", description = "The contenders to run.")
    private List<String> names =
            List.of(Penstock.NAME, FlinkCdc.NAME, PostgresReplication.NAME, BareReader.NAME, Debezium.NAME);

    @Option(
            names = "--runs",
            paramLabel = "N",
            description =
                    "How many times to run each contender. Default: 1, or 3 with --backup, --related, --masks, --copy and --kafka.")
    private Integer runs;

    @Option(names = "--workload", paramLabel = "NAME", split = ",", description = "Any of ${COMPLETION-CANDIDATES}.")
    private List<Variant> variants = List.of(Variant.STANDARD);

    @Option(
            names = "--release",
            paramLabel = "FOLDER",
            description = "A built checkout of another version, to run as the contender release.")
    private Path release;

    @Option(names = "--latency", description = "Measure the time from a commit to its row in the target instead.")
    private boolean latency;

    @Option(names = "--growth", description = "Measure Penstock alone, at a tenth of the size and at all of it.")
    private boolean growth;

    @Option(names = "--tables", paramLabel = "N", description = "Measure a pipeline of so many small tables instead.")
    private Integer tables;

    @Option(
            names = "--cutover",
            description = "Measure the write pause of a cutover instead, at 100000 rows and at 10000000, or at --rows.")
    private boolean cutover;

    @Option(names = "--masks", description = "Measure what four masked columns cost instead.")
    private boolean masks;

    @Option(names = "--copy", description = "Measure penstock copy against pg_dump and pg_restore instead.")
    private boolean copy;

    @Option(names = "--kafka", description = "Measure Penstock and Debezium writing to a Kafka broker instead.")
    private boolean kafka;

    @Option(names = "--chart", paramLabel = "FILE", description = "Also draw the standard catch-up, as SVG.")
    private Path chart;

    @Mixin
    private final BackupBenchmark backups = new BackupBenchmark();

    @Mixin
    private final RelatedBenchmark related = new RelatedBenchmark();

    @Option(names = "--help", usageHelp = true, description = "Show this help.")
    private boolean help;

    @Spec
    private CommandSpec spec;

    public static void main(String[] args) {
        System.exit(new CommandLine(new Benchmark())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(args));
    }

    @Override
    public Integer call() throws Exception {
        if (cutover) {
            return measureCutover();
        } else if (related.isChosen()) {
            return measureRelated();
        } else if (tables != null) {
            return measureTables();
        }
        // The backups' measure has six copies and catch-ups, so each is smaller.
        int defaultSize = backups.isChosen() ? 1_000_000 : 2_000_000;
        rows = requireNonNullElse(rows, defaultSize);
        changes = requireNonNullElse(changes, defaultSize);
        runs = requireNonNullElse(runs, backups.isChosen() || masks || copy || kafka ? 3 : 1);
        require(rows >= 1000, "--rows must be at least 1000");
        require(changes > 0 && changes % 100 == 0, "--changes must be a positive multiple of 100");
        require(runs > 0, "--runs must be at least 1");
        if (backups.isChosen()) {
            require(
                    Stream.of("--source", "--only").noneMatch(spec.commandLine().getParseResult()::hasMatchedOption),
                    "--backup takes neither --source nor --only");
            require(backups.restoreRows() >= 1000, "--restore-rows must be at least 1000");
            require(backups.window() >= 10, "--window must be at least 10");
            Folders.delete(LOGS);
            backups.run(rows, changes, runs);
            return 0;
        } else if (masks || copy) {
            return measureStaging();
        } else if (kafka) {
            Folders.delete(LOGS);
            for (Source source :
                    sources.stream().filter(each -> each != Source.VITESS).toList()) {
                System.out.print(new KafkaSpeed(rows, changes, runs, names).measure(source));
            }
            return 0;
        }
        List<Contender> contenders = Stream.concat(
                        names.stream().map(this::contender),
                        Stream.ofNullable(release).map(Penstock::release))
                .toList();
        List<Contender> needed = contenders.stream()
                .filter(contender -> sources.stream()
                        .anyMatch(source -> variants.stream()
                                .anyMatch(variant -> source.runs(variant) && contender.reads(source, variant))))
                .filter(contender ->
                        growth ? contender instanceof Penstock : !latency || contender instanceof Replicator)
                .toList();
        require(!needed.isEmpty(), "None of those contenders runs that workload from that source");
        needed.forEach(Contender::build);
        Folders.delete(LOGS);

        List<Report> reports = new ArrayList<>();
        for (Source source : sources) {
            if (growth) {
                System.out.print(grow(source));
            } else if (latency) {
                System.out.print(timeCommits(source, needed));
            } else {
                Report report = compare(source, needed);
                if (!report.entries().isEmpty()) {
                    reports.add(report);
                    System.out.print(report);
                }
            }
        }
        if (chart != null) {
            Files.writeString(chart, Chart.of(reports));
        }
        return 0;
    }

    private int measureTables() throws Exception {
        require(tables > 0, "--tables must be at least 1");
        Folders.delete(LOGS);
        Table table = TableCount.table();
        for (Source source :
                sources.stream().filter(each -> each != Source.VITESS).toList()) {
            table.add(TableCount.measure(source, tables));
        }
        System.out.print(table);
        return 0;
    }

    private int measureStaging() throws Exception {
        Folders.delete(LOGS);
        for (Source source : masks ? sources : List.<Source>of()) {
            System.out.print(new MaskCost(rows, changes, runs).measure(source));
        }
        if (copy) {
            Path folder = Folders.createTemporary("penstock-benchmark-");
            try {
                System.out.print(new CopySpeed(rows, runs).measure(folder));
            } finally {
                Folders.delete(folder);
            }
        }
        System.out.printf("%n%s%n", Report.machine());
        return 0;
    }

    private int measureCutover() throws Exception {
        require(
                spec.commandLine().getParseResult().matchedOptions().stream()
                        .allMatch(option ->
                                List.of("--cutover", "--source", "--rows").contains(option.longestName())),
                "--cutover takes only --source and --rows");
        require(rows == null || rows >= 1000, "--rows must be at least 1000");
        List<Source> measured =
                sources.stream().filter(source -> source != Source.VITESS).toList();
        require(!measured.isEmpty(), "--cutover runs from postgres and mysql");
        Folders.delete(LOGS);
        CutoverPause pause = new CutoverPause(rows == null ? List.of(100_000, 10_000_000) : List.of(rows));
        for (Source source : measured) {
            System.out.print(pause.measure(source));
        }
        System.out.printf("%n%s%n", Report.machine());
        return 0;
    }

    private int measureRelated() throws Exception {
        require(
                Stream.of("--backup", "--only", "--workload", "--latency", "--growth", "--release", "--chart")
                        .noneMatch(spec.commandLine().getParseResult()::hasMatchedOption),
                "--related takes only --source, --rows, --changes, --runs and --seconds");
        require(rows == null || rows >= 10_000, "--rows must be at least 10000");
        require(
                changes == null || (changes > 0 && changes % 1000 == 0),
                "--changes must be a positive multiple of 1000");
        require(runs == null || runs > 0, "--runs must be at least 1");
        require(related.seconds() > 0, "--seconds must be at least 1");
        require(related.runsFromAny(sources), "None of those measures runs from that source");
        Folders.delete(LOGS);
        related.run(sources, rows, requireNonNullElse(changes, 2_000_000), requireNonNullElse(runs, 3));
        return 0;
    }

    private Report compare(Source source, List<Contender> contenders) throws Exception {
        Report report = new Report(source == Source.VITESS ? BareReader.NAME : FlinkCdc.NAME);
        for (Variant variant : variants.stream().filter(source::runs).toList()) {
            Size size = new Size(variant, "orders", variant.scaled(rows), variant.scaled(changes));
            for (int run = 1; run <= runs; run++) {
                Collection<List<Contender>> groups = contenders.stream()
                        .filter(each -> each.reads(source, variant))
                        .collect(Collectors.groupingBy(
                                each -> source == Source.POSTGRES && each.needsOldRows(),
                                TreeMap::new,
                                Collectors.toList()))
                        .values();
                for (List<Contender> sharing : groups) {
                    System.err.printf("Run %d of %d, %s from %s%n", run, runs, variant, source);
                    try (Arena arena = new Arena(source, size)) {
                        for (Map.Entry<Contender, Optional<Trial.Result>> result :
                                arena.compare(sharing).entrySet()) {
                            report.add(
                                    arena.description(),
                                    new Report.Entry(run, size, result.getKey().name(), result.getValue()));
                        }
                    }
                }
            }
        }
        return report;
    }

    private Table timeCommits(Source source, List<Contender> contenders) throws Exception {
        Table table = Latency.table(source);
        for (Contender contender : contenders) {
            if (contender.reads(source, Variant.STANDARD)) {
                try (Arena arena = new Arena(source, Latency.size())) {
                    table.add(Latency.measure((Replicator) contender, arena.newTrial()));
                }
            }
        }
        return table;
    }

    private Table grow(Source source) throws Exception {
        Table table = Growth.table(source);
        for (int part : List.of(10, 1)) {
            try (Arena arena = new Arena(source, new Size(rows / part, Variant.STANDARD.scaled(changes / part)))) {
                table.add(Growth.measure(arena.newTrial()));
            }
        }
        return table;
    }

    private Contender contender(String name) {
        return switch (name) {
            case Penstock.NAME -> new Penstock();
            case FlinkCdc.NAME -> new FlinkCdc();
            case PostgresReplication.NAME -> new PostgresReplication();
            case BareReader.NAME -> new BareReader();
            case Debezium.NAME -> new Debezium();
            default ->
                throw new ParameterException(
                        spec.commandLine(),
                        "Unknown contender '" + name + "': use penstock, flink-cdc, postgres, bare or debezium");
        };
    }

    private void require(boolean condition, String message) {
        if (!condition) {
            throw new ParameterException(spec.commandLine(), message);
        }
    }
}
