package io.penstock.tests.targets;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.MysqlServer;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.servers.VitessCluster;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.SchemaDump;
import io.penstock.tests.vitess.ShardedTables;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.awaitility.core.ConditionTimeoutException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Under {@code create: full}, SHOW CREATE of a MySQL or MariaDB target is the source's, but for what {@code check} lists. */
class MysqlFullTest extends TargetFixture {
    private static final List<String> TABLES = List.of("orders", "journal", "readings", "stock");
    private static final String SEQUENCES = """
            CREATE SEQUENCE tickets START WITH 5 INCREMENT BY 2; CREATE SEQUENCE spare CYCLE MAXVALUE 9;
            ALTER TABLE stock ADD ticket integer DEFAULT nextval(tickets), PAGE_COMPRESSED = 1;
            CREATE FUNCTION ticket() RETURNS integer NO SQL RETURN NEXT VALUE FOR OWN.tickets
            """;
    private static final String MIGRATION = """
            ALTER TABLE readings ADD PARTITION (PARTITION y2022 VALUES LESS THAN (2023)); INSERT INTO readings (id, day, n) VALUES (3, '2022-05-05', 3);
            ALTER TABLE stock ADD PARTITION (PARTITION south VALUES IN ('AU')); INSERT INTO stock (id, region) VALUES (3, 'AU');
            ALTER TABLE journal COMMENT 'New'; ALTER TABLE users COMMENT '', STATS_SAMPLE_PAGES = DEFAULT;
            ALTER TABLE orders MODIFY note varchar(60) NOT NULL DEFAULT '' COMMENT 'Wider', ADD doubled decimal(9, 2) AS (total * 2) VIRTUAL;
            ALTER TABLE users MODIFY initial char(1) AS (right(whole, 1)) VIRTUAL;
            DROP TRIGGER first; CREATE TRIGGER first BEFORE INSERT ON orders FOR EACH ROW PRECEDES second SET NEW.note = concat(NEW.note, 'A');
            DROP FUNCTION taxed; CREATE FUNCTION taxed(amount decimal(8, 2)) RETURNS decimal(8, 2) DETERMINISTIC RETURN amount * 2;
            CREATE OR REPLACE VIEW checked AS SELECT id, doubled FROM orders; DROP VIEW a_view_of_a_view; CREATE VIEW later AS SELECT * FROM readings;
            INSERT INTO orders (buyer, total) VALUES (1, 20), (1, 30); DELETE FROM orders WHERE total = 20
            """;
    private static final String REPARTITION = """
            ALTER TABLE readings DROP PARTITION y2020; ALTER TABLE readings ADD PARTITION (PARTITION rest VALUES LESS THAN MAXVALUE);
            INSERT INTO readings (id, day, n) VALUES (4, '2030-01-01', 4), (5, '2019-01-01', 5);
            ALTER TABLE readings REORGANIZE PARTITION rest INTO (PARTITION y2023 VALUES LESS THAN (2024), PARTITION rest VALUES LESS THAN MAXVALUE);
            INSERT INTO stock (id, region) VALUES (4, 'JP'); ALTER TABLE stock DROP PARTITION east; ALTER TABLE journal REMOVE PARTITIONING;
            ALTER TABLE users MODIFY whole varchar(50); UPDATE users SET whole = concat('By hand ', id); ALTER TABLE users MODIFY last varchar(25) NOT NULL
            """;

    private static final String OTHER_METHODS = """
            DROP VIEW later; ALTER TABLE stock PARTITION BY RANGE (id) (PARTITION few VALUES LESS THAN (100));
            INSERT INTO stock (id, region) VALUES (5, 'BR'); ALTER TABLE journal PARTITION BY HASH (id) PARTITIONS 3
            """;

    @Test
    void onMysql() throws IOException {
        theApplicationCanUseTheTarget(Servers.sharedMysql(), false);
    }

    @Test
    @Tag("long")
    void onMysqlWithMoreDdl() throws IOException {
        theApplicationCanUseTheTarget(Servers.sharedMysql(), true);
    }

    @Test
    @Tag("long")
    void onMariaDb() throws IOException {
        theApplicationCanUseTheTarget(Servers.sharedMariaDb(), true);
    }

    @Test
    void aRestoreHasTheSourcesSchemaToo() throws IOException {
        shop(Servers.sharedMysql(), Servers.sharedMysql());
        sync.withoutTarget().backup(Map.of()).start().catchUp().stop();

        Cli.Result restore = Cli.run("restore", sync.backupPath(), "--target", target.url(), "--create", "full");

        assertThat(restore.exitCode()).as(restore.output()).isZero();
        assertThat(difference()).as(restore.output()).isEmpty();
        assertSameRows();
    }

