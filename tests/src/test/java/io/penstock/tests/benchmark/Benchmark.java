package io.penstock.tests.benchmark;

import io.penstock.tests.servers.Folders;
import io.penstock.tests.servers.PostgresServer;
import io.penstock.tests.servers.Servers;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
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

    private static final Map<String, String> SERVER_SETTINGS = Map.of(
            "ssl", "off",
            "timezone", "UTC",
            "shared_buffers", "1GB",
            // Upkeep happens between the phases, so that it lands on nobody's clock.
            "autovacuum", "off",
            "checkpoint_timeout", "1h",
            "max_wal_size", "20GB",
            // Otherwise a subscription may wait five seconds for its worker.
            "wal_retrieve_retry_interval", "100ms");

    @Option(names = "--rows", paramLabel = "N", description = "Source rows to copy.")
    private int rows = 2_000_000;

    @Option(names = "--changes", paramLabel = "N", description = "Changes in the backlog, a multiple of 100.")
    private int changes = 2_000_000;

    @Option(names = "--only", paramLabel = "NAME", split = ",", description = "The contenders to run.")
    private List<String> names = List.of(Penstock.NAME, FlinkCdc.NAME, PostgresReplication.NAME);

    @Option(names = "--runs", paramLabel = "N", description = "How many times to run each contender.")
    private int runs = 1;

    @Option(names = "--help", usageHelp = true, description = "Show this help.")
    private boolean help;

    @Spec
    private CommandSpec spec;

    public static void main(String[] args) {
        System.exit(new CommandLine(new Benchmark()).execute(args));
    }

    @Override
    public Integer call() throws Exception {
        require(rows >= 1000, "--rows must be at least 1000");
        require(changes > 0 && changes % 100 == 0, "--changes must be a positive multiple of 100");
        require(runs > 0, "--runs must be at least 1");
        List<Contender> contenders = names.stream().map(this::contender).toList();
        contenders.forEach(Contender::build);
        Folders.delete(LOGS);

        Report report = new Report(rows, changes);
        for (int run = 1; run <= runs; run++) {
            for (Contender contender : contenders) {
                System.err.printf("Run %d of %d: %s%n", run, runs, contender.name());
                report.add(run, contender.name(), runOnFreshServers(contender, report));
            }
        }
        System.out.print(report);
        return 0;
    }

    /** Two servers, because a slot would have to read past the target's log if they shared one. */
    private Trial.Result runOnFreshServers(Contender contender, Report report) throws Exception {
        Path folder = Folders.createTemporary("penstock-benchmark-");
        Runtime.getRuntime().addShutdownHook(new Thread(() -> Folders.delete(folder)));
        try (PostgresServer source = Servers.newPostgres(SERVER_SETTINGS);
                PostgresServer target = Servers.newPostgres(SERVER_SETTINGS)) {
            report.servers("Postgres " + source.majorVersion());
            Workload workload = new PostgresOrders(Database.createOn(source), rows, changes);
            return new Trial(workload, Database.createOn(target), folder).run(contender);
        } finally {
            Folders.delete(folder);
        }
    }

    private Contender contender(String name) {
        return switch (name) {
            case Penstock.NAME -> new Penstock();
            case FlinkCdc.NAME -> new FlinkCdc();
            case PostgresReplication.NAME -> new PostgresReplication();
            default ->
                throw new ParameterException(
                        spec.commandLine(), "Unknown contender '" + name + "': use penstock, flink-cdc or postgres");
        };
    }

    private void require(boolean condition, String message) {
        if (!condition) {
            throw new ParameterException(spec.commandLine(), message);
        }
    }
}
