package io.penstock.tests.mysql;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.conformance.LargeValueSuite;
import io.penstock.tests.servers.MysqlServer;
import io.penstock.tests.servers.Servers;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** On a server of its own, since every reader of a binlog is sent all of it. */
class MysqlLargeValueTest extends LargeValueSuite {
    private static MysqlServer server;

    @BeforeAll
    static void startServer() {
        server = Servers.newMysql(Map.of("max_allowed_packet", "1G"));
    }

    @AfterAll
    static void stopServer() {
        server.close();
    }

    @Override
    protected Engine engine() {
        return new MysqlTestEngine(server);
    }

    @Override
    protected String longText() {
        return "longtext";
    }

    @Override
    protected String digestOf(String column) {
        return "sha2(%s, 224)".formatted(column);
    }

    @Override
    protected String noise(int length) {
        return "concat(id, to_base64(compress(repeat(sha2(id, 512), 8))), repeat(concat(sha2(id, 512), uuid()), %d))"
                .formatted(length / 164);
    }

    @Test
    void valuesThatGoInPiecesArriveWhole() {
        source.execute(
                "CREATE TABLE t (id integer PRIMARY KEY, n integer, a longtext, b longblob, c json, d longtext CHARSET latin1)");
        String row =
                "INSERT INTO t SELECT %d, 0, repeat('é''世', 90000), repeat(X'00ff5c', 99999), json_array(repeat('世', 99999), 0.10), repeat('é', 200000)";
        source.execute(row.formatted(1));
        sync.wholeTable("t").start();
        assertCurrent();
        source.execute(row.formatted(2));
        source.execute(
                "SET binlog_row_image = MINIMAL; UPDATE t SET a = concat(a, 'x'), b = concat('y', b) WHERE id = 1; SET binlog_row_image = FULL");
        assertCurrent();
    }

    @Test
    @Tag("long")
    @Override
    protected void rowsAtTheLimitPassOneAfterAnotherAndThroughABackup() {
        super.rowsAtTheLimitPassOneAfterAnotherAndThroughABackup();
    }
}
