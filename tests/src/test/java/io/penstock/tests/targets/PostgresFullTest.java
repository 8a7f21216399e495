package io.penstock.tests.targets;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.tests.servers.MediaWiki;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.servers.Zabbix;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.SchemaDump;
import io.penstock.tests.support.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What {@code create: full} gives from Postgres to Postgres, by pg_dump and by what the application's statements then do. */
class PostgresFullTest extends TargetFixture {
    private static final List<String> SHOP_TABLES = List.of("customers", "orders", "bookings", "audit");
    private static final String LISTED = "source: .*(lost_|#\\+#|POLICY|ROW LEVEL SECURITY).*";

    private static final String LATER_CODE = """
            CREATE OR REPLACE FUNCTION joined(text, text) RETURNS text IMMUTABLE LANGUAGE sql AS $$ SELECT concat_ws('; ', $1, $2) $$;
            DROP PROCEDURE rename_all; DROP RULE kept ON bookings; ALTER TABLE bookings ENABLE TRIGGER switched_off;
            DROP VIEW reports.all_names; ALTER VIEW reports.names RENAME COLUMN soundex TO sound;
            CREATE VIEW reports.all_names AS SELECT count(*) FROM reports.names;
            ALTER SEQUENCE invoice_numbers INCREMENT 3; CREATE SEQUENCE later; ALTER TABLE customers RESET (fillfactor);
            COMMENT ON TABLE customers IS 'Another'; COMMENT ON VIEW reports.names IS NULL; COMMENT ON COLUMN orders.net IS 'New';
            CREATE INDEX orders_by_customer ON orders (customer); ALTER TABLE orders ADD CONSTRAINT once UNIQUE (day, id, net);
            CREATE TABLE orders_2025 PARTITION OF orders FOR VALUES FROM ('2025-01-01') TO ('2026-01-01');
            ALTER TABLE orders_2023 RENAME TO orders_old; ALTER TABLE bookings DROP CONSTRAINT no_overlap;
            INSERT INTO orders (id, day, customer, net) VALUES (5, '2025-05-01', 1, 50); INSERT INTO bookings (room, span) VALUES (1, '[2,6)')
            """;

    private static final String LATER_TABLES = """
            DROP TABLE orders_old; ALTER TABLE orders DETACH PARTITION orders_2025;
            CREATE TABLE orders_2025_h1 PARTITION OF orders FOR VALUES FROM ('2025-01-01') TO ('2025-07-01');
            INSERT INTO orders (id, day, customer, net) VALUES (6, '2025-02-01', 2, 60);
            CREATE FUNCTION initial(text) RETURNS text IMMUTABLE RETURN left($1, 1);
            ALTER TABLE customers ADD initial text GENERATED ALWAYS AS (initial(name)) STORED, ALTER shouted DROP EXPRESSION;
            UPDATE customers SET shouted = 'own'
            """;

    @BeforeEach
    void betweenTwoDatabases() {
        between(PostgresDatabase.source(Servers.sharedPostgres()), PostgresDatabase.target(Servers.sharedPostgres()));
        sync.onTarget("create", "full");
    }

    @Test
    void theTargetHasTheSourcesSchemaAndFollowsIt() throws IOException {
        createShop();
        sync.wholeTable("*");
        useBareAccount();
        assertNoSuperuser(applyFixes());

        assertThat(check())
                .contains(
                        "the operator public.#+#",
                        "the view public.lost_by_operator",
                        "lost_not_valid",
                        "the policy low_rooms",
                        "ROW LEVEL SECURITY",
                        "owners, grants");
        sync.start();
        awaitSameSchema();
        assertThat(building().leftOut()).hasSize(7);
        assertThat(target.query("SELECT sum FROM reports.totals ORDER BY id")).containsExactly("50", "50");

        source.execute(
                "INSERT INTO customers (name) VALUES ('cy'); UPDATE orders SET net = net + 1; DELETE FROM bookings WHERE id = 2");
        source.execute(LATER_CODE);
        awaitSameSchema();
        assertSameRows();

        source.execute(LATER_TABLES);
        awaitSameSchema();
        assertSameRows();
        assertThat(target.query("SELECT id FROM orders_2025")).containsExactly("5");
        assertThat(check().contains("the names of NOT NULL constraints"))
                .isEqualTo(Servers.sharedPostgres().majorVersion() >= 18);
        assertThat(sync.retries()).isEmpty();

        target.execute(
                "SET session_replication_role = replica; DELETE FROM customers WHERE id = 3; RESET session_replication_role");
        assertThat(Cli.runHere("verify", sync.file(), "--repair").output()).contains("missing");
        assertSameRows();

        sync.stop();
        target.execute(
                "INSERT INTO audit VALUES (0); SELECT setval('audit_id_seq', 100); INSERT INTO customers (id, name) VALUES (9, 'di')");
        assertThat(target.value("SELECT concat(changes, initial, label(c)) FROM customers c WHERE id = 9"))
                .isEqualTo("1d9 di");
        assertThat(target.value("SELECT what FROM audit WHERE id = 101")).isEqualTo("changed 9");
    }

