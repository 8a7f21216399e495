package io.penstock.tests.targets;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Sql;
import io.penstock.tests.support.TestDatabase;
import java.sql.Connection;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The source gains columns while a long transaction on the target has the table in use. */
@Tag("long")
class BusyTargetTest extends TargetFixture {
    @Test
    void onPostgresReadersDoNotQueueBehindOurAlter() {
        assertReadersGoOn(PostgresDatabase.target(Servers.sharedPostgres()), "ADD more integer");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ADD more integer", "ADD more integer DEFAULT 1"})
    void onMysqlNeither(String change) {
        assertReadersGoOn(MysqlDatabase.target(Servers.sharedMysql()), change);
    }

    @Test
    void norWhenTheTableIsCopiedAgain() {
        assertReadersGoOn(PostgresDatabase.target(Servers.sharedPostgres()), "ADD more integer DEFAULT 1");
    }

    private void assertReadersGoOn(TestDatabase to, String change) {
        between(PostgresDatabase.source(Servers.sharedPostgres()), to);
        boolean postgres = to instanceof PostgresDatabase;
        for (String table : List.of("quiet", "busy")) {
            source.execute("CREATE TABLE %1$s (id integer PRIMARY KEY); INSERT INTO %1$s VALUES (1)".formatted(table));
            sync.wholeTable(table);
        }
        sync.start().catchUp();
        String waiting = postgres
                ? "SELECT count(*) FROM pg_locks WHERE relation = 'busy'::regclass AND NOT granted"
                : "SELECT count(*) FROM information_schema.processlist WHERE db = database() AND state LIKE 'Waiting for table%'";
        Connection longReader = target.connect();
        Connection reader = target.connect();
        try {
            Sql.execute(longReader, "BEGIN");
            Sql.query(longReader, "SELECT id FROM busy");
            source.execute("ALTER TABLE quiet %1$s; ALTER TABLE busy %1$s; UPDATE busy SET more = 2".formatted(change));
            sync.await("our ALTER waits", () -> target.number(waiting) > 0);

            // Behind an ALTER that went on waiting, these would wait for as long as the long reader is there.
            Sql.execute(reader, postgres ? "SET lock_timeout = '30s'" : "SET lock_wait_timeout = 30");
            assertThat(Sql.query(reader, "SELECT id FROM busy UNION SELECT id FROM quiet"))
                    .containsExactly("1");
        } finally {
            Sql.close(reader);
            Sql.close(longReader);
        }
        sync.await("the column arrives", () -> target.columns("busy").contains("more"))
                .catchUp();
        assertThat(target.query("SELECT more FROM busy")).containsExactly("2");
        assertThat(sync.retries()).isEmpty();
    }
}