    private void theApplicationCanUseTheTarget(MysqlServer server, boolean withMoreDdl) throws IOException {
        shop(server, server);
        if (server.isMariaDb()) {
            onSource(SEQUENCES);
        }
        assertThat(check())
                .contains(
                        "the view lost_secrets, because",
                        "the view lost_in_turn, because",
                        "the procedure lost_outside, because",
                        "the procedure lost_dynamic, because",
                        "the trigger lost_secrecy of users, because",
                        "the trigger lost_last of orders, because",
                        "the expression for lost_length of users, because",
                        "the event lost_nightly, because",
                        "the accounts, grants and definers, because")
                .doesNotContain("Hidden");

        sync.start();
        awaitSameAsSource();
        onSource(MIGRATION);
        awaitSameAsSource();
        if (withMoreDdl) {
            onSource(REPARTITION);
            awaitSameAsSource();
            onSource(
                    server.isMariaDb()
                            ? OTHER_METHODS + "; ALTER TABLE readings RENAME COLUMN n TO amount"
                            : OTHER_METHODS);
            awaitSameAsSource();
        }
        target.execute("SET @penstock = 1; DELETE FROM orders WHERE total = 30; SET @penstock = NULL");
        assertThat(Cli.runHere("verify", sync.file(), "--repair").exitCode()).isZero();
        assertSameRows();
        sync.stop();

        List<String> atSource = source.rows("journal", "*", "1 = 1");
        target.execute("DELETE FROM journal; INSERT INTO orders (id, buyer, total) VALUES (9, 1, 5)");
        assertThat(target.value("SELECT note FROM orders WHERE id = 9")).isEqualTo("Ab");
        assertThat(target.query("SELECT what FROM journal")).containsExactly("sold é😀\\");
        assertThat(target.query("SELECT DISTINCT spent FROM totals")).containsExactly("90.00");
        assertThat(source.rows("journal", "*", "1 = 1")).isEqualTo(atSource);
        if (server.isMariaDb()) {
            target.execute("INSERT INTO stock (id, region) VALUES (9, 'EU')");
            assertThat(target.value("SELECT concat(ticket, ' ', ticket()) FROM stock WHERE id = 9"))
                    .isEqualTo("5 7");
        }
    }

    @Test
    @Tag("long")
    void fromMysqlToMariaDb() throws IOException, InterruptedException {
        betweenTheTwo(Servers.sharedMysqlProper(), Servers.sharedMariaDb());
    }

    @Test
    @Tag("long")
    void fromMariaDbToMysql() throws IOException, InterruptedException {
        betweenTheTwo(Servers.sharedMariaDb(), Servers.sharedMysqlProper());
    }

    private void betweenTheTwo(MysqlServer from, MysqlServer to) throws IOException, InterruptedException {
        shop(from, to);
        if (from.isMariaDb()) {
            onSource(SEQUENCES.replace(", PAGE_COMPRESSED = 1", ""));
        }
        String check = check();

        List<String> leftOut = runUntilCaughtUp();

        assertThat(check).contains(leftOut);
        assertThat(leftOut).allMatch(line -> line.matches(".*(lost_|expression|collation|ticket|spare|definers).*"));
        target.execute("INSERT INTO orders (id, buyer, total) VALUES (9, 1, 5)");
        assertThat(target.value("SELECT note FROM orders WHERE id = 9")).isEqualTo("ab");
        assertThat(target.query("SELECT DISTINCT spent FROM totals")).containsExactly("18.00");
        String partitions = """
                SELECT concat(table_name, partition_name) FROM information_schema.partitions WHERE table_schema = database() AND partition_name IS NOT NULL
                """;
        assertThat(target.query(partitions)).hasSize(6).containsExactlyInAnyOrderElementsOf(source.query(partitions));
    }

    @Test
    @Tag("long")
    void codeFollowsItsTablesToOtherNames() throws IOException, InterruptedException {
        MysqlServer server = Servers.sharedMysql();
        shop(server, server);
        MysqlDatabase other = MysqlDatabase.target(server);
        try {
            onSource("CREATE PROCEDURE doubtful() SELECT journal.id FROM journal");
            sync.onTarget("schemas", Map.of("public", other.name()))
                    .table("journal", Map.of("rename", ((MysqlDatabase) target).name() + ".diary"))
                    .table("users", Map.of("rename", "people", "exclude", List.of("lost_secret")));

            assertThat(runUntilCaughtUp())
                    .filteredOn(line -> !line.matches(".*(lost_|definers).*"))
                    .singleElement()
                    .asString()
                    .startsWith("the procedure doubtful, because it may use the name journal for more than the table");

            other.execute("INSERT INTO orders (id, buyer, total) VALUES (9, 1, 5)");
            assertThat(other.query("SELECT DISTINCT concat(whole, spent) FROM totals"))
                    .containsExactly("Ada L18.00");
            assertThat(other.value("SELECT visits FROM people WHERE id = 1")).isEqualTo("2");
            assertThat(target.query("SELECT id FROM diary")).hasSize(2);
            assertThat(source.query("SELECT id FROM journal")).hasSize(1);
        } finally {
            other.release();
        }
    }