    @Test
    void whatReadsBeyondThePipelineIsListed() throws IOException, InterruptedException {
        createShop();
        source.execute("""
                COMMENT ON COLUMN customers.changes IS 'secret'; COMMENT ON TABLE bookings IS 'secret';
                CREATE MATERIALIZED VIEW changed AS SELECT changes FROM customers; CREATE VIEW over_changed AS TABLE changed;
                CREATE VIEW rooms AS SELECT room FROM bookings; CREATE FUNCTION rooms() RETURNS bigint LANGUAGE sql AS 'SELECT count(*) FROM rooms'
                """);
        sync.table("customers", Map.of("where", "id = 1", "exclude", List.of("changes")))
                .table("orders", "customer = 1")
                .wholeTable("audit");

        String plan = check();
        runUntilCaughtUp();

        assertThat(plan)
                .containsPattern("the trigger counted of public.customers, because .*changes")
                .containsPattern("the materialized view public.changed, because .*changes")
                .containsPattern("the view public.over_changed, because")
                .containsPattern("the view public.rooms, because public.bookings")
                .containsPattern("the function public.rooms\\(\\), because public.bookings");
        assertThat(SchemaDump.of(target))
                .noneMatch(statement -> statement.matches(".*(secret|bookings|rooms|TRIGGER counted).*"));
        assertThat(target.query("SELECT concat(name, sum) FROM reports.totals")).containsExactly("ann50");
        assertThat(sync.difference("orders", "*")).isEmpty();
    }

    @Test
    void theApplicationsOwnTableGainsTheSourcesPartitions() {
        String schema = """
                CREATE TABLE events (id integer, day date, PRIMARY KEY (id, day)) PARTITION BY RANGE (day);
                CREATE TABLE january PARTITION OF events FOR VALUES FROM ('2025-01-01') TO ('2025-02-01');
                CREATE TABLE visits (id integer PRIMARY KEY) PARTITION BY LIST (id); CREATE TABLE other_visits PARTITION OF visits DEFAULT
                """;
        source.execute(schema + "; INSERT INTO events VALUES (1, '2025-01-05'); INSERT INTO visits VALUES (1), (2)");
        target.execute(schema);
        sync.wholeTable("events")
                .wholeTable("visits")
                .onTarget("create", "keys")
                .start()
                .catchUp();

        source.execute("""
                CREATE TABLE february PARTITION OF events FOR VALUES FROM ('2025-02-01') TO ('2025-03-01') PARTITION BY HASH (id);
                CREATE TABLE all_february PARTITION OF february FOR VALUES WITH (MODULUS 1, REMAINDER 0); INSERT INTO events VALUES (2, '2025-02-05');
                DELETE FROM visits WHERE id = 1; CREATE TABLE first_visits PARTITION OF visits FOR VALUES IN (1); INSERT INTO visits VALUES (1)
                """);
        sync.catchUp().assertTargetEqualsSource();
        sync.stop();
        source.execute(
                "CREATE TABLE march PARTITION OF events FOR VALUES FROM ('2025-03-01') TO ('2025-04-01'); INSERT INTO events VALUES (3, '2025-03-05')");
        sync.start().catchUp().assertTargetEqualsSource();
        assertThat(SchemaDump.difference(source, target)).isEmpty();

        source.execute("DROP TABLE january, february");
        sync.await(
                "the partition that Penstock made is dropped",
                () -> target.value("SELECT to_regclass('february')") == null);
        sync.catchUp().assertTargetEqualsSource();
        assertThat(SchemaDump.difference(source, target))
                .isNotEmpty()
                .allMatch(line -> line.matches("target: .*january.*"));
        assertThat(sync.retries()).isEmpty();
    }

