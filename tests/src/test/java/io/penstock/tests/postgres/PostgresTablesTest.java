package io.penstock.tests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.job.plan.Preflight;
import io.penstock.job.plan.StartOptions;
import io.penstock.tests.conformance.Engine;
import io.penstock.tests.conformance.TablesSuite;
import io.penstock.tests.conformance.WholeDatabase;
import io.penstock.tests.support.Cli;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PostgresTablesTest extends TablesSuite {
    @Override
    protected Engine engine() {
        return new PostgresTestEngine();
    }

    @Override
    protected String logOldRows(String table) {
        return "ALTER TABLE %s REPLICA IDENTITY FULL".formatted(table);
    }

    @Override
    protected String countWaiting() {
        return "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
    }

    @Test
    void patternsReadNamesAsPostgresDoes() {
        source.execute("""
            CREATE SCHEMA catalog; CREATE SCHEMA "Old";
            CREATE TABLE catalog.items (id integer PRIMARY KEY); CREATE TABLE catalog."Items" (LIKE catalog.items INCLUDING ALL);
            CREATE TABLE "Old"."a*" (id integer PRIMARY KEY); CREATE TABLE "Old".ab (id integer PRIMARY KEY);
            CREATE TABLE events (id integer PRIMARY KEY) PARTITION BY RANGE (id);
            CREATE TABLE events_rest PARTITION OF events DEFAULT; CREATE VIEW recent AS TABLE events
            """);
        sync.wholeTable("*")
                .wholeTable("CATALOG.I*")
                .wholeTable("\"Old\".*")
                .table("\"Old\".\"a*\"", Map.of("skip", true));
        Preflight preflight = Preflight.of(sync.pipeline(), Preflight.State.ABSENT, StartOptions.PLAIN);
        assertThat(preflight.findings().problems()).isEmpty();
        assertThat(preflight.scopes().get(0).tables())
                .map(table -> table.name().toString())
                .containsExactlyInAnyOrder("public.events", "catalog.items", "\"Old\".ab");
    }

    @Test
    void aNamedKeyNeedsAFullIdentityAndValuesThatCompare() {
        source.execute("CREATE TABLE bare (id integer); CREATE TABLE docs (doc json); " + logOldRows("docs"));
        sync.table("bare", Map.of("key", List.of("id"))).table("docs", Map.of("key", List.of("doc")));
        assertThat(Cli.runHere("check", sync.file()).output())
                .contains("ALTER TABLE \"public\".\"bare\" REPLICA IDENTITY FULL;", "cannot be compared");
    }

    @Test
    void initPrintsAFileThatPassesCheck(@TempDir Path folder) {
        source.execute("""
            CREATE SCHEMA "a b"; CREATE TABLE "user" (id integer PRIMARY KEY); CREATE TABLE "null" (id integer PRIMARY KEY);
            CREATE TABLE "a b"."it's: #*""
            x" ("two
            lines" integer PRIMARY KEY);
            CREATE TABLE bare (id integer); CREATE UNLOGGED TABLE cache (id integer PRIMARY KEY); CREATE TABLE nothing ()
            """);
        assertThat(WholeDatabase.initAndCheck(folder, source.url()))
                .contains(
                        "  user:  # key (id)",
                        "bare: {copy-only: true}",
                        "cache: {copy-only: true}",
                        "nothing: {skip: true}")
                .contains("public.null: key (id)", "\"a b\".\"it's: #*\"\"\nx\": key");
    }

    @Test
    @Tag("long")
    void manyTablesStartOnFewConnections() {
        String sessions = "SELECT sessions FROM pg_stat_database WHERE datname = current_database()";
        WholeDatabase.startManyTables(source, target, sync, () -> source.number(sessions) + target.number(sessions));
    }
}
