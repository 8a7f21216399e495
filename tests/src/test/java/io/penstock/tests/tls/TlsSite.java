package io.penstock.tests.tls;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.Folders;
import io.penstock.tests.servers.MysqlServer;
import io.penstock.tests.servers.PostgresServer;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TestDatabase;
import java.nio.file.Path;
import java.util.Map;

/** A pipeline of one table within one server, for trying URLs on. */
final class TlsSite implements AutoCloseable {
    /** Resolves to loopback for {@link #runElsewhere}, and is in no server's certificate. */
    static final String FAR_HOST = "db.test";

    final TestDatabase source;
    final TestDatabase target;
    final Path authority;
    final Sync sync;

    private TlsSite(TestDatabase source, TestDatabase target, Path authority) {
        this.source = source;
        this.target = target;
        this.authority = authority;
        source.execute("CREATE TABLE orders (id int PRIMARY KEY)");
        this.sync = new Sync(source, target).wholeTable("orders");
    }

    static TlsSite shared(String engine) {
        return switch (engine) {
            case "postgres" -> on(Servers.sharedPostgres());
            case "mariadb" -> on(Servers.sharedMariaDb());
            default -> on(Servers.sharedMysql());
        };
    }

    static TlsSite on(PostgresServer server) {
        return new TlsSite(PostgresDatabase.source(server), PostgresDatabase.target(server), server.caCertificate());
    }

    static TlsSite on(MysqlServer server) {
        return new TlsSite(MysqlDatabase.source(server), MysqlDatabase.target(server), server.caCertificate());
    }

    static String far(String url) {
        return url.replace("@127.0.0.1:", "@" + FAR_HOST + ":");
    }

    /** Has signed nothing of this site's. */
    Path stranger() {
        return source instanceof PostgresDatabase
                ? Servers.sharedMysql().caCertificate()
                : Servers.sharedPostgres().caCertificate();
    }

    Cli.Result check(String sourceParameters, String targetParameters) {
        return Cli.runHere(
                "check",
                sync.urls(source.url() + sourceParameters, target.url() + targetParameters)
                        .file());
    }

    /** Runs `check` in a JVM that knows {@link #FAR_HOST}, and no name that leads off this machine. */
    Cli.Result runElsewhere(String sourceUrl, String targetUrl, String javaOptions) {
        Path folder = Folders.createTemporary("penstock-hosts-");
        Path hosts = Folders.write(folder.resolve("hosts"), "127.0.0.1 localhost " + FAR_HOST + "\n");
        try (Cli cli = Cli.start(
                Map.of(
                        "PENSTOCK_JAVA_OPTS",
                        "-XX:TieredStopAtLevel=1 -Djdk.net.hosts.file=%s %s".formatted(hosts, javaOptions)),
                "check",
                sync.urls(sourceUrl, targetUrl).file())) {
            return cli.awaitExit();
        } finally {
            Folders.delete(folder);
        }
    }

    static void assertRefused(Cli.Result result, String... words) {
        assertThat(result.lastLine()).startsWith("LOGIN_FAILED: ").contains(words);
    }

    static void assertProtected(Cli.Result result, String ofSource, String ofTarget) {
        assertThat(result.exitCode()).as(result.output()).isZero();
        assertThat(result.output().lines())
                .anySatisfy(line -> assertThat(line).contains("Connection to the source ", ": " + ofSource))
                .anySatisfy(line -> assertThat(line).contains("Connection to the target ", ": " + ofTarget));
    }

    @Override
    public void close() {
        sync.close();
        source.release();
        target.release();
    }
}