    @Test
    @Tag("long")
    void migrationsThatMoveWhatOthersRestOnAreFollowed() throws IOException {
        createShop();
        sync.wholeTable("*").onTarget("on-drop", "drop").start();
        awaitSameSchema();

        for (String migration : List.of(
                "ALTER TABLE customers RENAME name TO called; ALTER TABLE orders RENAME day TO on_day",
                """
                DROP MATERIALIZED VIEW reports.totals; ALTER TABLE orders DROP total; ALTER TABLE orders ALTER net TYPE numeric(12, 2);
                ALTER TABLE orders ADD total numeric GENERATED ALWAYS AS (gross(net) + 1) STORED, ADD note text;
                CREATE MATERIALIZED VIEW reports.totals AS SELECT sum(total) FROM orders
                """,
                "CREATE TABLE loaded (LIKE orders INCLUDING ALL); INSERT INTO loaded (id, on_day, net) VALUES (7, '2022-02-02', 7)",
                "ALTER TABLE orders ATTACH PARTITION loaded FOR VALUES FROM ('2022-01-01') TO ('2023-01-01')",
                "CREATE TABLE lines (id integer PRIMARY KEY, of integer, day date, FOREIGN KEY (of, day) REFERENCES orders)",
                "ALTER TABLE orders DETACH PARTITION orders_2023; DROP TABLE orders_2023",
                "ALTER TABLE orders RENAME TO sales; ALTER TABLE bookings RENAME TO stays",
                "ALTER SEQUENCE customers_id_seq RENAME TO numbers; ALTER FUNCTION doubled RENAME TO twice; ALTER FUNCTION note RENAME TO remark",
                "CREATE DOMAIN small AS integer DEFAULT 1 NOT NULL CHECK (VALUE < 9); ALTER TYPE summary ADD ATTRIBUTE most numeric",
                "ALTER TABLE customers DROP called CASCADE; DROP FUNCTION gross CASCADE")) {
            source.execute(migration);
            awaitSameSchema();
        }

        for (String table : List.of("customers", "sales", "stays", "audit")) {
            assertThat(target.rows(table, "*", "true")).as(table).isEqualTo(source.rows(table, "*", "true"));
        }
    }

    @Test
    @Tag("long")
    void aPartitionThatIsGainedDuringTheFirstCopyGetsItsRows() {
        source.execute("""
                CREATE TABLE events (id integer PRIMARY KEY) PARTITION BY RANGE (id); CREATE TABLE low PARTITION OF events FOR VALUES FROM (1) TO (1000);
                INSERT INTO events SELECT generate_series(1, 800); ANALYZE events
                """);
        sync.wholeTable("events").onSource("copy-rows-per-second", 100).start();
        sync.awaitProgress("the copy has begun", progress -> progress.copiedRows() > 0);

        source.execute(
                "CREATE TABLE high PARTITION OF events FOR VALUES FROM (1000) TO (2000); INSERT INTO events VALUES (1000)");

        sync.catchUp().assertTargetEqualsSource();
        assertThat(sync.progress().copiedRows()).isEqualTo(801);
    }

    @Test
    @Tag("long")
    void aRestoreFiresNoTrigger() throws IOException, InterruptedException {
        createShop();
        SHOP_TABLES.forEach(sync::wholeTable);
        sync.backup(Map.of());
        runUntilCaughtUp();
        succeeding("remove");

        Cli.Result restore = Cli.runHere("restore", sync.backupPath(), "--target", target.url(), "--replace");

        assertThat(restore.exitCode()).as(restore.output()).isZero();
        sync.assertTargetEqualsSource();
    }

