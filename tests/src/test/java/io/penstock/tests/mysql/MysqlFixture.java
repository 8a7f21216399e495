package io.penstock.tests.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.servers.MysqlServer;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A new source and target on the shared server for each test, and a pipeline between them. */
abstract class MysqlFixture {
    static final String ORDERS = "CREATE TABLE orders (id integer PRIMARY KEY, r varchar(8))";
    /** A crash of such a server takes nothing from its binlog, and so has no table copied again. */
    static final Map<String, String> DURABLE = Map.of("sync_binlog", "1", "innodb_flush_log_at_trx_commit", "1");

    private final List<AutoCloseable> ownServers = new ArrayList<>();
    MysqlDatabase source;
    MysqlDatabase target;
    Sync sync;

    @BeforeEach
    void createDatabases() {
        source = MysqlDatabase.source(Servers.sharedMysql());
        target = MysqlDatabase.target(Servers.sharedMysql());
        sync = new Sync(source, target);
    }

    @AfterEach
    void release() throws Exception {
        sync.close();
        source.release();
        target.release();
        for (AutoCloseable server : ownServers) {
            server.close();
        }
    }

    /** As a stock server is. MariaDB always has them. */
    static Map<String, String> withoutGtids() {
        return Servers.sharedMysql().isMariaDb()
                ? Map.of()
                : Map.of("gtid_mode", "OFF", "enforce_gtid_consistency", "OFF");
    }

    /** Closes it after the test. */
    MysqlServer own(MysqlServer server) {
        ownServers.add(server);
        return server;
    }

    void useSourceOn(MysqlServer server) {
        useSource(MysqlDatabase.source(server));
    }

    void useSource(MysqlDatabase database) {
        sync.close();
        source.release();
        source = database;
        sync = new Sync(source, target);
    }

    /** A live pipeline of one table, with one row inside its filter and one outside. */
    void startOrders() {
        source.execute(ORDERS + "; INSERT INTO orders VALUES (1, 'EU'), (2, 'US')");
        sync.table("orders", "r = 'EU'").start().catchUp();
    }

    /** Has the pipeline read its source with the manual's grants and no more, and returns the account's name. */
    String readAsPlainAccount() {
        String account = "reader_" + source.name();
        source.inOwnSession(
                "CREATE USER %s IDENTIFIED BY 'reader'".formatted(account),
                "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + account,
                "GRANT SELECT ON %s.* TO %s".formatted(source.name(), account));
        sync.urls(source.server().url(source.name(), account, "reader"), target.url());
        return account;
    }

    /** A server keeps the files that a reader has open, until it notices that the reader has gone. */
    void purgeOlderFiles() {
        Wait.until("the older files are purged", () -> {
            List<String> files = source.query("SHOW BINARY LOGS");
            source.execute("PURGE BINARY LOGS TO '%s'".formatted(files.get(files.size() - 1)));
            return files.size() == 1;
        });
    }

    List<String> targetIds() {
        return target.query("SELECT id FROM orders ORDER BY id");
    }

    void assertCheckRefuses(ErrorCode code, String... words) {
        Cli.Result check = Cli.runHere("check", sync.file());
        assertThat(check.lastLine()).startsWith(code + ": ").contains(words);
        assertThat(check.exitCode()).isEqualTo(code.exitCode());
    }
}
