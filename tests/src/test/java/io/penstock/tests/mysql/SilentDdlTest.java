package io.penstock.tests.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.LogProbe;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** DDL that looks harmless and changes rows, or what they mean. */
class SilentDdlTest extends MysqlFixture {
    private static final String VISITS =
            "CREATE TABLE orders (id integer PRIMARY KEY, at timestamp NULL, day date AS (cast(at AS date)) STORED, twice integer AS (id * 2) STORED)";

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            the same statement  | ALTER TABLE orders ADD n integer, ALTER n SET DEFAULT 5
            character set       | ALTER TABLE orders ADD s varchar(8) CHARACTER SET latin1; INSERT INTO orders VALUES (1, 'EU', 'Ã©'); ALTER TABLE orders MODIFY s varchar(8) CHARACTER SET utf8mb4
            """)
    void aNewColumnIsNeverGivenWrongValues(String evidence, String statements) {
        useSourceOn(Servers.sharedMariaDb());
        source.execute(ORDERS);
        try (LogProbe log = new LogProbe(sync.wholeTable("orders"))) {
            source.inOwnSession(statements.split("; "));

            log.assertRefuses(ErrorCode.SCHEMA_CHANGED, evidence);
            assertThat(log.rowsOf("orders")).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"ALTER TABLE orders FORCE, ALGORITHM = COPY", "OPTIMIZE TABLE orders"})
    void aRebuildMattersOnlyForAStoredColumnThatDependsOnTheSession(String rebuild) {
        source.execute(VISITS + "; CREATE TABLE plain (id integer PRIMARY KEY, twice integer AS (id * 2) STORED)");
        try (LogProbe log = new LogProbe(sync.wholeTable("orders").wholeTable("plain"))) {
            source.inOwnSession(rebuild.replace("orders", "plain"));
            log.catchUp();
            source.inOwnSession(rebuild);

            log.assertRefuses(ErrorCode.SCHEMA_CHANGED, "orders", "stored generated columns");
        }
    }

    @Tag("long")
    @Test
    void aJobFollowsARebuildInAnotherZoneAndAFiltersNewFunction() {
        source.execute(
                VISITS + "; INSERT INTO orders (id, at) VALUES (1, '2025-01-01 23:00'), (2, '2025-01-01 23:00')");
        source.execute("CREATE FUNCTION wanted(n integer) RETURNS boolean DETERMINISTIC RETURN n = 1");
        sync.table("orders", "wanted(id)");
        target.execute("CREATE TABLE orders (id integer PRIMARY KEY, at timestamp NULL, day date, twice integer)");
        sync.start().catchUp();

        source.inOwnSession("SET time_zone = '+09:00'", "ALTER TABLE orders FORCE, ALGORITHM = COPY");
        sync.catchUp().assertTargetEqualsSource();
        assertThat(target.query("SELECT day FROM orders")).containsExactly("2025-01-02");

        sync.stop();
        source.inOwnSession(
                "DROP FUNCTION wanted", "CREATE FUNCTION wanted(n integer) RETURNS boolean DETERMINISTIC RETURN n = 2");
        sync.start().catchUp();
        assertThat(targetIds()).containsExactly("2");
    }

    @Test
    void aFunctionThatSaysItReadsNothingIsRefusedIfItsBodyDoes() {
        source.execute(ORDERS);
        source.execute(
                "CREATE FUNCTION wanted(n integer) RETURNS boolean DETERMINISTIC RETURN n > (SELECT count(*) FROM orders)");
        sync.table("orders", "wanted(id)");

        assertCheckRefuses(ErrorCode.NONDETERMINISTIC_FILTER, "wanted()");
    }
}
