package io.penstock.tests.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.sources.engine.Admission;
import io.penstock.tests.conformance.Engine;
import io.penstock.tests.conformance.HeldUpCopySuite;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.LogProbe;
import io.penstock.tests.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class MysqlHeldUpCopyTest extends HeldUpCopySuite {
    @Override
    protected Engine engine() {
        return new MysqlTestEngine(Servers.sharedMysql());
    }

    /** MariaDB has its performance schema off, and so does not tell who holds a lock. */
    @Override
    protected String lock(Connection holder, String table) {
        Sql.execute(holder, "LOCK TABLES %s WRITE".formatted(table));
        return Sql.query(holder, "SELECT @@performance_schema").get(0).equals("1")
                ? "the connection %s gives up"
                        .formatted(Sql.query(holder, "SELECT connection_id()").get(0))
                : table + " cannot be read until another connection";
    }

    /** The log has passed the transaction's rows as those of a table that it did not follow. */
    @Test
    void aPreparedXaTransactionHoldsUpOnlyTheCopyAndIsNotLost() throws SQLException {
        create("copied");
        create("steady");
        sync.table("steady", EU).start().catchUp();

        try (Connection open = source.connect()) {
            Sql.execute(
                    open, "XA START 'held'; UPDATE copied SET r = 'EU' WHERE id = 1; XA END 'held'; XA PREPARE 'held'");
            try {
                sync.catchUp().stop().table("copied", EU).start();
                assertOnlyTheCopyWaitsFor("XA transaction X'68656c64'");
            } finally {
                Sql.execute(open, "XA COMMIT 'held'");
            }
        }

        assertCurrent();
    }

    @Test
    void anXaTransactionThatIsPreparedWhileItsTableIsAwaitedArrivesAtItsCommit() throws SQLException {
        create("copied");
        try (LogProbe log = new LogProbe(sync.wholeTable("copied"));
                Connection open = source.connect()) {
            Admission admission = log.admit("copied");
            Sql.execute(
                    open, "XA START 'late'; UPDATE copied SET n = 0 WHERE id = 1; XA END 'late'; XA PREPARE 'late'");
            try {
                log.join(admission);
            } finally {
                Sql.execute(open, "XA COMMIT 'late'");
            }

            assertThat(log.catchUp().idsOf("copied")).containsExactly("1");
        }
    }
}
