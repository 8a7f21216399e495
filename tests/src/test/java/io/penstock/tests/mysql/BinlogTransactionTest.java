package io.penstock.tests.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.LogProbe;
import io.penstock.tests.support.Sql;
import java.sql.Connection;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Transactions that the binlog holds in unusual ways, each turned on by one session. */
class BinlogTransactionTest extends MysqlFixture {
    private final Map<String, Connection> undecided = new HashMap<>();

    /** One that stayed prepared after a failure would hold up every later copy. */
    @AfterEach
    void endXa() {
        undecided.forEach((id, session) -> Sql.execute(session, "XA ROLLBACK '%s'".formatted(id)));
        undecided.values().forEach(Sql::close);
    }

    @Test
    void xaShowsNothingBeforeItsCommitEvenAcrossRestarts() {
        source.execute("CREATE TABLE other (id integer PRIMARY KEY)");
        sync.overTls();
        startOrders();
        prepare(
                "one",
                "INSERT INTO orders SELECT n + 100, 'EU' FROM " + new MysqlTestEngine(source.server()).series(150_000));
        prepare("two", "INSERT INTO orders VALUES (4, 'EU')");
        prepare("other", "INSERT INTO other VALUES (1)");
        source.inOwnSession(
                "XA START 'x'", "INSERT INTO orders VALUES (5, 'EU')", "XA END 'x'", "XA COMMIT 'x' ONE PHASE");
        sync.catchUp().stop();
        assertThat(targetIds()).containsExactly("1", "5");

        decide("two", "ROLLBACK");
        source.execute("DELETE FROM orders WHERE id = 5");
        sync.start().catchUp().stop();
        assertThat(targetIds()).containsExactly("1");

        decide("one", "COMMIT");
        decide("other", "COMMIT");
        sync.start().catchUp().assertTargetEqualsSource();
        assertThat(sync.progress().movedIn()).isEqualTo(150_001);
    }

    @Test
    @Tag("long")
    void theCopyWaitsForAnOlderXaTransaction() {
        source.execute(ORDERS);
        prepare("old", "INSERT INTO orders VALUES (1, 'EU')");

        sync.table("orders", "r = 'EU'").start().await("it says what it waits on", () -> sync.obstacle() != null);
        assertThat(sync.obstacle()).contains("X'6f6c64'");
        decide("old", "COMMIT");

        sync.catchUp();
        assertThat(targetIds()).containsExactly("1");
    }

    /** Once a transaction has touched a table that cannot roll back, MariaDB's binlog keeps even the rows that were undone. */
    @Test
    @Tag("long")
    void workThatASavepointUndidIsLeftOut() {
        useSourceOn(Servers.sharedMariaDb());
        source.execute(ORDERS + "; CREATE TABLE plain (id integer) ENGINE = MyISAM");
        try (LogProbe log = new LogProbe(sync.wholeTable("orders"))) {
            source.inOwnSession(
                    "BEGIN",
                    "INSERT INTO orders VALUES (1, 'EU')",
                    "SAVEPOINT `a b`",
                    "INSERT INTO plain VALUES (1)",
                    "INSERT INTO orders SELECT n + 100, 'EU' FROM "
                            + new MysqlTestEngine(source.server()).series(200_000),
                    "SAVEPOINT inner1",
                    "INSERT INTO orders VALUES (2, 'EU')",
                    "ROLLBACK TO `A B`",
                    "INSERT INTO orders VALUES (3, 'EU')",
                    "COMMIT",
                    "BEGIN",
                    "INSERT INTO orders VALUES (4, 'EU')",
                    "INSERT INTO plain VALUES (2)",
                    "ROLLBACK");

            assertThat(log.catchUp().idsOf("orders")).containsExactly("1", "3");
        }
    }

    @Test
    @Tag("long")
    void compressedTransactionsAndEventsOfOver16MegabytesArriveOnce() {
        boolean mariaDb = source.server().isMariaDb();
        source.execute("CREATE TABLE orders (id integer PRIMARY KEY, big longtext)");
        try (LogProbe log = new LogProbe(sync.overTls().wholeTable("orders"))) {
            source.inOwnSession(
                    mariaDb
                            ? "SET GLOBAL log_bin_compress = ON, GLOBAL log_bin_compress_min_len = 10"
                            : "SET binlog_transaction_compression = ON",
                    "BEGIN",
                    "INSERT INTO orders VALUES (1, repeat('a', 1000))",
                    "SAVEPOINT somewhere",
                    "INSERT INTO orders VALUES (2, repeat('b', 9000000))",
                    "COMMIT",
                    "UPDATE orders SET big = 'c' WHERE id = 1",
                    "DELETE FROM orders WHERE id = 1",
                    mariaDb ? "SET GLOBAL log_bin_compress = OFF" : "SET binlog_transaction_compression = OFF");
            log.catchUp().close();
            source.execute("UPDATE orders SET big = concat(big, 'z')");

            assertThat(log.catchUp().rowsOf("orders"))
                    .extracting(row -> row.text(0) + " " + row.text(1).length() + " "
                            + row.text(1).endsWith("z"))
                    .containsExactly("1 1000 false", "2 9000000 false", "1 1 false", "2 9000001 true");
        }
    }

    @Test
    @Tag("long")
    void aCharacterThatUnicodeLacksStopsOnlyARowThatMatchesUntilItIsCorrected() {
        source.execute(
                "CREATE TABLE orders (id integer PRIMARY KEY, r varchar(8), note varchar(8) CHARACTER SET cp1251)");
        sync.table("orders", "r = 'EU'").start().catchUp();
        source.execute("INSERT INTO orders VALUES (1, 'US', X'98')");
        sync.catchUp();

        source.execute("UPDATE orders SET r = 'EU'");
        sync.assertRefuses(ErrorCode.UNREADABLE_VALUE, "note", "(id)=(1)", "orders");

        source.execute("UPDATE orders SET note = 'ж'");
        sync.start().catchUp().assertTargetEqualsSource();
    }

    private void prepare(String id, String work) {
        Connection session = source.connect();
        undecided.put(id, session);
        Stream.of("XA START '%s'", work, "XA END '%s'", "XA PREPARE '%s'")
                .forEach(sql -> Sql.execute(session, sql.replace("%s", id)));
    }

    private void decide(String id, String outcome) {
        Connection session = undecided.remove(id);
        Sql.execute(session, "XA %s '%s'".formatted(outcome, id));
        Sql.close(session);
    }
}
