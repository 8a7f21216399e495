package io.penstock.tests.servers;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.support.Sql;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A vttablet and its mysqld. The harness runs the mysqld, since mysqlctl would initialise each one afresh. */
final class VitessTablet {
    // A replica logs in to its primary with its own password, which may have at most 32 characters.
    private static final String REPLICATION_PASSWORD =
            UUID.randomUUID().toString().replace("-", "");

    private final VitessSite site;
    private final String keyspace;
    private final String shard;
    private final MysqlInstance mysql = MysqlInstance.onThisMachine(MysqlVersion.MYSQL_8_4);
    private final Daemon vttablet;

    /** Starts a replica, which follows the shard's primary if there is one. */
    VitessTablet(VitessSite site, String keyspace, String shard, Map<String, String> overrides) {
        this.keyspace = keyspace;
        this.site = site;
        this.shard = shard;
        site.onClose(mysql::close);
        // The tablet's pools alone can exceed the stock limit.
        Map<String, String> settings = new HashMap<>(Map.of("max_connections", "500"));
        settings.putAll(overrides);
        mysql.create(settings);
        mysql.start();
        createReplicationAccount();
        vttablet = site.server(alias(), "vttablet", Ports.pick(), flags());
        vttablet.start();
    }

    String shard() {
        return shard;
    }

    /** Returns the tablet's number, which is also its mysqld's server_id. */
    int id() {
        return mysql.port();
    }

    String alias() {
        return "%s-%010d".formatted(VitessSite.CELL, id());
    }

    Connection connect() {
        return mysql.connect("vt_" + keyspace);
    }

    String url() {
        return mysql.url("vt_" + keyspace);
    }

    void restart() {
        vttablet.start();
    }

    void promote() {
        vttablet.retry(
                "a primary for " + shard,
                () -> site.control("PlannedReparentShard", "--new-primary=" + alias(), keyspace + "/" + shard));
        vttablet.retry("the database of " + shard, () -> connect().close());
    }

    void awaitCatchingUpWith(VitessTablet primary) {
        String position = primary.query("SELECT @@global.gtid_executed");
        await("the replica of " + shard, "SELECT gtid_subset('" + position + "', @@global.gtid_executed)");
    }

    /** Waits until a reshard has copied this tablet's rows, and follows the old shard's log. */
    void awaitWorkflow() {
        await("the workflow on " + shard, """
                SELECT count(*) FROM _vt.vreplication
                WHERE state = 'Running' AND pos <> '' AND NOT EXISTS (SELECT 1 FROM _vt.copy_state)""");
    }

    private void await(String what, String condition) {
        vttablet.retry(what, () -> assertThat(query(condition)).isEqualTo("1"));
    }

    private String query(String sql) {
        try (Connection connection = connect()) {
            return Sql.query(connection, sql).get(0);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private void createReplicationAccount() {
        try (Connection connection = mysql.connect("")) {
            Sql.execute(connection, """
                    SET sql_log_bin = 0;
                    CREATE USER vt_repl IDENTIFIED BY '%s';
                    GRANT REPLICATION SLAVE ON *.* TO vt_repl""".formatted(REPLICATION_PASSWORD));
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private List<String> flags() {
        Path credentials = mysql.folder().resolve("credentials.json");
        Folders.writePrivate(credentials, """
                {"root": ["%s"], "vt_repl": ["%s"]}""".formatted(mysql.password(), REPLICATION_PASSWORD));
        List<String> flags = new ArrayList<>(List.of(
                "--tablet-path=" + alias(),
                "--tablet-hostname=" + mysql.host(),
                "--init-keyspace=" + keyspace,
                "--init-shard=" + shard,
                "--init-tablet-type=replica",
                "--health-check-interval=1s",
                "--service-map=grpc-queryservice,grpc-tabletmanager,grpc-updatestream",
                "--db-host=" + mysql.host(),
                "--db-port=" + mysql.port(),
                "--db-credentials-file=" + credentials));
        for (String role : List.of("allprivs", "app", "appdebug", "dba", "filtered")) {
            flags.add("--db-" + role + "-user=root");
        }
        return flags;
    }
}
