package io.penstock.tests.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.support.LogProbe;
import io.penstock.tests.support.MysqlDatabase;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Logged statements that change captured rows without saying so, read by an account that sees only its own database. */
class HiddenEffectTest extends MysqlFixture {
    private static final String AS_STATEMENTS = "SET binlog_format = STATEMENT";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            hidden from the account | INSERT INTO $hidden.triggering VALUES (1)
            hidden from the account | UPDATE $hidden.seen SET r = 'US'
            stored function         | INSERT INTO other VALUES (touch())
            stored function         | INSERT INTO other VALUES ($hidden.touch())
            is a view               | INSERT INTO other SELECT n FROM calling
            have had triggers       | CREATE TRIGGER brief AFTER INSERT ON other FOR EACH ROW DELETE FROM orders; INSERT INTO other VALUES (1); DROP TRIGGER brief
            a temporary table       | CREATE TEMPORARY TABLE orders (id integer); TRUNCATE orders
            """)
    void whatCannotBeSeenToBeHarmlessIsNotPassedOver(String evidence, String statements) {
        String hidden = createHiddenWays();
        try (LogProbe log = new LogProbe(sync)) {
            source.inOwnSession((AS_STATEMENTS + "; " + statements.replace("$hidden", hidden)).split("; "));

            log.assertRefuses(ErrorCode.STATEMENT_LOGGED, evidence);
            assertThat(log.truncates()).isZero();
        }
    }

    /** The last is what pt-table-checksum sends. */
    @Test
    void whatCanBeIsPassedOver() {
        String hidden = createHiddenWays();
        try (LogProbe log = new LogProbe(sync)) {
            if (!source.server().isMariaDb()) {
                // MySQL logs which databases a statement has used.
                source.inOwnSession(AS_STATEMENTS, "INSERT INTO %s.beats VALUES (1)".formatted(hidden));
            }
            source.inOwnSession(
                    AS_STATEMENTS,
                    "INSERT INTO other (id) VALUE (extract(YEAR FROM now())) ON DUPLICATE KEY UPDATE id = VALUES(id)",
                    "UPDATE other AS a JOIN (SELECT id, r FROM other, (SELECT 1 AS r FROM DUAL) AS o) AS b USING (id) SET a.id = 7",
                    "REPLACE INTO other SELECT count(*) + bit_xor(cast(crc32(concat_ws('#', convert(r USING utf8mb4))) AS unsigned)) % 9 FROM orders FORCE INDEX (`PRIMARY`)");
            source.execute("INSERT INTO orders VALUES (7, 'EU')");

            assertThat(log.catchUp().idsOf("orders")).containsExactly("7");
        }
    }

    @Tag("long")
    @Test
    void aJobCopiesItsTablesAgain() {
        String hidden = createHiddenWays();
        sync.start().catchUp();

        source.inOwnSession(AS_STATEMENTS, "CREATE TEMPORARY TABLE orders (id integer)", "TRUNCATE orders");
        sync.catchUp().assertTargetEqualsSource();
        source.inOwnSession(AS_STATEMENTS, "INSERT INTO %s.triggering VALUES (1)".formatted(hidden));
        sync.catchUp().assertTargetEqualsSource();

        assertThat(targetIds()).isEmpty();
    }

    /** Returns the name of a database that the account cannot see. */
    private String createHiddenWays() {
        MysqlDatabase hidden = MysqlDatabase.source(source.server());
        String touch =
                "CREATE FUNCTION touch() RETURNS integer DETERMINISTIC BEGIN DELETE FROM %s.orders; RETURN 5; END"
                        .formatted(source.name());
        source.inOwnSession(
                ORDERS,
                "INSERT INTO orders VALUES (1, 'EU')",
                "CREATE TABLE other (id integer PRIMARY KEY)",
                touch,
                "CREATE VIEW calling AS SELECT touch() AS n");
        hidden.inOwnSession(
                touch,
                "CREATE TABLE beats (id integer PRIMARY KEY)",
                "CREATE TABLE triggering (id integer PRIMARY KEY)",
                "CREATE TRIGGER spread AFTER INSERT ON triggering FOR EACH ROW DELETE FROM %s.orders"
                        .formatted(source.name()),
                "CREATE VIEW seen AS SELECT * FROM %s.orders".formatted(source.name()));
        source.execute("GRANT TRIGGER ON %s.* TO %s".formatted(source.name(), readAsPlainAccount()));
        // Whoever may see InnoDB's ids need not wait for a new table's second to pass.
        source.execute("GRANT PROCESS ON *.* TO reader_" + source.name());
        sync.wholeTable("orders");
        return hidden.name();
    }
}
