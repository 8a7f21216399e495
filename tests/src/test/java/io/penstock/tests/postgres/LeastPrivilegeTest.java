package io.penstock.tests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.penstock.model.error.ErrorCode;
import io.penstock.tests.support.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Over TLS and SCRAM, with roles that are not superusers. */
class LeastPrivilegeTest extends PostgresFixture {
    private String reader;
    private String writer;

    @BeforeEach
    void createTablesAndRoles() {
        source.execute("""
                CREATE SCHEMA shop; CREATE TABLE shop.orders (id integer PRIMARY KEY, r text, big text);
                ALTER TABLE shop.orders ALTER big SET STORAGE EXTERNAL;
                INSERT INTO shop.orders VALUES (1, 'EU', ''), (2, 'US', repeat('x', 10000))
                """);
        reader = newRole("");
        writer = newRole("");
        String tls = "?sslmode=verify-full&sslrootcert=" + source.server().caCertificate();
        sync.table("shop.orders", "lower(r) = 'eu'").urls(urlAs(reader, source) + tls, urlAs(writer, target) + tls);
    }

    @Test
    void theSqlThatCheckPrintsIsAllThatIsNeeded() throws IOException {
        assertThat(applyFixes()).hasSizeGreaterThanOrEqualTo(5);

        moveARowIn();

        assertThat(source.query(
                        "SELECT DISTINCT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE usename IN ('%s', '%s')"
                                .formatted(reader, writer)))
                .containsExactly("t");
        sync.stop();
        assertThat(Cli.runHere("remove", sync.file()).output()).contains("Dropped the slot", "Left the publication");
    }

    @Test
    void theGrantsThatTheManualListsAreEnough() throws IOException {
        String manual = Files.readString(Cli.HOME.resolve("docs/postgres.md"));
        source.execute("DROP ROLE %s, %s".formatted(reader, writer));
        source.execute(block(manual, "source")
                .replace("penstock_reader", reader)
                .replace("penstock_eu_orders", "penstock_" + sync.name().replace('-', '_')));
        target.execute(
                block(manual, "target").replace("penstock_writer", writer).replace("shop_eu", target.name()));

        moveARowIn();
    }

    @Test
    void anOwnerNeedsNoPublicationMadeForIt() {
        source.execute(
                "ALTER ROLE %1$s REPLICATION; GRANT USAGE ON SCHEMA shop TO %1$s; ALTER TABLE shop.orders OWNER TO %1$s; GRANT CREATE ON DATABASE %2$s TO %1$s"
                        .formatted(reader, source.name()));
        target.execute("GRANT CREATE ON DATABASE %s TO %s".formatted(target.name(), writer));

        moveARowIn();
    }

    @Test
    void aPublicationMadeBeforehandMustHideNothing() {
        source.execute("CREATE PUBLICATION penstock_%s FOR TABLE shop.orders WITH (publish = 'insert')"
                .formatted(sync.name().replace('-', '_')));

        sync.urls(source.url(), target.url())
                .start()
                .assertRefuses(ErrorCode.PUBLICATION_MISMATCH, "leaves out", "CREATE PUBLICATION");
    }

    /** Without the replica role, our deletes would cascade. */
    @Test
    void aForeignKeyAddedToARunningTargetIsNeverFired() throws IOException {
        applyFixes();
        moveARowIn();
        target.execute(
                "CREATE TABLE notes (id integer REFERENCES shop.orders ON DELETE CASCADE); INSERT INTO notes VALUES (1)");

        source.execute("UPDATE shop.orders SET r = 'US' WHERE id = 1");
        sync.assertRefuses(ErrorCode.MISSING_GRANT, "foreign keys");
        assertThat(applyFixes()).hasSize(1);
        sync.start().catchUp().assertTargetEqualsSource();

        assertThat(target.query("SELECT id FROM notes")).containsExactly("1");
    }

    @Test
    void aTypeThatTheTargetCannotHavePassesThroughAsText() throws IOException {
        applyFixes();
        source.execute(
                "CREATE EXTENSION dblink; ALTER TABLE shop.orders ADD extra dblink_pkey_results DEFAULT '(1,a)'");

        moveARowIn();

        assertThat(target.value("SELECT pg_typeof(extra) FROM shop.orders")).isEqualTo("text");
    }

    private void moveARowIn() {
        sync.start().catchUp();
        source.execute("UPDATE shop.orders SET r = 'EU'");
        sync.catchUp().assertTargetEqualsSource();
        assertThat(target.query("SELECT id FROM shop.orders")).hasSize(2);
    }

    /** Runs, as a superuser, what {@code check} says to, until it finds nothing. */
    private List<String> applyFixes() throws IOException {
        List<String> fixes = new ArrayList<>();
        while (fixes.size() < 20) {
            Cli.Result check = Cli.runHere("check", sync.file(), "--json");
            if (check.exitCode() == 0) {
                return fixes;
            }
            JsonNode problem = new ObjectMapper().readTree(check.output()).at("/problems/0");
            assertThat(problem.get("code").asText()).as(check.output()).isEqualTo("MISSING_GRANT");
            fixes.add(problem.get("fix").asText());
            (problem.get("message").asText().contains("the target") ? target : source)
                    .execute(problem.get("fix").asText());
        }
        throw new AssertionError("These did not help: " + fixes);
    }

    private static String block(String manual, String side) {
        int start = manual.indexOf("-- On the " + side);
        return manual.substring(start, manual.indexOf("```", start)).replace("'...'", "'" + PASSWORD + "'");
    }
}
