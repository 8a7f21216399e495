package io.penstock.tests.benchmark;

import static java.util.Objects.requireNonNullElse;

import io.penstock.tests.servers.Folders;
import io.penstock.tests.servers.PostgresServer;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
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
            description = "Source rows to copy. Default: 2000000, or 1000000 with --backup.")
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
            description = "How many times to run each contender. Default: 1, or 3 with --backup.")
    private Integer runs;

    @Mixin
    private final BackupBenchmark backups = new BackupBenchmark();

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
        // The backups' measure has six copies and catch-ups, so each is smaller.
        int defaultSize = backups.isChosen() ? 1_000_000 : 2_000_000;
        rows = requireNonNullElse(rows, defaultSize);
        changes = requireNonNullElse(changes, defaultSize);
        runs = requireNonNullElse(runs, backups.isChosen() ? 3 : 1);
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
        }
        List<Contender> contenders = names.stream().map(this::contender).toList();
        require(
                sources.stream().anyMatch(source -> !readers(contenders, source).isEmpty()),
                "None of those contenders reads that source");
        contenders.stream()
                .filter(contender -> sources.stream().anyMatch(contender::reads))
                .forEach(Contender::build);
        Folders.delete(LOGS);

        for (Source source : sources) {
            List<Contender> readers = readers(contenders, source);
            if (!readers.isEmpty()) {
                System.out.print(compare(source, readers));
            }
        }
        return 0;
    }

    private static List<Contender> readers(List<Contender> contenders, Source source) {
        return contenders.stream().filter(contender -> contender.reads(source)).toList();
    }

    private Report compare(Source source, List<Contender> contenders) throws Exception {
        Report report = new Report(rows, changes, source == Source.VITESS ? Debezium.NAME : FlinkCdc.NAME);
        for (int run = 1; run <= runs; run++) {
            for (Contender contender : contenders) {
                System.err.printf("Run %d of %d from %s: %s%n", run, runs, source, contender.name());
                report.add(run, contender.name(), runOnFreshServers(source, contender, report));
            }
        }
        return report;
    }

    /** Two servers, because a slot would have to read past the target's log if they shared one. */
    private Trial.Result runOnFreshServers(Source engine, Contender contender, Report report) throws Exception {
        Path folder = Folders.createTemporary("penstock-benchmark-");
        Runtime.getRuntime().addShutdownHook(new Thread(() -> Folders.delete(folder)));
        try (Source.Started source = engine.start(rows, changes);
                PostgresServer target = Source.newPostgres()) {
            report.servers(source.description() + " to Postgres " + target.majorVersion());
            return contender.measure(new Trial(source.workload(), Database.createOn(target), folder));
        } finally {
            Folders.delete(folder);
        }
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
