package io.penstock.tests.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.sources.engine.admin.SourceAdmin;
import io.penstock.tests.servers.MysqlServer;
import io.penstock.tests.servers.PostgresServer;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.servers.TcpProxy;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.Wait;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Penstock warns before a source fills its disk with log or drops it, and the setting that it gives ends the warning. */
class LogWarningsTest {
    private static final String WRITE_LOG =
            "SELECT pg_logical_emit_message(false, 'other', repeat('x', 1000000)) FROM generate_series(1, 80)";

    @Test
    void aSlotThatKeepsMuchLogIsWarnedOf() {
        try (PostgresServer server = Servers.newPostgres(Map.of("max_wal_size", "64MB"))) {
            PostgresDatabase source = PostgresDatabase.source(server);
            source.execute("CREATE TABLE orders (id integer PRIMARY KEY)");
            try (Sync sync = new Sync(source, PostgresDatabase.target(server)).wholeTable("orders");
                    TcpProxy toTarget = new TcpProxy(server.port(), Duration.ZERO)) {
                assertThat(check(sync))
                        .contains("Warning: nothing limits the log")
                        .doesNotContain("MB of log");
                sync.start().catchUp().stop();
                source.query(WRITE_LOG);
                assertThat(check(sync)).containsPattern("keeps \\d+ MB of log, and nothing limits that");

                source.execute("ALTER SYSTEM SET max_slot_wal_keep_size = '128MB'");
                source.query("SELECT pg_reload_conf()");
                Wait.until("the limit is near", () -> check(sync).contains("more the source gives it up"));
                assertThat(Cli.runHere("status", sync.file()).output())
                        .containsPattern("Warning: +the slot .* max_slot_wal_keep_size");

                // A job whose target is away cannot read, and so needs the warning most.
                toTarget.goAway();
                sync.urls(source.url(), toTarget.reroute(source.url()));
                String warning;
                try (Cli job = Cli.start("run", sync.file())) {
                    job.awaitWhileRunning(
                            "it warns", () -> job.output().matches("(?s).*more the source gives it up.*;\\n.*"));
                    warning = job.output();
                }
                List.of(warning.replaceFirst("(?s).*one at a time: ([^\\n]*).*", "$1")
                                .split("; "))
                        .forEach(source::execute);
                Wait.until(
                        "the warning has gone",
                        () -> logWarning(sync, Duration.ZERO).isEmpty());
            }
        }
    }

    @Test
    @Tag("long")
    void aBinlogThatHasHadHalfOfItsTimeIsWarnedOf() {
        try (MysqlServer server = Servers.newMysql(Map.of("binlog_expire_logs_seconds", "3600"))) {
            MysqlDatabase source = MysqlDatabase.source(server);
            source.execute("CREATE TABLE orders (id integer PRIMARY KEY)");
            try (Sync sync = new Sync(source, MysqlDatabase.target(server)).wholeTable("orders")) {
                assertThat(check(sync))
                        .containsPattern("Warning: the binlog expires after .* binlog_expire_logs_seconds = 259200;");
                assertThat(logWarning(sync, Duration.ofMinutes(29))).isEmpty();
                source.execute(
                        logWarning(sync, Duration.ofMinutes(31)).orElseThrow().replaceFirst(".*run: ", ""));
                assertThat(logWarning(sync, Duration.ofMinutes(31))).isEmpty();
            }
        }
    }

    private static String check(Sync sync) {
        return Cli.runHere("check", sync.file()).output();
    }

    private static Optional<String> logWarning(Sync sync, Duration unread) {
        try (SourceAdmin admin = sync.pipeline().sourceEngine().openAdmin()) {
            return admin.logWarning(unread);
        }
    }
}
