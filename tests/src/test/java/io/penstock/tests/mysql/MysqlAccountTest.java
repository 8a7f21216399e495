package io.penstock.tests.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.penstock.model.error.ErrorCode;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.LogProbe;
import io.penstock.tests.support.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** With the server's default authentication, and accounts that have only what they need. */
class MysqlAccountTest extends MysqlFixture {
    private static final String PASSWORD = "p@ss/w#rd$?";

    private String reader;
    private String writer;

    @BeforeEach
    void createTables() {
        reader = "reader_" + source.name();
        writer = "writer_" + source.name();
        source.execute(ORDERS + "; INSERT INTO orders VALUES (1, 'EU'), (2, 'US')");
        sync.table("orders", "r = 'eu'");
    }

    /** The first login without TLS also needs the server's public key. */
    @Test
    void theSqlThatCheckPrintsIsAllThatIsNeeded() throws IOException {
        source.execute(
                "CREATE USER %1$s IDENTIFIED BY '%3$s'; CREATE USER %2$s IDENTIFIED BY '%3$s'; GRANT SHOW VIEW ON %4$s.* TO %1$s; GRANT SHOW VIEW ON %5$s.* TO %2$s"
                        .formatted(reader, writer, PASSWORD, source.name(), target.name()));
        logIn("?sslmode=disable");

        int fixes = 0;
        for (Cli.Result check = Cli.runHere("check", sync.file(), "--json");
                check.exitCode() != 0;
                check = Cli.runHere("check", sync.file(), "--json")) {
            JsonNode problem = new ObjectMapper().readTree(check.output()).at("/problems/0");
            assertThat(problem.path("code").asText()).as(check.output()).isEqualTo("MISSING_GRANT");
            assertThat(++fixes).as(check.output()).isLessThan(10);
            source.execute(problem.get("fix").asText());
        }

        assertThat(fixes).isGreaterThanOrEqualTo(3);
        moveARowIn();
    }

    @Test
    void theManualsGrantsAreEnoughOverTlsAndTheCommandsWork() throws IOException {
        createAccountsAsTheManualSays();
        source.execute("ALTER USER %s REQUIRE SSL; ALTER USER %s REQUIRE SSL".formatted(reader, writer));
        logIn("?sslmode=verify-full&sslrootcert=" + source.server().caCertificate());

        moveARowIn();

        assertThat(Cli.runHere("status", sync.file(), "--max-lag", "1h")).satisfies(status -> {
            assertThat(status.output()).contains("1 copied, 1 in").doesNotContain("stopped");
            assertThat(status.exitCode()).isZero();
        });
        sync.stop();
        assertThat(Cli.runHere("remove", sync.file()).output()).contains("Removed the progress row");
        assertThat(target.query("SELECT name FROM penstock_progress")).isEmpty();
        assertThat(targetIds()).containsExactly("1", "2");
    }

    @Test
    void oneGrantServesAnAccountThatHasNothingOnItsTarget() {
        String account = "bare_" + target.name();
        target.execute("CREATE USER %s IDENTIFIED BY '%s'".formatted(account, PASSWORD));
        sync.urls(source.url(), target.server().url(target.name(), account, PASSWORD));

        target.execute(Cli.runHere("check", sync.file()).lastLine().replaceFirst("MISSING_GRANT: .* Run: ", ""));

        assertThat(Cli.runHere("check", sync.file()).lastLine()).isEqualTo("No problems found.");
    }

    @Test
    void grantsMayComeThroughARole() {
        String role = "role_" + source.name();
        source.execute(
                "CREATE ROLE %1$s; GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO %1$s; GRANT SELECT ON `%2$s`.* TO %1$s; CREATE USER %3$s IDENTIFIED BY '%4$s'; GRANT %1$s TO %3$s; SET DEFAULT ROLE %1$s %5$s %3$s"
                        .formatted(
                                role,
                                source.name(),
                                reader,
                                PASSWORD,
                                source.server().isMariaDb() ? "FOR" : "TO"));
        sync.urls(source.server().url(source.name(), reader, PASSWORD), target.url());

        assertThat(Cli.runHere("check", sync.file()).lastLine()).isEqualTo("No problems found.");
    }

    @Test
    void whatTheAccountCannotSeeIsNeverAssumedHarmless() throws IOException {
        createAccountsAsTheManualSays();
        logIn("");
        source.execute("CREATE TABLE other (id integer PRIMARY KEY)");
        try (LogProbe log = new LogProbe(sync)) {
            source.inOwnSession("SET binlog_format = STATEMENT", "INSERT INTO other VALUES (1)");
            log.assertRefuses(ErrorCode.MISSING_GRANT, "GRANT TRIGGER");
        }
        if (source.server().isMariaDb()) {
            return;
        }
        Connection xa = source.connect();
        Stream.of("XA START 'a'", "DELETE FROM orders", "XA END 'a'", "XA PREPARE 'a'")
                .forEach(sql -> Sql.execute(xa, sql));
        try (LogProbe log = new LogProbe(sync)) {
            Sql.execute(xa, "XA COMMIT 'a'");
            log.assertRefuses(ErrorCode.POSITION_LOST, "XA_RECOVER_ADMIN");
        } finally {
            Sql.close(xa);
        }
    }

    private void createAccountsAsTheManualSays() throws IOException {
        String manual = Files.readString(Cli.HOME.resolve("docs/mysql.md"));
        for (String side : List.of("source", "target")) {
            int start = manual.indexOf("-- On the " + side);
            source.execute(manual.substring(start, manual.indexOf("```", start))
                    .replace("'...'", "'" + PASSWORD + "'")
                    .replace("penstock_reader", reader)
                    .replace("penstock_writer", writer)
                    .replace("shop_eu.", target.name() + ".")
                    .replace("shop.", source.name() + "."));
        }
    }

    private void logIn(String parameters) {
        sync.urls(
                source.server().url(source.name(), reader, PASSWORD) + parameters,
                target.server().url(target.name(), writer, PASSWORD) + parameters);
    }

    /** By a read-back, so that every kind of connection is used. */
    private void moveARowIn() {
        sync.start().catchUp();
        source.execute(
                "SET binlog_row_image = MINIMAL; UPDATE orders SET id = 3 WHERE id = 2; UPDATE orders SET id = 2, r = 'EU' WHERE id = 3");
        sync.catchUp().assertTargetEqualsSource();
        assertThat(targetIds()).hasSize(2);
    }
}
