package io.penstock.tests.verify;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.TestDatabase;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

/** From each engine into the other. */
@Tag("long")
class AcrossVerifyTest {
    @Nested
    class IntoPostgres extends MysqlVerifyTest {
        @Override
        protected TestDatabase newTarget() {
            return PostgresDatabase.target(Servers.sharedPostgres());
        }

        @Override
        protected String targetSerial() {
            return "serial";
        }

        @Override
        protected String targetRest() {
            return "f real, big text";
        }

        @Override
        protected void assertEqualsSource() {
            assertSamePlainColumns(this);
        }
    }

    @Nested
    class IntoMysql extends PostgresVerifyTest {
        @Override
        protected TestDatabase newTarget() {
            return MysqlDatabase.target(Servers.sharedMysql());
        }

        @Override
        protected String targetSerial() {
            return MysqlVerifyTest.SERIAL;
        }

        @Override
        protected String targetName() {
            return "varchar(8) COLLATE "
                    + (Servers.sharedMysql().isMariaDb() ? "utf8mb4_nopad_bin" : "utf8mb4_0900_bin");
        }

        @Override
        protected String targetRest() {
            return "f double, big longtext";
        }

        @Override
        protected void assertEqualsSource() {
            assertSamePlainColumns(this);
        }

        @Override
        protected void engineCases() {}
    }

    private static void assertSamePlainColumns(VerifySuite suite) {
        String orders =
                "SELECT concat_ws(',', id, r, n, note, price, f, md5(big), customer) FROM v_orders %s ORDER BY id";
        suite.sync.catchUp();
        assertThat(suite.target.query(orders.formatted("")))
                .isEqualTo(suite.source.query(orders.formatted("WHERE r = 'EU'")));
        assertThat(suite.target.query("SELECT name FROM v_customers ORDER BY id"))
                .containsExactly("a", "b");
    }
}
