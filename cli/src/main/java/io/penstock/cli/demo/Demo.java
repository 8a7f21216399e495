package io.penstock.cli.demo;

import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.pipeline.PipelineFile;
import io.penstock.job.run.RunListener;
import io.penstock.job.run.embedded.Runner;
import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Phase;
import io.penstock.model.time.Deadline;
import io.penstock.sinks.engine.Progress;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Predicate;
import org.apache.flink.util.FileUtils;
import org.jspecify.annotations.Nullable;

/** The whole story on a real Postgres that lives as long as the demo does. */
public final class Demo {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final Map<String, String> FILTERS =
            new TreeMap<>(Map.of("orders", "region = 'EU'", "products", "true"));

    private static final String SHOP = """
            CREATE TABLE products (id integer PRIMARY KEY, name text NOT NULL, price numeric(8, 2) NOT NULL);
            CREATE TABLE orders (id integer PRIMARY KEY, region text NOT NULL, customer text NOT NULL, product integer, quantity integer);
            INSERT INTO products VALUES (1, 'kettle', 39.90), (2, 'teapot', 24.00), (3, 'mug', 8.50);
            INSERT INTO orders VALUES (1, 'EU', 'cafe-lyon', 1, 2), (2, 'US', 'diner-ohio', 3, 40), (3, 'EU', 'bar-porto', 3, 12),
                (4, 'APAC', 'teahouse-kyoto', 2, 6), (5, 'EU', 'hotel-graz', 2, 10), (6, 'US', 'motel-reno', 1, 3);
            """;

    private static final String PIPELINE = """
            name: demo
            source:
              url: postgres://postgres@127.0.0.1:%1$d/shop
              password-file: %2$s
            tables:
              orders: region = 'EU'
              products:
            target:
              url: postgres://postgres@127.0.0.1:%1$d/shop_eu
              password-file: %2$s
            backup:
              path: backup
              rollover: {max-changes: 1}
            """;

    private final PrintWriter out;

    public Demo(PrintWriter out) {
        this.out = out;
    }

    /** Returns whether the target and a restore ended equal to the source, and a damaged backup was refused. */
    public boolean run() throws IOException, SQLException, InterruptedException {
        out.println("Starting an embedded Postgres with the databases shop, shop_eu and restored.");
        Path folder = Files.createTempDirectory("penstock-demo");
        try (DemoServer server = new DemoServer(folder, PATIENCE)) {
            try (Connection admin = server.connect("postgres")) {
                execute(admin, "CREATE DATABASE shop");
                execute(admin, "CREATE DATABASE shop_eu");
                execute(admin, "CREATE DATABASE restored");
            }
            try (Connection shop = server.connect("shop");
                    Connection replica = server.connect("shop_eu");
                    Connection restored = server.connect("restored")) {
                execute(shop, SHOP);
                show("shop.orders", shop);
                String text = PIPELINE.formatted(server.port(), DemoServer.PASSWORD_FILE);
                out.printf("%nThe pipeline file:%n%s", text.indent(4));
                Pipeline pipeline = PipelineFile.read(Files.writeString(folder.resolve("demo.yaml"), text));
                sync(pipeline, folder, shop, replica);
                boolean synced = compare("The target", shop, replica);
                BackupDemo backup = new BackupDemo(out, pipeline.scopes().get(0), folder);
                backup.restore("restored");
                show("restored.orders", restored);
                boolean recovered = compare("The restored database", shop, restored);
                return backup.isDamageRefused("restored") && synced && recovered;
            }
        } finally {
            FileUtils.deleteDirectoryQuietly(folder.toFile());
        }
    }

    private void sync(Pipeline pipeline, Path folder, Connection shop, Connection replica)
            throws SQLException, InterruptedException {
        Latest latest = new Latest();
        Runner runner = new Runner(pipeline, new StateDirectory(folder.resolve("state")), latest);
        FutureTask<Boolean> job = new FutureTask<>(() -> {
            runner.run(null, false);
            return true;
        });
        Thread thread = new Thread(job, "penstock-demo");
        thread.start();
        try {
            out.printf("%nRunning it on embedded Flink. First the copy:%n");
            latest.await(job, progress -> progress.phase() == Phase.LIVE);
            show("shop_eu.orders", replica);

            change(
                    "An update moves order 2 into the filter, so it is inserted whole:",
                    "UPDATE orders SET region = 'EU' WHERE id = 2",
                    shop);
            latest.await(job, progress -> progress.movedIn() > 0);
            show("shop_eu.orders", replica);

            change(
                    "An update moves order 3 out of the filter, so it is deleted:",
                    "UPDATE orders SET region = 'US' WHERE id = 3",
                    shop);
            latest.await(job, progress -> progress.movedOut() > 0);
            show("shop_eu.orders", replica);
        } finally {
            runner.stop();
            thread.join(PATIENCE.toMillis());
        }
    }

    private boolean compare(String what, Connection shop, Connection replica) throws SQLException {
        out.printf("%n%s against the source's own SELECT ... WHERE, whole rows:%n", what);
        boolean allEqual = true;
        for (Map.Entry<String, String> table : FILTERS.entrySet()) {
            List<String> expected = rows(shop, table.getKey(), table.getValue());
            boolean equal = expected.equals(rows(replica, table.getKey(), "true"));
            out.printf("    %-10s%d rows, %s%n", table.getKey(), expected.size(), equal ? "equal" : "DIFFERENT");
            allEqual &= equal;
        }
        return allEqual;
    }

    private void change(String story, String sql, Connection shop) throws SQLException {
        out.printf("%n%s%n    %s%n", story, sql);
        execute(shop, sql);
    }

    private void show(String title, Connection database) throws SQLException {
        out.println("  " + title);
        rows(database, "orders", "true").forEach(row -> out.println("    " + row));
    }

    private static List<String> rows(Connection database, String table, String filter) throws SQLException {
        List<String> rows = new ArrayList<>();
        try (Statement statement = database.createStatement();
                ResultSet result = statement.executeQuery(
                        "SELECT t::text FROM %s AS t WHERE %s ORDER BY id".formatted(table, filter))) {
            while (result.next()) {
                rows.add(result.getString(1));
            }
        }
        return rows;
    }

    private static void execute(Connection database, String sql) throws SQLException {
        try (Statement statement = database.createStatement()) {
            statement.execute(sql);
        }
    }

    /** Keeps the newest progress for the story to wait on. */
    private static final class Latest implements RunListener {
        private volatile @Nullable Progress progress;

        @Override
        public void progress(Progress newest) {
            progress = newest;
        }

        void await(Future<Boolean> job, Predicate<Progress> condition) throws InterruptedException {
            Deadline deadline = Deadline.after(PATIENCE);
            while (Optional.ofNullable(progress).filter(condition).isEmpty()) {
                try {
                    if ((job.isDone() && job.get()) || !deadline.pause()) {
                        throw new PenstockException(
                                ErrorCode.INTERNAL, "The demo's job made no progress. Report this.");
                    }
                } catch (ExecutionException e) {
                    throw new IllegalStateException(e);
                }
            }
        }
    }
}
