package io.penstock.tests.verify;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.mysql.MysqlTestEngine;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.Verify;
import org.junit.jupiter.api.Tag;

@Tag("long")
class MysqlVerifyTest extends VerifySuite {
    static final String SERIAL = "integer AUTO_INCREMENT";

    @Override
    protected Engine engine() {
        return new MysqlTestEngine(Servers.sharedMysql());
    }

    @Override
    protected String sourceSerial() {
        return SERIAL;
    }

    @Override
    protected String restartSerial(int next) {
        return "ALTER TABLE v_orders AUTO_INCREMENT = " + next;
    }

    /** Changes that the log never told of leave the job's state wrong too. The repaired rows must not trip it, even after a crash. */
    @Override
    protected void engineCases() {
        ((MysqlDatabase) source)
                .inOwnSession(
                        "SET sql_log_bin = 0",
                        "UPDATE v_orders SET r = 'EU' WHERE id IN (61, 63, 65, 67)",
                        "UPDATE v_orders SET r = 'US' WHERE id = 60");
        assertThat(Verify.differences(sync, 0, "--repair")).hasSize(5);
        source.execute(
                "UPDATE v_orders SET n = 9 WHERE id = 61; DELETE FROM v_orders WHERE id = 63; UPDATE v_orders SET r = 'EU' WHERE id = 60");
        assertEqualsSource();
        sync.crash().start();
        source.execute("UPDATE v_orders SET r = 'US' WHERE id = 65; UPDATE v_orders SET big = 'whole' WHERE id = 67");
        assertEqualsSource();
    }
}