    @Test
    @Tag("long")
    void whatTheAccountsMayNotDoIsListedWithTheGrant() throws IOException, InterruptedException {
        MysqlServer server = Servers.sharedMysql();
        shop(server, server);
        useBareAccount();
        applyFixes();
        assertThat(check())
                .containsPattern("the view checked, because .* GRANT CREATE VIEW ON")
                .containsPattern("the function taxed, because .* GRANT CREATE ROUTINE, ALTER ROUTINE, EXECUTE ON")
                .containsPattern("the trigger first of orders, because .* log_bin_trust_function_creators");

        String name = ((MysqlDatabase) source).name();
        source.execute("""
                CREATE USER reader_%1$s IDENTIFIED BY 'secret'; GRANT SELECT ON %1$s.* TO reader_%1$s;
                GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO reader_%1$s
                """.formatted(name));
        sync.urls(server.url(name, "reader_" + name, "secret"), target.url());
        assertThat(runUntilCaughtUp())
                .anyMatch(line -> line.matches("the view checked, because .* GRANT SELECT, SHOW VIEW ON .*"))
                .anyMatch(line -> line.matches("the triggers of .* GRANT TRIGGER ON .*"))
                .anyMatch(line -> line.matches("the functions and procedures of .* GRANT .*"))
                .anyMatch(line -> line.startsWith("the events of"));
    }

    @Test
    @Tag("long")
    void fromVitess() {
        VitessCluster cluster = Servers.sharedVitess();
        between(new ShardedTables(cluster, false), MysqlDatabase.target(Servers.sharedMysql()));
        MysqlDatabase shard =
                new MysqlDatabase(() -> cluster.connectShard(cluster.shards().get(0)));
        source.execute("""
                CREATE TABLE parts (id integer PRIMARY KEY COMMENT 'Key', n integer, twice integer AS (n * 2) STORED) COMMENT 'Parts' STATS_PERSISTENT = 1
                  PARTITION BY RANGE (id) (PARTITION low VALUES LESS THAN (10));
                CREATE FUNCTION half(n integer) RETURNS integer DETERMINISTIC RETURN n DIV 2; CREATE VIEW halves AS SELECT id, half(twice) AS n FROM parts;
                CREATE TRIGGER raised BEFORE INSERT ON parts FOR EACH ROW SET NEW.n = NEW.n + 1; INSERT INTO parts (id, n) VALUES (1, 1)
                """);
        try {
            sync.wholeTable("parts").onTarget("create", "full").start();
            sync.await("the source's structure", () -> isSettled(() -> SchemaDump.difference(shard, target)));
            source.execute("""
                    ALTER TABLE parts ADD PARTITION (PARTITION high VALUES LESS THAN (20)); INSERT INTO parts (id, n) VALUES (11, 1);
                    CREATE OR REPLACE VIEW halves AS SELECT half(n) AS n FROM parts
                    """);
            sync.catchUp().await("the source's structure", () -> isSettled(() -> SchemaDump.difference(shard, target)));
            sync.assertTargetEqualsSource();
        } finally {
            source.execute("DROP VIEW halves; DROP FUNCTION half");
            shard.disconnect();
        }
    }

    private void shop(MysqlServer from, MysqlServer to) throws IOException {
        between(MysqlDatabase.source(from), MysqlDatabase.target(to));
        try (InputStream schema = getClass().getResourceAsStream("/schemas/mysql-shop.sql")) {
            onSource(new String(schema.readAllBytes(), UTF_8));
        }
        TABLES.forEach(sync::wholeTable);
        sync.table("orders", "total > 0")
                .table("users", Map.of("where", "tenant = 1", "exclude", List.of("lost_secret")))
                .onTarget("create", "full");
    }

    private void onSource(String sql) {
        source.execute(sql.replace("OWN", ((MysqlDatabase) source).name()));
    }

    private void awaitSameAsSource() {
        sync.catchUp();
        try {
            sync.await("the source's structure", () -> isSettled(this::difference));
        } catch (ConditionTimeoutException late) {
            throw new AssertionError("%s%n%s".formatted(String.join("\n", difference()), building()), late);
        }
        sync.catchUp();
        assertSameRows();
    }

    /** A dump fails if the job drops something while it is taken. */
    private static boolean isSettled(Supplier<List<String>> difference) {
        try {
            return difference.get().isEmpty();
        } catch (IllegalStateException dropped) {
            return false;
        }
    }

    private List<String> difference() {
        return SchemaDump.difference(source, target).stream()
                .filter(line -> !line.matches("source: .*lost_.*|target: users: `lost_length` int\\S* DEFAULT NULL"))
                .toList();
    }

    private void assertSameRows() {
        TABLES.forEach(
                table -> assertThat(sync.difference(table, "*")).as(table).isEmpty());
        String columns = "id, whole, initial, visits, lost_length";
        assertThat(target.rows("users", columns, "1 = 1")).isEqualTo(source.rows("users", columns, "tenant = 1"));
    }
}
