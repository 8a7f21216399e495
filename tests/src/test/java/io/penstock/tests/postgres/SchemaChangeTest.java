package io.penstock.tests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.LogProbe;
import io.penstock.tests.support.Sql;
import io.penstock.tests.support.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Postgres sends no DDL, yet a change to a captured table must be noticed, with or without a write after it. */
class SchemaChangeTest extends PostgresFixture {
    @BeforeEach
    void createTables() {
        source.execute("""
                CREATE TYPE state AS ENUM ('new'); CREATE TYPE pair AS (a integer);
                CREATE TABLE orders (id integer PRIMARY KEY, r text, n integer, s state[], p pair);
                INSERT INTO orders VALUES (1, 'EU', 1, '{new}', '(1)');
                ALTER TABLE orders ADD added integer DEFAULT 5;
                CREATE TABLE parts (id integer PRIMARY KEY) PARTITION BY RANGE (id);
                CREATE TABLE low PARTITION OF parts FOR VALUES FROM (0) TO (10);
                CREATE TABLE high PARTITION OF parts FOR VALUES FROM (10) TO (20);
                INSERT INTO parts VALUES (1), (11)
                """);
        sync.table("orders", "r = 'EU'").wholeTable("parts").stoppingAtDdl();
    }

    @Test
    void aMigrationDuringTheChecksFailsNothing() throws SQLException {
        source.execute("CREATE TABLE scratch (id integer PRIMARY KEY)");
        sync.wholeTable("s*");
        try (Connection migration = source.connect()) {
            Sql.execute(migration, "BEGIN; DROP TABLE scratch; CREATE TABLE settings (id integer PRIMARY KEY)");
            CompletableFuture<Cli.Result> check =
                    CompletableFuture.supplyAsync(() -> Cli.runHere("check", sync.file()));
            Wait.until(
                    "the check waits for the table",
                    () -> source.number(
                                    "SELECT count(*) FROM pg_locks WHERE NOT granted AND relation = 'scratch'::regclass")
                            > 0);
            Sql.execute(migration, "COMMIT");

            assertThat(check.join().output())
                    .contains("public.settings", "No problems found")
                    .doesNotContain("scratch");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            orders | rewrote     | ALTER TABLE orders ADD more integer DEFAULT 5; ALTER TABLE orders ALTER more TYPE bigint
            orders | rewrote     | ALTER TABLE orders ADD more float8 DEFAULT random(); ALTER TABLE orders ALTER more DROP DEFAULT
            orders | another     | ALTER TABLE orders ADD more integer; UPDATE orders SET more = 1; ALTER TABLE orders DROP more; ALTER TABLE orders ADD more integer
            orders | renamed     | ALTER TABLE orders ADD more integer; UPDATE orders SET more = 1; ALTER TABLE orders RENAME more TO less
            parts  | default     | ALTER TABLE parts ADD more integer DEFAULT 5; CLUSTER low USING low_pkey
            orders | dropped     | ALTER TABLE orders DROP n, ALTER added TYPE integer USING 6; UPDATE orders SET r = 'EU'
            orders | collation   | ALTER TABLE orders ALTER r TYPE text COLLATE "POSIX"
            orders | rewrote     | ALTER TABLE orders ALTER n TYPE integer USING n + 1
            orders | rewrote     | ALTER TABLE orders ALTER added TYPE integer USING 6
            orders | renamed     | ALTER TABLE orders RENAME TO old; CREATE TABLE orders (LIKE old INCLUDING ALL)
            orders | key         | ALTER TABLE orders REPLICA IDENTITY FULL, DROP CONSTRAINT orders_pkey
            orders | enum        | ALTER TYPE state RENAME VALUE 'new' TO 'fresh'
            orders | composite   | ALTER TYPE pair ADD ATTRIBUTE b integer
            orders | attached    | CREATE TABLE child () INHERITS (orders)
            parts  | truncated   | TRUNCATE low
            parts  | detached    | ALTER TABLE parts DETACH PARTITION low
            parts  | attached    | CREATE TABLE top (id integer NOT NULL); INSERT INTO top VALUES (21); ALTER TABLE parts ATTACH PARTITION top DEFAULT
            """)
    void stopsTheReader(String table, String evidence, String ddl) {
        try (LogProbe log = new LogProbe(sync)) {
            source.execute(ddl);

            log.assertRefuses(ErrorCode.SCHEMA_CHANGED, "public." + table, evidence);
        }
    }

    @Test
    void isNoticedByARunningJobWithoutAnyWrite() {
        sync.start().catchUp();

        source.execute("ALTER TABLE orders ALTER n TYPE integer USING n + 1");

        sync.assertRefuses(ErrorCode.SCHEMA_CHANGED, "public.orders", "rewrote");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ALTER TABLE orders ADD more float8 DEFAULT random(); ALTER TABLE orders ALTER more DROP DEFAULT
            ALTER TABLE orders DROP n; ALTER TABLE orders ADD n integer
            DROP TABLE low
            """)
    @Tag("long")
    void isNoticedAfterTheJobWasStopped(String ddl) {
        sync.start().catchUp().stop();

        source.execute(ddl);

        sync.start().assertRefuses(ErrorCode.SCHEMA_CHANGED);
    }

    @Test
    void aColumnIsFollowedFromTheMiddleOfATransactionWithItsType() {
        sync.start().catchUp();
        source.execute("""
                CREATE TYPE size AS ENUM ('small');
                INSERT INTO orders VALUES (2, 'EU'); INSERT INTO parts VALUES (2);
                ALTER TABLE orders ADD size size; ALTER TABLE parts ADD n integer;
                INSERT INTO orders (id, r, size) VALUES (3, 'EU', 'small'); INSERT INTO parts VALUES (12, 1);
                UPDATE parts SET n = 0 WHERE n IS NULL; ALTER TABLE parts ALTER n SET NOT NULL, ALTER n SET DEFAULT 0
                """);

        sync.catchUp().assertTargetEqualsSource();
    }

    @Test
    @Tag("long")
    void whatChangesNoRowDoesNotStopIt() {
        sync.start().catchUp().stop();
        source.execute("VACUUM FULL orders");
        source.execute("REINDEX TABLE CONCURRENTLY orders");
        source.execute(
                "CREATE TABLE other (id integer); ALTER TABLE other ADD n integer; INSERT INTO other VALUES (1)");
        sync.start().catchUp().stop();

        source.execute(
                "CREATE INDEX ON orders (r); ALTER TABLE orders ALTER n SET DEFAULT 3, ALTER r SET NOT NULL, REPLICA IDENTITY FULL");
        source.execute(
                "ALTER TABLE orders ADD passing integer; UPDATE orders SET n = 2; ALTER TABLE orders DROP passing");

        sync.start().catchUp().assertTargetEqualsSource();
    }
}
