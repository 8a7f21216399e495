package io.penstock.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.FlinkCluster;
import io.penstock.tests.servers.MysqlServer;
import io.penstock.tests.servers.PostgresServer;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.servers.VitessCluster;
import io.penstock.tests.support.Backups;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TestDatabase;
import io.penstock.tests.support.Wait;
import io.penstock.tests.vitess.ShardedTables;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.awaitility.core.ConditionTimeoutException;

/** One filtered table into a target and a backup, over TLS: just enough to put each library in the jar to work. */
final class SmallPipeline implements AutoCloseable {
    private static final String TABLE = "small_orders";

    private final TestDatabase source;
    private final TestDatabase target;
    private final Sync sync;
    private final List<String> matchingIds = new ArrayList<>();

    private SmallPipeline(TestDatabase source, Path sourceAuthority, TestDatabase target, Path targetAuthority) {
        this.source = source;
        this.target = target;
        String create = "CREATE TABLE %s (id int PRIMARY KEY, region varchar(8))".formatted(TABLE);
        source.execute(create);
        target.execute(create);
        this.sync = new Sync(source, target)
                .urls(withTls(source, sourceAuthority), withTls(target, targetAuthority))
                .table(TABLE, "region = 'eu'")
                .backupEvery(1);
        addRows();
    }

    static SmallPipeline onPostgres() {
        PostgresServer server = Servers.sharedPostgres();
        Path authority = server.caCertificate();
        return new SmallPipeline(
                PostgresDatabase.source(server), authority, PostgresDatabase.target(server), authority);
    }

    static SmallPipeline onMysql() {
        MysqlServer server = Servers.sharedMysql();
        Path authority = server.caCertificate();
        return new SmallPipeline(MysqlDatabase.source(server), authority, MysqlDatabase.target(server), authority);
    }

    static SmallPipeline fromVitess() {
        VitessCluster cluster = Servers.sharedVitess();
        PostgresServer server = Servers.sharedPostgres();
        return new SmallPipeline(
                new ShardedTables(cluster, true),
                cluster.caCertificate(),
                PostgresDatabase.target(server),
                server.caCertificate());
    }

    /** Its process needs the environment of the shared S3 server. */
    SmallPipeline backedUpToS3() {
        sync.backup(Map.of("path", Servers.sharedS3().newLocation()));
        return this;
    }

    Path file() {
        return sync.file();
    }

    String backup() {
        return sync.backupPath();
    }

    /** One that matches, and one that does not. */
    void addRows() {
        int id = 2 * matchingIds.size();
        source.execute("INSERT INTO %s VALUES (%d, 'eu'), (%d, 'us')".formatted(TABLE, id, id + 1));
        matchingIds.add(String.valueOf(id));
    }

    void assertDelivered() {
        assertThat(target.query("SELECT id FROM " + TABLE)).containsExactlyInAnyOrderElementsOf(matchingIds);
        assertThat(Backups.windows(backup())).isNotEmpty();
    }

    /** A failure shows the cluster's logs. */
    void awaitDelivery(FlinkCluster cluster) {
        try {
            Wait.patiently("the rows arrive")
                    .pollInterval(Duration.ofMillis(250))
                    .untilAsserted(this::assertDelivered);
        } catch (ConditionTimeoutException e) {
            throw new AssertionError(cluster.logs(), e);
        }
    }

    @Override
    public void close() {
        sync.close();
        source.release();
        target.release();
    }

    private static String withTls(TestDatabase database, Path authority) {
        String url = database.url();
        return url + (url.contains("?") ? "&" : "?") + "sslmode=verify-full&sslrootcert=" + authority;
    }
}
