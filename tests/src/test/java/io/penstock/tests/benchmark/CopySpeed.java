package io.penstock.tests.benchmark;

import static io.penstock.tests.benchmark.Report.format;

import io.penstock.tests.servers.PostgresServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** {@code penstock copy} against {@code pg_dump -Fd -j2} and then {@code pg_restore -j2}, each from its command to its end. */
record CopySpeed(int rows, int runs) {
    private static final String FILE = """
            name: benchmark
            source: {url: "%s"}
            tables: {"*": }
            target: {url: "%s", create: full}
            """;

    Table measure(Path folder) throws Exception {
        try (PostgresServer source = Source.newPostgres();
                PostgresServer target = Source.newPostgres()) {
            Workload orders = new UnfilteredOrders(Database.createOn(source), rows);
            System.err.println("One-off copies: loading the source");
            orders.load();
            List<Restore> ours = new ArrayList<>();
            List<Restore> theirs = new ArrayList<>();
            for (int run = 0; run < runs; run++) {
                ours.add(RestoreSpeed.inEmptyDatabase(target, database -> copy(orders, database, folder)));
                String dump = folder.resolve("dump-" + run).toString();
                theirs.add(RestoreSpeed.inEmptyDatabase(target, database -> {
                    Duration time = RestoreSpeed.runClient(
                                    source,
                                    "pg_dump",
                                    "-Fd",
                                    "-j2",
                                    "-f",
                                    dump,
                                    orders.source().name())
                            .plus(RestoreSpeed.runClient(target, "pg_restore", "-j2", "-d", database.name(), dump));
                    return new Restore(Duration.ZERO, time, time).checked("pg_dump and pg_restore", orders, database);
                }));
            }
            Table table = new Table(
                    format(
                            "A whole copy of %,d rows between two servers of Postgres %d. Medians of %d.",
                            rows, target.majorVersion(), runs),
                    "Program",
                    "Time",
                    "Speed");
            double baseline = Median.seconds(theirs, Restore::wall);
            double time = Median.seconds(ours, Restore::wall);
            table.add("penstock copy", format("%.1f s", time), format("%.2f", baseline / time));
            table.add("pg_dump -Fd -j2, pg_restore -j2", format("%.1f s", baseline), "1.00");
            return table;
        }
    }

    private static Restore copy(Workload orders, Database target, Path folder) throws Exception {
        Path file = Files.writeString(
                folder.resolve("copy.yaml"), FILE.formatted(orders.source().url(), target.url()));
        Duration time = RestoreSpeed.timeOf(
                "penstock copy",
                Penstock.command("copy", file.toString(), "--jobs", "2").redirectErrorStream(true)::start);
        return new Restore(Duration.ZERO, time, time).checked("penstock copy", orders, target);
    }
}