    @Test
    @Tag("long")
    void otherNamesAreUsedOrListed() throws IOException, InterruptedException {
        createShop();
        SHOP_TABLES.forEach(sync::wholeTable);
        sync.table("bookings", Map.of("rename", "stays")).onTarget("schemas", Map.of("public", "shop"));

        List<String> leftOut = runUntilCaughtUp();

        assertThat(SchemaDump.of(target))
                .as("%s", leftOut)
                .filteredOn(statement -> statement.matches(".*\\bpublic\\.(?!soundex|mood).*"))
                .isEmpty();
        assertThat(target.query("SELECT tableoid::regclass FROM shop.orders WHERE id IN (1, 4) ORDER BY id"))
                .containsExactly("shop.orders_2023", "shop.orders_other");
        assertThat(target.value("SELECT names FROM reports.all_names")).isEqualTo("ann, bob");
        target.execute(
                "SET search_path = shop; SELECT setval('audit_id_seq', 100); INSERT INTO customers (id, name) VALUES (9, 'di')");
        assertThat(target.value("SELECT what FROM audit WHERE id = 101")).isEqualTo("changed 9");
        assertThatThrownBy(() -> target.execute("INSERT INTO stays OVERRIDING SYSTEM VALUE VALUES (9, 1, '[2,3)')"))
                .hasStackTraceContaining("no_overlap");
    }

    @Test
    @Tag("long")
    void mediaWiki() throws InterruptedException {
        source.execute(MediaWiki.postgresSchema());
        sync.wholeTable("*");
        List.of("oldimage", "user_newtalk", "querycache", "querycachetwo", "searchindex")
                .forEach(table -> sync.table(table, Map.of("copy-only", true)));
        assertOnlyGrantsAreLeftOut();
    }

    @Test
    @Tag("long")
    void zabbix() throws InterruptedException {
        source.execute(Zabbix.postgresSchema());
        sync.wholeTable("*");
        assertOnlyGrantsAreLeftOut();
        assertThat(target.query("SELECT tgname FROM pg_trigger WHERE NOT tgisinternal"))
                .isNotEmpty();
    }

    private void assertOnlyGrantsAreLeftOut() throws InterruptedException {
        assertThat(runUntilCaughtUp()).singleElement().asString().contains("owners, grants");
        assertThat(SchemaDump.difference(source, target)).isEmpty();
    }

    @Test
    void aRestoreHasTheSourcesSchemaToo() throws IOException {
        createShop();
        sync.wholeTable("*").withoutTarget().backup(Map.of());
        assertThat(Cli.runHere("copy", sync.file()).exitCode()).isZero();

        Cli.Result restore = Cli.run("restore", sync.backupPath(), "--target", target.url(), "--create", "full");

        assertThat(restore.exitCode()).as(restore.output()).isZero();
        assertThat(unlisted()).as(restore.output()).isEmpty();
        assertSameRows();
        assertThat(target.value("INSERT INTO customers (name) VALUES ('new') RETURNING id"))
                .isEqualTo(source.value("SELECT max(id) + 1 FROM customers"));
    }

    /** In parts, since the driver cannot tell where a BEGIN ATOMIC body ends. */
    private void createShop() throws IOException {
        String script = Files.readString(Cli.HOME.resolve("tests/src/test/resources/schemas/postgres-shop.sql"));
        for (String part : script.split("(?<=END;\n)")) {
            source.execute(part);
        }
    }

    /** pg_dump fails where an object is dropped under it, and is then tried again. */
    private void awaitSameSchema() {
        Wait.patiently("the schemas are the same").untilAsserted(() -> {
            sync.catchUp();
            assertThat(building().pending()).isEmpty();
            assertThat(unlisted()).as("with %s", building()).isEmpty();
        });
        sync.catchUp();
    }

    private List<String> unlisted() {
        return SchemaDump.difference(source, target).stream()
                .filter(line -> !line.matches(LISTED))
                .toList();
    }

    /** A trigger that had fired would have counted a change twice, and added to the audit. */
    private void assertSameRows() {
        SHOP_TABLES.forEach(table ->
                assertThat(target.rows(table, "*", "true")).as(table).isEqualTo(source.rows(table, "*", "true")));
    }
}
