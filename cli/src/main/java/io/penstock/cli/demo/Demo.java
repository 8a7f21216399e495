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
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Predicate;
import org.apache.flink.util.FileUtils;
import org.jspecify.annotations.Nullable;

/** Tells the whole story on a real Postgres that lives as long as the demo does. */
public final class Demo {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final String SHOP = """
            CREATE TABLE tenants (id integer PRIMARY KEY, name text NOT NULL);
            CREATE TABLE products (name text PRIMARY KEY, price numeric(8, 2) NOT NULL);
            CREATE TABLE orders (id integer PRIMARY KEY, tenant_id integer NOT NULL REFERENCES tenants);
            CREATE TABLE items (order_id integer REFERENCES orders, product text REFERENCES products, quantity integer NOT NULL,
                PRIMARY KEY (order_id, product));
            CREATE INDEX ON orders (tenant_id);
            INSERT INTO tenants VALUES (7, 'diner-ohio'), (42, 'cafe-lyon');
            INSERT INTO products VALUES ('kettle', 39.90), ('mug', 8.50), ('teapot', 24.00), ('tray', 15.00);
            INSERT INTO orders VALUES (1, 42), (2, 7), (3, 7);
            INSERT INTO items VALUES (1, 'kettle', 2), (1, 'mug', 12), (2, 'mug', 40), (2, 'teapot', 6), (3, 'tray', 5);
            """;

    private static final String OWN_ORDERS = "order_id IN (SELECT id FROM orders WHERE tenant_id = 42)";
    private static final List<Table> TABLES = List.of(
            new Table("tenants", "id, name", "id = 42"),
            new Table("orders", "id, tenant_id", "tenant_id = 42"),
            new Table("items", "order_id, product, quantity", OWN_ORDERS),
            new Table("products", "name, price", "name IN (SELECT product FROM items WHERE " + OWN_ORDERS + ")"));

    private static final String PIPELINE = """
            name: demo
            source:
              url: postgres://postgres@127.0.0.1:%1$d/shop
              password-file: %2$s
            tables:
              tenants: id = 42
              "*": {related: true}
            target:
              url: postgres://postgres@127.0.0.1:%1$d/shop_42
              password-file: %2$s
            backup:
              path: backup
              rollover: {max-changes: 1}
            """;

    private final PrintWriter out;

    /** The condition gives the tenant's rows in plain SQL, for the copies to be compared with. */
    private record Table(String name, String columns, String condition) {}

    public Demo(PrintWriter out) {
        this.out = out;
    }

    /** Returns whether the target and a restore ended equal to the source, and a damaged backup was refused. */
    public boolean run() throws IOException, SQLException, InterruptedException {
        out.println("Starting an embedded Postgres with the databases shop, shop_42 and restored.");
        Path folder = Files.createTempDirectory("penstock-demo");
        try (DemoServer server = new DemoServer(folder, PATIENCE)) {
            try (Connection admin = server.connect("postgres")) {
                execute(admin, "CREATE DATABASE shop");
                execute(admin, "CREATE DATABASE shop_42");
                execute(admin, "CREATE DATABASE restored");
            }
            try (Connection shop = server.connect("shop");
                    Connection replica = server.connect("shop_42");
                    Connection restored = server.connect("restored")) {
                execute(shop, SHOP);
                show("shop", shop);
                String text = PIPELINE.formatted(server.port(), DemoServer.PASSWORD_FILE);
                out.printf("%nThe pipeline file:%n%s", text.indent(4));
                Pipeline pipeline = PipelineFile.read(Files.writeString(folder.resolve("demo.yaml"), text));
                sync(pipeline, folder, shop, replica);
                boolean synced = compare("The target", shop, replica);
                BackupDemo backup = new BackupDemo(out, pipeline.scopes().get(0), folder);
                backup.restore("restored");
                show("restored", restored);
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
            out.printf(
                    "%nRunning it on embedded Flink. The foreign keys lead from tenant 42 to its order, its items and their products:%n");
            long copied = latest.awaitLive(job, progress -> true).movedIn();
            show("shop_42", replica);

            change(
                    "One update gives order 2 to the tenant. Its items come with it, and so does the teapot:",
                    "UPDATE orders SET tenant_id = 42 WHERE id = 2",
                    shop);
            latest.awaitLive(job, progress -> progress.movedIn() > copied);
            show("shop_42", replica);

            change(
                    "Another takes order 1 away. Its items go, and the kettle too; order 2 still needs the mug:",
                    "UPDATE orders SET tenant_id = 7 WHERE id = 1",
                    shop);
            latest.awaitLive(job, progress -> progress.movedOut() > 0);
            show("shop_42", replica);
        } finally {
            runner.stop();
            thread.join(PATIENCE.toMillis());
        }
    }

    private boolean compare(String what, Connection shop, Connection replica) throws SQLException {
        out.printf("%n%s against the source's own SELECT ... WHERE, whole rows:%n", what);
        boolean allEqual = true;
        for (Table table : TABLES) {
            List<String> expected = rows(shop, table.name(), table.condition());
            boolean equal = expected.equals(rows(replica, table.name(), "true"));
            out.printf(
                    "    %-10s%d of %d rows, %s%n",
                    table.name(),
                    expected.size(),
                    rows(shop, table.name(), "true").size(),
                    equal ? "equal" : "DIFFERENT");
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
        for (Table table : TABLES) {
            out.printf(
                    "    %-37s%s%n",
                    "%s (%s)".formatted(table.name(), table.columns()),
                    String.join(" ", rows(database, table.name(), "true")));
        }
    }

    private static List<String> rows(Connection database, String table, String filter) throws SQLException {
        List<String> rows = new ArrayList<>();
        try (Statement statement = database.createStatement();
                ResultSet result = statement.executeQuery(
                        "SELECT t::text FROM %s AS t WHERE %s ORDER BY t".formatted(table, filter))) {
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

        Progress awaitLive(Future<Boolean> job, Predicate<Progress> condition) throws InterruptedException {
            Deadline deadline = Deadline.after(PATIENCE);
            while (true) {
                Progress seen = progress;
                if (seen != null && seen.phase() == Phase.LIVE && condition.test(seen)) {
                    return seen;
                }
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
