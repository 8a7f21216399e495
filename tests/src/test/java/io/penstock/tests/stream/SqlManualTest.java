package io.penstock.tests.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.api.ScopedChange;
import io.penstock.tests.servers.Folders;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Wait;
import java.math.BigDecimal;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import javax.tools.ToolProvider;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the examples of the README and of the pages on SQL and the DataStream API. */
class SqlManualTest {
    private final PostgresDatabase source = PostgresDatabase.source(Servers.sharedPostgres());

    @BeforeEach
    void createShop() {
        source.execute(Manual.SHOP);
    }

    @AfterEach
    void release() {
        source.release();
    }

    @Test
    @Tag("long")
    void aSecondQueryIsRefusedUntilTheFirstOnesSlotIsDropped() throws Exception {
        try (UserJob job = new UserJob()) {
            List<String> blocks = Manual.blocks("docs/sql.md", "sql", source);
            run(
                    job,
                    blocks.get(0)
                            + blocks.get(1).replace("'print'", "'kept', 'id' = '%s'".formatted(job.sinkId("revenue"))));
            job.start().awaitRows("revenue", List.of("de|1|10.00", "fr|1|2.50"));

            try (UserJob second = readme()) {
                assertThat(second.start().awaitRefusal())
                        .startsWith("NAME_IN_USE: ")
                        .contains("pg_drop_replication_slot('penstock_eu_orders')");
            }

            source.execute(
                    "UPDATE orders SET region = CASE region WHEN 'EU' THEN 'US' ELSE 'EU' END WHERE id IN (1, 4)");
            source.execute("UPDATE customers SET active = NOT active WHERE country = 'fr'");
            job.awaitRows("revenue", UserJob.ask(source, Manual.REVENUE));
        }
        Wait.until(
                "the slots are free",
                () -> source.number(
                                "SELECT count(*) FROM pg_replication_slots WHERE active AND database = current_database()")
                        == 0);
        Manual.statements(Manual.blocks("docs/sql.md", "psql", source).get(0)).forEach(source::execute);
        try (UserJob job = readme()) {
            job.start().awaitRows("totals", List.of("EU|13.50"));
        }
    }

    @Test
    void theDataStreamExampleGivesTypedValuesAndNewColumns(@TempDir Path folder) throws Exception {
        Path file = Folders.write(folder.resolve("Example.java"), """
                import io.penstock.api.*;
                import org.apache.flink.streaming.api.datastream.DataStream;
                public class Example {
                    public static Object define(org.apache.flink.streaming.api.environment.StreamExecutionEnvironment env) {
                        %s
                        return changes;
                    }
                }""".formatted(
                        Manual.blocks("docs/datastream.md", "java", source).get(0)));
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", file.toString()))
                .isZero();
        try (UserJob job = new UserJob();
                URLClassLoader loader =
                        new URLClassLoader(new URL[] {folder.toUri().toURL()})) {
            @SuppressWarnings("unchecked")
            DataStream<ScopedChange> changes = (DataStream<ScopedChange>) loader.loadClass("Example")
                    .getMethod("define", StreamExecutionEnvironment.class)
                    .invoke(null, job.environment());
            job.environment().enableCheckpointing(200);
            KeptChanges.attach(changes, job.sinkId("rows"));
            changes.filter(change -> change.table().equals("public.orders"))
                    .addSink(new Amounts(job.sinkId("amounts")));
            job.start()
                    .awaitRows(
                            "rows",
                            List.of(
                                    "customers|1|de",
                                    "customers|2|fr",
                                    "orders|1|1|EU|10.00",
                                    "orders|2|2|EU|2.50",
                                    "orders|3|3|EU|4.00",
                                    "products|1|tap"));

            source.execute("ALTER TABLE products ADD colour text; ALTER TABLE customers ADD note text");
            source.execute(
                    "UPDATE products SET colour = 'red'; UPDATE customers SET note = 'x'; DELETE FROM orders WHERE id > 1");
            job.awaitRows(
                    "rows", List.of("customers|1|de", "customers|2|fr", "orders|1|1|EU|10.00", "products|1|tap|red"));
            job.awaitRows(
                    "amounts",
                    List.of("1|20.00", "2|a row that left has only its key", "3|a row that left has only its key"));
        }
    }

    private UserJob readme() {
        UserJob job = new UserJob();
        run(job, Manual.blocks("README.md", "sql", source).get(0));
        return job;
    }

    /** SET is the client's own statement, and its interval would only slow the test. */
    private static void run(UserJob job, String script) {
        for (String statement : Manual.statements(script)) {
            if (statement.startsWith("INSERT")) {
                job.insert(statement);
            } else if (statement.startsWith("SELECT")) {
                job.keep("totals", statement);
            } else if (!statement.startsWith("SET")) {
                job.sql(statement);
            }
        }
    }

    private static final class Amounts extends Kept<ScopedChange> {
        Amounts(String id) {
            super(id);
        }

        @Override
        public void invoke(ScopedChange change, Context context) {
            long id = (Long) change.value("id");
            try {
                put("" + id, id + "|" + ((BigDecimal) change.value("amount")).multiply(BigDecimal.valueOf(2)));
            } catch (IllegalArgumentException e) {
                put("" + id, id + "|" + e.getMessage().replaceFirst(".*: ", ""));
            }
        }
    }
}
