package io.penstock.tests.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.LogProbe;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the binlog does not say in rows: statements, DDL, and cascades that no link follows. Each stops the reader if, and only if, it can matter. */
class BinlogStatementTest extends MysqlFixture {
    private static final String FAMILY = """
            CREATE TABLE tenants (id integer PRIMARY KEY, name text);
            CREATE TABLE customers (name text, id integer PRIMARY KEY, tenant integer, FOREIGN KEY (tenant) REFERENCES tenants (id) ON DELETE CASCADE);
            CREATE TABLE coupons (id integer PRIMARY KEY);
            CREATE TABLE orders (id integer PRIMARY KEY, customer integer, coupon integer,
                FOREIGN KEY (customer) REFERENCES customers (id) ON DELETE CASCADE ON UPDATE CASCADE,
                FOREIGN KEY (coupon) REFERENCES coupons (id) ON DELETE SET NULL);
            INSERT INTO tenants VALUES (1, ''); INSERT INTO customers VALUES ('', 1, 1); INSERT INTO coupons VALUES (1); INSERT INTO orders VALUES (1, 1, 1)
            """;

    private LogProbe log;

    @AfterEach
    void closeLog() {
        if (log != null) {
            log.close();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            a change to orders | UPDATE orders SET r = 'US'
            a change to orders | /* c */ INSERT LOW_PRIORITY IGNORE `orders` VALUES (9, 'x')
            a change to orders | UPDATE other JOIN (SELECT 1 AS a FROM other WHERE true) AS s JOIN $db.orders AS o SET o.r = 'x'
            a change to orders | DELETE o FROM orders AS o WHERE id = 1
            has triggers       | INSERT INTO triggering VALUES (1)
            is a view          | UPDATE seen SET r = 'x'
            stored function    | DO touch()
            stored function    | INSERT INTO other VALUES (touch())
            """)
    void aStatementThatCanChangeACapturedTableStops(String evidence, String sql) {
        createOrdersAndOthers();

        source.inOwnSession("SET binlog_format = STATEMENT", sql.replace("$db", source.name()));

        log.assertRefuses(ErrorCode.STATEMENT_LOGGED, evidence);
    }

    @Test
    void soDoesLoadData() throws IOException {
        useSourceOn(own(Servers.newMysql(Map.of("secure_file_priv", ""))));
        source.execute(ORDERS);
        log = new LogProbe(sync.wholeTable("orders"));
        Path rows = Files.writeString(sync.file().resolveSibling("rows.txt"), "1\tEU\n");

        source.inOwnSession("SET binlog_format = STATEMENT", "LOAD DATA INFILE '%s' INTO TABLE orders".formatted(rows));

        log.assertRefuses(ErrorCode.STATEMENT_LOGGED, "a change to orders");
    }

    @Test
    void aStatementThatOnlyReadsACapturedTableDoesNot() {
        createOrdersAndOthers();

        source.inOwnSession(
                "SET binlog_format = STATEMENT",
                "REPLACE INTO other SELECT id + 5 FROM orders",
                "SET @n = 3",
                "UPDATE other SET id = @n + floor(rand()) WHERE id IN (SELECT id FROM orders)",
                "DELETE FROM other WHERE 'orders' <> ''");
        source.execute("INSERT INTO orders VALUES (7, 'EU')");

        assertThat(log.catchUp().idsOf("orders")).containsExactly("7");
    }

    /** Each leaves the catalog as it was, so only the binlog can tell. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "ALTER TABLE orders DROP r; ALTER TABLE orders ADD r varchar(8)",
                "ALTER TABLE orders ADD (m integer, n integer NOT NULL); SET sql_log_bin = 0; ALTER TABLE orders MODIFY n integer",
                "ALTER TABLE orders ADD n integer AS (id + 1) STORED",
                "ALTER TABLE orders ADD n integer unsigned; INSERT INTO orders VALUES (5, 'x', 1); ALTER TABLE orders MODIFY n integer",
                "SET sql_log_bin = 0; ALTER TABLE orders ADD n bigint; SET sql_log_bin = 1; INSERT INTO orders VALUES (5, 'x', 1)",
                "ALTER TABLE orders ADD INDEX (r), MODIFY r varchar(1); ALTER TABLE orders MODIFY r varchar(8)",
                "ALTER TABLE orders DROP PRIMARY KEY; ALTER TABLE orders ADD PRIMARY KEY (id)",
                "DROP INDEX `PRIMARY` ON orders; SET sql_log_bin = 0; ALTER TABLE orders ADD PRIMARY KEY (id)",
                "CREATE TABLE ghost LIKE orders; RENAME TABLE other TO other2, orders TO old, ghost TO orders",
                "DROP TABLE IF EXISTS nothing, $db.orders; SET sql_log_bin = 0; " + ORDERS,
                "CREATE TABLE parts LIKE orders; ALTER TABLE parts PARTITION BY HASH (id) PARTITIONS 1; ALTER TABLE parts EXCHANGE PARTITION p0 WITH TABLE orders",
                "DROP DATABASE $db; SET sql_log_bin = 0; CREATE DATABASE $db; USE $db; " + ORDERS,
                "SET sql_log_bin = 0; ALTER TABLE orders CHANGE r s varchar(8); SET sql_log_bin = 1; INSERT INTO orders VALUES (5, 'x')"
            })
    void ddlThatCanChangeColumnsOrRowsStops(String statements) {
        createOrdersAndOthers();

        source.inOwnSession(statements.replace("$db", source.name()).split("; "));

        log.assertRefuses(ErrorCode.SCHEMA_CHANGED, "orders");
        assertThat(log.rowsOf("orders")).isEmpty();
    }

    @Test
    void newColumnsAreTakenInAtTheirPlacesHoweverFarBehindTheReaderIs() {
        createOrdersAndOthers();

        source.inOwnSession(
                "INSERT INTO orders VALUES (5, 'a')",
                "ALTER TABLE orders ADD COLUMN `not null` varchar(8) NULL DEFAULT NULL COMMENT 'DEFAULT 1' AFTER ID, ADD INDEX (r)",
                "INSERT INTO orders VALUES (6, 'b', 'c')",
                "ALTER TABLE orders ADD e enum('x', 'y') FIRST, ADD (m integer unsigned UNIQUE KEY, n date)",
                "INSERT INTO orders VALUES ('y', 7, 'd', 'e', 4294967295, NULL)");

        assertThat(log.catchUp().columnsOf("orders")).containsExactly("e", "id", "not null", "r", "m", "n");
        assertThat(log.rowsOf("orders"))
                .map(row -> IntStream.range(0, row.size())
                        .mapToObj(row::text)
                        .toList()
                        .toString())
                .containsExactly("[5, a]", "[6, b, c]", "[y, 7, d, e, 4294967295, null]");
    }

    @Test
    void truncateIsReadInItsSessionsCharacterSetAndDatabase() {
        source.execute("CREATE TABLE `tâble` (id integer PRIMARY KEY)");
        target.execute("CREATE TABLE `tâble` (id integer PRIMARY KEY)");
        log = new LogProbe(sync.wholeTable("tâble"));

        target.execute("TRUNCATE `tâble`");
        assertThat(log.catchUp().truncates()).isZero();
        target.inOwnSession(
                "SET NAMES latin1",
                "SET @sql = concat('TRUNCATE %s.t', _latin1 X'E2', 'ble')".formatted(source.name()),
                "PREPARE emptying FROM @sql",
                "EXECUTE emptying");

        assertThat(log.catchUp().truncates()).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a delete from       | DELETE FROM customers
            a delete from       | DELETE FROM tenants
            a delete from       | DELETE FROM coupons
            a referenced column | UPDATE customers SET id = 2
            a referenced column | SET binlog_row_image = MINIMAL; UPDATE customers SET id = 2
            a referenced column | ALTER TABLE customers ADD x integer FIRST; UPDATE customers SET id = 2
            a delete from       | CREATE TABLE top (id integer PRIMARY KEY); INSERT INTO top VALUES (1); ALTER TABLE tenants ADD FOREIGN KEY (id) REFERENCES top (id) ON DELETE CASCADE; DELETE FROM top
            """)
    void aCascadeIsNeverMissed(String evidence, String statements) {
        source.execute(FAMILY);
        sync.wholeTable("orders");
        if (logsCascades()) {
            sync.start().catchUp();
            source.inOwnSession(statements.split("; "));
            sync.catchUp().assertTargetEqualsSource();
            return;
        }
        log = new LogProbe(sync).catchUp();

        source.inOwnSession(statements.split("; "));

        log.assertRefuses(ErrorCode.UNLOGGED_CASCADE, "orders", evidence);
    }

    @Test
    void aForeignKeyThatWasDroppedSinceStillCounts() {
        source.execute(FAMILY);
        log = new LogProbe(sync.wholeTable("orders"));

        source.execute("DELETE FROM tenants; ALTER TABLE customers DROP FOREIGN KEY customers_ibfk_1");

        if (!logsCascades()) {
            log.assertRefuses(ErrorCode.UNLOGGED_CASCADE, "tenants");
        }
    }

    @Test
    void aSchemaWithCascadesRunsUntilOneCanMatter() {
        source.execute(FAMILY);
        sync.table("orders", Map.of("exclude", List.of("coupon")));
        Cli.Result check = Cli.runHere("check", sync.file());
        assertThat(check.exitCode()).isZero();
        assertThat(check.output()
                        .contains("Warning: a delete from %s.tenants can cascade to orders".formatted(source.name())))
                .isEqualTo(!logsCascades());
        log = new LogProbe(sync).catchUp();

        source.inOwnSession(
                "INSERT INTO customers VALUES ('', 2, 1)",
                "UPDATE customers SET name = 'longer'",
                "UPDATE tenants SET name = 'x'",
                "DELETE FROM coupons",
                "ALTER TABLE customers ADD x integer FIRST",
                "UPDATE customers SET name = 'other'",
                "ALTER TABLE customers DROP FOREIGN KEY customers_ibfk_1");
        log.catchUp();
        source.inOwnSession(
                "DELETE FROM tenants",
                "SET foreign_key_checks = 0",
                "DELETE FROM customers",
                "INSERT INTO orders VALUES (2, NULL, NULL)");

        assertThat(log.catchUp().idsOf("orders")).endsWith("2");
    }

    private boolean logsCascades() {
        return source.server().version().equals("9");
    }

    private void createOrdersAndOthers() {
        source.execute(ORDERS + """
                ; INSERT INTO orders VALUES (1, 'EU'); CREATE TABLE other (id integer PRIMARY KEY); INSERT INTO other VALUES (1);
                CREATE TABLE triggering (id integer PRIMARY KEY); CREATE TRIGGER spread AFTER INSERT ON triggering FOR EACH ROW DELETE FROM orders;
                CREATE VIEW seen AS SELECT * FROM orders""");
        source.inOwnSession(
                "CREATE FUNCTION touch() RETURNS integer DETERMINISTIC BEGIN DELETE FROM orders; RETURN 5; END");
        log = new LogProbe(sync.wholeTable("orders"));
    }
}
