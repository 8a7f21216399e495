package io.penstock.tests.benchmark;

import static io.penstock.tests.benchmark.Report.format;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.tests.support.Load;
import io.penstock.tests.support.Sql;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** For how long a cutover keeps writes stopped, when they go on until it asks. Every row is in scope, and the command has its default options. */
record CutoverPause(List<Integer> sizes) {
    private static final Duration PACE = Duration.ofMillis(10);
    private static final int CHANGES_PER_TRANSACTION = 12;

    /** It updates an order and an item, inserts an order with its four items, and deletes one with its own. */
    private static final String TRANSACTION = """
            BEGIN;
            UPDATE orders SET amount = amount + 1 WHERE id = %1$d; UPDATE items SET quantity = quantity + 1 WHERE id = 4 * %1$d;
            INSERT INTO orders (id, tenant_id) VALUES (%2$d, 42);
            INSERT INTO items (id, order_id, tenant_id) VALUES (4 * %2$d, %2$d, 42), (4 * %2$d + 1, %2$d, 42), (4 * %2$d + 2, %2$d, 42), (4 * %2$d + 3, %2$d, 42);
            DELETE FROM items WHERE order_id = %3$d; DELETE FROM orders WHERE id = %3$d;
            COMMIT""";

    Table measure(Source source) throws Exception {
        Table table = new Table(
                format("A cutover from %s, which waits five seconds for silence.", source),
                "Rows",
                "Changes a second",
                "While writes go on",
                "Writes stopped",
                "By its own report");
        for (int rows : sizes) {
            Shop.Shape shape = Shop.Shape.ofRows(1, rows, 0);
            try (Arena arena = new Arena(source.startShop(shape))) {
                arena.workload().load();
                Trial trial = arena.newTrial();
                Penstock penstock = new Penstock("benchmark", Penstock.Output.TARGET, Shop.PLAIN);
                penstock.prepare(trial);
                Files.writeString(Penstock.pipelineFile(trial), "  create: full\n", StandardOpenOption.APPEND);
                try (Running running = penstock.start(trial);
                        ProgressWatch progress = new ProgressWatch(trial)) {
                    progress.awaitLive(running);
                    cutOver(trial, shape, table);
                }
                System.err.printf("  all %d target rows match%n", trial.requireEqual());
            }
        }
        return table;
    }

    private static void cutOver(Trial trial, Shop.Shape shape, Table table) throws Exception {
        AtomicLong transactions = new AtomicLong();
        List<String> lines = new ArrayList<>();
        Process command = Penstock.command(
                        "cutover",
                        Penstock.pipelineFile(trial).toString(),
                        "--state-dir",
                        Penstock.stateOf(trial).toString(),
                        "--timeout",
                        Trial.PHASE_TIMEOUT.toSeconds() + "s")
                .redirectErrorStream(true)
                .start();
        long startNanos = System.nanoTime();
        try (BufferedReader output = command.inputReader(UTF_8);
                Connection connection = trial.workload().source().connect()) {
            try (Load load = new Load(sql -> Sql.execute(connection, sql), PACE, number -> {
                long oldest = transactions.incrementAndGet();
                return TRANSACTION.formatted(
                        oldest + 1 + oldest * 7919 % (shape.orders() - 1), shape.orders() + oldest, oldest);
            })) {
                await("Stop the application's writes", output, lines);
            }
            long stopNanos = System.nanoTime();
            String report = await("Writes had to be stopped for", output, lines);
            await("The target is ready", output, lines);
            long readyNanos = System.nanoTime();
            if (command.waitFor() != 0 || lines.stream().anyMatch(line -> line.startsWith("Verifying every row"))) {
                throw new IllegalStateException("The cutover did not go as it should: " + lines);
            }
            table.add(
                    format("%,d", shape.rows()),
                    format("%,.0f", CHANGES_PER_TRANSACTION * transactions.get() * 1e9 / (stopNanos - startNanos)),
                    format("%.1f s", (stopNanos - startNanos) / 1e9),
                    format("%.1f s", (readyNanos - stopNanos) / 1e9),
                    report.replaceAll(".* for |\\.$", ""));
        } finally {
            command.destroyForcibly();
        }
    }

    private static String await(String start, BufferedReader output, List<String> lines) throws IOException {
        for (String line = output.readLine(); line != null; line = output.readLine()) {
            lines.add(line);
            System.err.println("  " + line);
            if (line.startsWith(start)) {
                return line;
            }
        }
        throw new IllegalStateException("The cutover ended without saying: " + start);
    }
}
