package io.penstock.tests.benchmark;

import static io.penstock.tests.benchmark.Report.format;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The catch-up with four masked columns, and without. The pipelines share one source and one backlog. */
record MaskCost(int rows, int changes, int runs) {
    private static final String MASKED =
            "{where: \"%s\", mask: {customer_id: hash, status: scramble, note: email, created_at: shift-date}}";

    private record Turn(Penstock penstock, Trial trial, Trial.Timing copy) {}

    Table measure(Source engine) throws Exception {
        try (Arena arena = new Arena(engine, new Size(rows, changes))) {
            Workload orders = arena.workload();
            System.err.println("The cost of masks: loading the source");
            orders.load();
            List<Turn> turns = new ArrayList<>();
            for (int turn = 0; turn < 2 * runs; turn++) {
                Penstock penstock = new Penstock(
                        "benchmark_" + turn,
                        Penstock.Output.TARGET,
                        turn % 2 == 0 ? Map.of() : Map.of(orders.table(), MASKED.formatted(orders.filter())));
                Trial trial = arena.newTrial();
                orders.deleteMarker();
                turns.add(new Turn(penstock, trial, trial.copy(penstock)));
            }
            System.err.println("Writing the backlog");
            orders.writeBacklog();
            List<Trial.Result> plain = new ArrayList<>();
            List<Trial.Result> masked = new ArrayList<>();
            for (Turn turn : turns) {
                (turn.penstock().maskedColumns().isEmpty() ? plain : masked)
                        .add(new Trial.Result(
                                Optional.of(turn.copy()), turn.trial().catchUp(turn.penstock())));
            }
            Table table = new Table(
                    format(
                            "Masks from %s, in thousands of source rows a second. Medians of %d.",
                            arena.description(), runs),
                    "Masked columns",
                    "Copy",
                    "Catch-up",
                    "Ratio of the catch-up");
            table.add(cells("None", plain, plain));
            table.add(cells("Four", masked, plain));
            return table;
        }
    }

    private String[] cells(String label, List<Trial.Result> results, List<Trial.Result> baseline) {
        double catchUp = Median.seconds(results, result -> result.catchUp().writing());
        return new String[] {
            label,
            format(
                    "%.0f",
                    rows
                            / Median.seconds(
                                    results,
                                    result -> result.copy().orElseThrow().writing())
                            / 1000),
            format("%.0f", changes / catchUp / 1000),
            format("%.2f", Median.seconds(baseline, result -> result.catchUp().writing()) / catchUp)
        };
    }
}
