package io.penstock.tests.benchmark;

import static io.penstock.tests.benchmark.Report.format;

import io.penstock.tests.servers.Folders;
import io.penstock.tests.servers.PostgresServer;
import io.penstock.tests.support.DuckDb;
import io.penstock.tests.support.Sql;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** {@code penstock restore} against {@code pg_restore -j2}, with the same rows and the same server, and {@code backup export} of those rows. */
record RestoreSpeed(int rows, int runs) {
    interface Restorer {
        Restore restoreInto(Database database) throws Exception;
    }

    Table measure(Path folder) throws Exception {
        try (PostgresServer source = Source.newPostgres();
                PostgresServer target = Source.newPostgres()) {
            Workload orders = new UnfilteredOrders(Database.createOn(source), rows);
            System.err.println("Restores: loading the source");
            orders.load();
            System.err.println("  taking a dump and a backup");
            String dump = folder.resolve("orders.dump").toString();
            runClient(source, "pg_dump", "-Fc", "-f", dump, orders.source().name());
            Path backup = FirstWindow.take(orders, folder);

            List<Restore> ours = new ArrayList<>();
            List<Restore> theirs = new ArrayList<>();
            List<Restore> exports = new ArrayList<>();
            for (int run = 0; run < runs; run++) {
                exports.add(export(backup, folder.resolve("export"), orders));
                ours.add(inEmptyDatabase(target, database -> Restore.run(backup, orders, database)));
                theirs.add(inEmptyDatabase(target, database -> {
                    Duration time = runClient(target, "pg_restore", "-j2", "-d", database.name(), dump);
                    return new Restore(Duration.ZERO, time, time).checked("pg_restore", orders, database);
                }));
            }

            String caption = format(
                    "Restore of %,d rows to Postgres %d. The rate, in thousands of rows a second, is over the check"
                            + " and the load. Medians of %d.",
                    rows, target.majorVersion(), runs);
            Table table = new Table(caption, "Program", "Check", "Load", "Rate", "Ratio", "Ratio of the load", "Wall");
            table.add(cells("penstock restore", ours, theirs));
            table.add(cells("pg_restore -j2", theirs, theirs));
            table.add(cells("penstock backup export", exports, theirs));
            return table;
        }
    }

    /** Timed as a whole command. DuckDB must find the source's count of rows and sum of keys in it. */
    private static Restore export(Path backup, Path to, Workload orders) throws Exception {
        Duration time = timeOf(
                "export",
                () -> Penstock.command("backup", "export", backup.toString(), "--to", to.toString())
                        .start());
        String sums = "SELECT count(*) || ' ' || sum(id) FROM ";
        try (DuckDb duckDb = new DuckDb(to);
                Connection source = orders.source().connect()) {
            if (!duckDb.query(sums + "$files", List.of("orders/*.parquet"))
                    .equals(Sql.query(source, sums + "orders"))) {
                throw new IllegalStateException("The export has other rows than the source");
            }
        }
        Folders.delete(to);
        return new Restore(Duration.ZERO, time, time);
    }

    static Restore inEmptyDatabase(PostgresServer server, Restorer restorer) throws Exception {
        Database upkeep = Database.plain(server.url("postgres"));
        Database database = Database.createOn(server);
        upkeep.execute("CHECKPOINT");
        Restore restore = restorer.restoreInto(database);
        // Gives the next restore the whole of the shared buffers.
        upkeep.execute("DROP DATABASE \"" + database.name() + "\" WITH (FORCE)");
        return restore;
    }

    static Duration runClient(PostgresServer server, String program, String... arguments) throws Exception {
        return timeOf(program, () -> server.client(program, arguments));
    }

    static Duration timeOf(String program, Callable<Process> start) throws Exception {
        long startNanos = System.nanoTime();
        Process process = start.call();
        try {
            if (!process.waitFor(Trial.PHASE_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)) {
                throw new IllegalStateException(program + " outlasted " + Trial.PHASE_TIMEOUT);
            }
            Duration time = Duration.ofNanos(System.nanoTime() - startNanos);
            if (process.exitValue() != 0) {
                String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
                throw new IllegalStateException(program + " exited with " + process.exitValue() + ":\n" + output);
            }
            return time;
        } finally {
            process.destroyForcibly();
        }
    }

    private String[] cells(String program, List<Restore> restores, List<Restore> baseline) {
        double checking = Median.seconds(restores, Restore::checking);
        double loading = Median.seconds(restores, Restore::loading);
        double work = Median.seconds(restores, Restore::work);
        return new String[] {
            program,
            checking == 0 ? "-" : format("%.2f s", checking),
            format("%.2f s", loading),
            format("%.0f", rows / work / 1000),
            format("%.2f", Median.seconds(baseline, Restore::work) / work),
            format("%.2f", Median.seconds(baseline, Restore::loading) / loading),
            format("%.1f s", Median.seconds(restores, Restore::wall))
        };
    }
}
