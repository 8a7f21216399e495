package io.penstock.tests.benchmark;

import static io.penstock.tests.benchmark.Report.format;

import io.penstock.tests.benchmark.Penstock.Output;
import io.penstock.tests.benchmark.Trial.Timing;
import io.penstock.tests.servers.PostgresServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * The copy and the catch-up with a target alone, and with a backup beside it. The pipelines share one source and one
 * backlog, which takes longer to write than to catch up on.
 */
record BackupCost(int rows, int changes, int runs) {
    private record Turn(Output output, Penstock penstock, Trial trial, Timing copy) {}

    private record Result(Timing copy, Timing catchUp) {}

    Table measure(Path folder) throws Exception {
        List<PostgresServer> targets = new ArrayList<>();
        try (PostgresServer source = Source.newPostgres()) {
            Orders orders = new PostgresOrders(Database.createOn(source), new Size(rows, changes));
            System.err.println("The cost of a backup: loading the source");
            orders.load();
            List<Turn> turns = new ArrayList<>();
            for (Output output : order()) {
                PostgresServer target = Source.newPostgres();
                targets.add(target);
                String name = "benchmark_" + targets.size();
                Trial trial = new Trial(orders, Database.createOn(target), Files.createDirectory(folder.resolve(name)));
                Penstock penstock = new Penstock(name, output);
                System.err.println(label(output));
                orders.deleteMarker();
                turns.add(new Turn(output, penstock, trial, trial.copy(penstock)));
            }

            System.err.println("Writing the backlog");
            orders.writeBacklog();
            List<Result> alone = new ArrayList<>();
            List<Result> withBackup = new ArrayList<>();
            for (Turn turn : turns) {
                System.err.println(label(turn.output()));
                Result result = new Result(turn.copy(), turn.trial().catchUp(turn.penstock()));
                (turn.output() == Output.TARGET ? alone : withBackup).add(result);
            }

            System.err.println("Restoring a backup, to check it");
            Turn backedUp = turns.stream()
                    .filter(turn -> turn.output() == Output.TARGET_AND_BACKUP)
                    .findFirst()
                    .orElseThrow();
            Restore.run(Penstock.backupOf(backedUp.trial()), orders, Database.createOn(targets.get(0)));
            return table(alone, withBackup);
        } finally {
            targets.forEach(PostgresServer::close);
        }
    }

    /** Each goes first in every other run, so that a drift in the machine's speed falls on both. */
    private List<Output> order() {
        List<Output> order = new ArrayList<>();
        for (int run = 0; run < runs; run++) {
            order.addAll(
                    run % 2 == 0
                            ? List.of(Output.TARGET, Output.TARGET_AND_BACKUP)
                            : List.of(Output.TARGET_AND_BACKUP, Output.TARGET));
        }
        return order;
    }

    private Table table(List<Result> alone, List<Result> withBackup) {
        String caption = format(
                "Copy of %,d rows and catch-up of %,d changes, in thousands of source rows a second. Medians of %d.",
                rows, changes, runs);
        Table table = new Table(caption, "Writes to", "Copy", "Ratio", "Wall", "Catch-up", "Ratio", "Wall");
        table.add(cells(Output.TARGET, alone, alone));
        table.add(cells(Output.TARGET_AND_BACKUP, withBackup, alone));
        return table;
    }

    private String[] cells(Output output, List<Result> results, List<Result> baseline) {
        List<String> cells = new ArrayList<>(List.of(label(output)));
        cells.addAll(cells(rows, Result::copy, results, baseline));
        cells.addAll(cells(changes, Result::catchUp, results, baseline));
        return cells.toArray(String[]::new);
    }

    private static List<String> cells(
            int count, Function<Result, Timing> phase, List<Result> results, List<Result> baseline) {
        double seconds = Median.seconds(results, phase.andThen(Timing::writing));
        double baselineSeconds = Median.seconds(baseline, phase.andThen(Timing::writing));
        double shortest = Report.SHORTEST_MEASURABLE.toMillis() / 1000.0;
        return List.of(
                seconds < shortest ? "-" : format("%.0f", count / seconds / 1000),
                Math.min(seconds, baselineSeconds) < shortest ? "-" : format("%.2f", baselineSeconds / seconds),
                format("%.1f s", Median.seconds(results, phase.andThen(Timing::wall))));
    }

    private static String label(Output output) {
        return output == Output.TARGET ? "A target" : "A target and a backup";
    }
}
