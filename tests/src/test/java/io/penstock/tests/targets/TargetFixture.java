package io.penstock.tests.targets;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.penstock.job.run.RunListener;
import io.penstock.job.run.embedded.Runner;
import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.sinks.engine.BuildStatus;
import io.penstock.sinks.engine.ProgressReader;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Sql;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TestDatabase;
import io.penstock.tests.support.Wait;
import java.io.IOException;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;

/** A source and a target of any engines, and the ways in which these tests drive a pipeline between them. */
abstract class TargetFixture {
    TestDatabase source;
    TestDatabase target;
    Sync sync;

    void between(TestDatabase from, TestDatabase to) {
        source = from;
        target = to;
        sync = new Sync(source, target);
    }

    @AfterEach
    void release() {
        sync.close();
        source.release();
        target.release();
    }

    /** As {@code run --until-caught-up} does. Returns what was left out. */
    List<String> runUntilCaughtUp() throws InterruptedException {
        AtomicReference<BuildStatus> last = new AtomicReference<>();
        Runner runner = new Runner(sync.pipeline(), new StateDirectory(sync.stateDirectory()), new RunListener() {
            @Override
            public void building(BuildStatus status) {
                last.set(status);
            }
        });
        CompletableFuture<Void> limit = CompletableFuture.runAsync(
                runner::abort, CompletableFuture.delayedExecutor(Wait.LIMIT.toSeconds(), TimeUnit.SECONDS));
        runner.run(null, true);
        assertThat(limit.cancel(false)).as("ended by itself, with %s", last).isTrue();
        assertThat(last.get().pending()).isEmpty();
        return last.get().leftOut();
    }

    /** Under {@code full}, a target of a like engine is always told that it gets none. Postgres 18 says the same of some names after any rename. */
    static List<String> withoutAccounts(List<String> leftOut) {
        return leftOut.stream()
                .filter(line -> !line.startsWith("the accounts, grants and definers")
                        && !line.startsWith("the owners, grants and database settings")
                        && !line.startsWith("the names of NOT NULL constraints"))
                .toList();
    }

    BuildStatus building() {
        try (ProgressReader reader = sync.pipeline().scopes().get(0).openProgress()) {
            return reader.building();
        }
    }

    /** Runs the command as a process of its own, and returns what it has printed. */
    String succeeding(String command) {
        Cli.Result result = Cli.run(command, sync.file());
        assertThat(result.exitCode()).as(result.output()).isZero();
        return result.output();
    }

    String check() {
        Cli.Result check = Cli.runHere("check", sync.file());
        assertThat(check.exitCode()).as(check.output()).isZero();
        return check.output();
    }

    /** Runs on the target, as its administrator, what {@code check --replace} says to, until it finds nothing. */
    List<String> applyFixes() throws IOException {
        List<String> fixes = new ArrayList<>();
        while (fixes.size() < 20) {
            Cli.Result check = Cli.runHere("check", sync.file(), "--json", "--replace");
            if (check.exitCode() == 0) {
                return fixes;
            }
            JsonNode fix = new ObjectMapper().readTree(check.output()).at("/problems/0/fix");
            assertThat(fix.isTextual()).as(check.output()).isTrue();
            fixes.add(fix.asText());
            Connection own = target.connect();
            Sql.execute(own, fix.asText());
            Sql.close(own);
        }
        throw new AssertionError("These did not help: " + fixes);
    }

    /** From now on the pipeline writes as a new account with next to no grants. */
    void useBareAccount() {
        if (target instanceof PostgresDatabase database) {
            String role = "writer_" + database.name();
            target.execute("CREATE ROLE %s LOGIN PASSWORD 'secret'".formatted(role));
            sync.urls(source.url(), database.server().url(database.name(), role, "secret"));
        } else {
            MysqlDatabase database = (MysqlDatabase) target;
            String user = "writer_" + database.name();
            target.execute("CREATE USER %1$s IDENTIFIED BY 'secret'; GRANT SHOW VIEW ON %2$s.* TO %1$s"
                    .formatted(user, database.name()));
            sync.urls(source.url(), database.server().url(database.name(), user, "secret"));
        }
    }

    /** Postgres 14 has no grant for the replica role. */
    static void assertNoSuperuser(List<String> fixes) {
        assertThat(fixes.stream()
                        .anyMatch(fix -> fix.contains("SUPER")
                                && Servers.sharedPostgres().majorVersion() > 14))
                .as("%s", fixes)
                .isFalse();
    }
}
