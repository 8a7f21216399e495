package io.penstock.tests.targets;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Restore;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TestDatabase;
import io.penstock.tests.support.Verify;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code rename} and {@code schemas}. Beside each mapped table, the target has someone else's under the source's name. */
class OtherNamesTest extends TargetFixture {
    private static final String TENANT = "tenant = 42";
    private static final String COLUMNS = " (id integer PRIMARY KEY, tenant integer)";

    @Test
    void everyCommandGoesByTheNamesAndAnEditRenamesTheTable() {
        betweenPostgres();
        target.execute("CREATE TABLE users %s; INSERT INTO users VALUES (7, 7)".formatted(COLUMNS));
        sync.table("users", renamed("crm.people"))
                .table("o*", TENANT)
                .onTarget("schemas", Map.of("public", "tenant_42"))
                .onTarget("on-drop", "drop");
        assertThat(check()).contains("create the table crm.people", "create the table tenant_42.orders");
        sync.start().catchUp();
        target.execute("DELETE FROM crm.people WHERE id = 1");
        assertThat(Verify.differences(sync, 1)).containsExactly("users missing (id)=(1)");
        assertThat(Verify.run("verify", sync, "--repair").exitCode()).isZero();
        assertHolds(target, "crm.people", "users");
        long copied = sync.stop().progress().copiedRows();

        sync.onTarget("schemas", Map.of("public", "tenant_43"));
        assertCheckRefuses(sync, ErrorCode.PIPELINE_CHANGED, "it was written to tenant_42");
        sync.onTarget("schemas", Map.of("public", "tenant_42")).table("users", renamed("public.users"));
        assertCheckRefuses(sync, ErrorCode.NAME_IN_USE, "crm.people to public.users");
        sync.table("users", renamed("Members"));
        assertThat(check()).contains("rename the table crm.people to tenant_42.\"Members\"");
        assertThat(Verify.run("verify", sync).output()).contains("PIPELINE_CHANGED", "crm.people");

        source.execute("UPDATE users SET tenant = 85 - tenant WHERE id > 1");
        sync.without("o*").start().catchUp();

        assertHolds(target, "tenant_42.\"Members\"", "users");
        assertThat(sync.progress().copiedRows()).isEqualTo(copied);
        assertThat(sync.retries()).isEmpty();
        assertThat(
                        target.query(
                                "SELECT schemaname || '.' || tablename FROM pg_tables WHERE schemaname IN ('public', 'crm', 'tenant_42')"))
                .containsExactlyInAnyOrder("public.users", "tenant_42.Members");
        assertThat(target.query("SELECT id FROM users")).containsExactly("7");
    }

    @Test
    @Tag("long")
    void whatTheTablesUseMovesWithThem() {
        between(PostgresDatabase.source(Servers.sharedPostgres()), PostgresDatabase.target(Servers.sharedPostgres()));
        source.execute("""
                CREATE TYPE mood AS ENUM ('sad'); CREATE DOMAIN price AS numeric(5, 2);
                CREATE TYPE offer AS (cost price, moods mood[]); CREATE TYPE span AS RANGE (subtype = integer);
                CREATE TABLE users (id serial PRIMARY KEY, mood mood DEFAULT 'sad', best offer, ages span_multirange);
                CREATE INDEX by_mood ON users (id) WHERE mood = 'sad';
                CREATE TABLE orders (id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY, buyer integer REFERENCES users, cost price);
                INSERT INTO users (best, ages) VALUES ('(1.25,{sad})', '{[1,5)}'); INSERT INTO orders (buyer) VALUES (1)
                """);
        target.execute("""
                CREATE TYPE mood AS ENUM ('theirs'); CREATE DOMAIN price AS integer;
                CREATE TABLE users (id serial PRIMARY KEY); CREATE INDEX by_mood ON users (id); INSERT INTO users VALUES (1), (7)
                """);
        String theirs =
                "SELECT concat(oid::regclass, ' ', xmin) FROM pg_class WHERE relnamespace = 'public'::regnamespace"
                        + " UNION SELECT concat(oid::regtype, ' ', xmin) FROM pg_type WHERE typnamespace = 'public'::regnamespace"
                        + " UNION SELECT concat_ws(' ', enumlabel, pg_sequence_last_value('users_id_seq')) FROM pg_enum WHERE enumtypid = 'mood'::regtype";
        List<String> before = target.query(theirs);
        sync.table("users", Map.of("rename", "people"))
                .wholeTable("orders")
                .onTarget("schemas", Map.of("public", "Tenant 42"))
                .onTarget("create", "full")
                .start()
                .catchUp();
        source.execute("ALTER TYPE mood ADD VALUE 'glad'");
        source.execute("INSERT INTO users (mood) VALUES ('glad')");
        sync.catchUp();

        Cli.Result cutover = Cli.runHere("cutover", sync.file());
        assertThat(cutover.output()).contains("The target is ready");
        assertThat(target.rows("\"Tenant 42\".people", "*", "true")).isEqualTo(source.rows("users", "*", "true"));
        assertThat(target.value("INSERT INTO \"Tenant 42\".people DEFAULT VALUES RETURNING concat(id, mood)"))
                .isEqualTo("3sad");
        assertThat(
                        target.value(
                                "INSERT INTO \"Tenant 42\".orders (buyer, cost) VALUES (3, 1.5) RETURNING concat(id, ' ', cost)"))
                .isEqualTo("2 1.50");
        assertThatThrownBy(() -> target.execute("INSERT INTO \"Tenant 42\".orders (buyer) VALUES (7)"))
                .rootCause()
                .hasMessageContaining("foreign key");
        assertThat(target.query("SELECT indexname FROM pg_indexes WHERE tablename = 'people'"))
                .contains("by_mood");
        assertThat(target.query(theirs)).containsExactlyInAnyOrderElementsOf(before);
    }

    @Test
    void namesThatWouldMeetOrMissAreRefused() {
        betweenPostgres();
        sync.table("users", renamed("orders")).table("orders", TENANT);
        assertCheckRefuses(sync, ErrorCode.BAD_PIPELINE_FILE, "both public.users and public.orders");
        sync.without("orders").table("users", renamed("penstock.progress"));
        assertCheckRefuses(sync, ErrorCode.TARGET_SHAPE, "kept for Penstock's own tables");
        sync.table("users", renamed("a.b.c"));
        assertCheckRefuses(sync, ErrorCode.BAD_PIPELINE_FILE, "not one table's name");
        sync.without("users").table("u*", renamed("people"));
        assertCheckRefuses(sync, ErrorCode.BAD_PIPELINE_FILE, "u* is a pattern");
        sync.table("u*", TENANT).onTarget("schemas", Map.of("pubic", "tenant_42"));
        assertCheckRefuses(sync, ErrorCode.UNKNOWN_TABLE, "schema pubic", "public");

        sync.onTarget("schemas", Map.of()).urls(source.url(), target.urlWithoutTls() + "&schema=app");
        assertThat(check()).contains("create the table app.users");

        sync.urls(source.url(), target.urlWithoutTls() + "&currentSchema=App,public");
        assertThat(check()).contains("create the table app.users");

        sync.urls(source.url(), target.url()).onTarget("schemas", Map.of("public", "x".repeat(64)));
        assertCheckRefuses(sync, ErrorCode.TARGET_SHAPE, "x".repeat(64));
        sync.onTarget("schemas", Map.of("public", "pg_catalog"));
        assertCheckRefuses(sync, ErrorCode.TARGET_SHAPE, "pg_catalog");
        for (Object bad : List.of(
                "tenant_42",
                List.of("a"),
                Map.of("public", ""),
                Map.of("public", Map.of("a", "b")),
                Map.of("public", "a.b"))) {
            sync.onTarget("schemas", bad);
            assertCheckRefuses(sync, ErrorCode.BAD_PIPELINE_FILE, "schemas");
        }
        sync.without("u*").onTarget("schemas", Map.of());
        for (Object bad : List.of("", "a.", "\"a", "a*", List.of("a"))) {
            sync.table("users", Map.of("rename", bad));
            assertCheckRefuses(sync, ErrorCode.BAD_PIPELINE_FILE, "rename");
        }

        sync.table("users", renamed("orders")).urls(source.url(), source.url());
        assertCheckRefuses(sync, ErrorCode.BAD_PIPELINE_FILE, "the source's own");
    }

    @Test
    @Tag("long")
    void pipelinesShareADatabaseUnderSchemasOfTheirOwn() {
        betweenPostgres();
        sync.table("users", TENANT)
                .onTarget("schemas", Map.of("public", "tenant_42"))
                .start()
                .catchUp();
        try (Sync other = new Sync(source, target).table("orders", renamed("tenant_42.users"))) {
            assertCheckRefuses(other, ErrorCode.NAME_IN_USE, "the pipeline " + sync.name());
            other.without("orders").table("users", "tenant = 43").start().catchUp();
            assertThat(target.query("SELECT id FROM users")).containsExactly("3");
        }
        assertHolds(target, "tenant_42.users", "users");
    }

    @Test
    @Tag("long")
    void aRestoreAFollowerAndADrillTakeNames() {
        betweenPostgres();
        sync.table("users", renamed("in_target"))
                .table("orders", TENANT)
                .backupEvery(1)
                .start()
                .catchUp()
                .savepoint();
        TestDatabase copy = PostgresDatabase.target(Servers.sharedPostgres());
        Object backup = sync.backupPath();
        assertThat(Cli.runHere("restore", backup, "--target", copy.url(), "--rename", "users=orders")
                        .output())
                .contains("BAD_COMMAND", "to the target's table public.orders");
        assertThat(Cli.runHere("restore", backup, "--target", copy.url(), "--schemas", "pubic=a")
                        .output())
                .contains("UNKNOWN_TABLE", "the schema pubic");
        source.execute("CREATE TABLE unused" + COLUMNS);
        assertThat(Cli.runHere(
                                "restore",
                                backup,
                                "--target",
                                source.url(),
                                "--tables",
                                "users",
                                "--rename",
                                "users=unused")
                        .output())
                .contains("TARGET_IS_SOURCE");

        new Restore(backup, source).named("--schema", "recovered").run();
        assertHolds(source, "recovered.users", "users");

        try (Restore follower = new Restore(backup, copy)
                .named("--schemas", "public=a", "--rename", "users=people")
                .follow()) {
            source.execute("INSERT INTO users VALUES (4, 42)");
            follower.await("it has the row", () -> copy.number("SELECT count(*) FROM a.people") == 3);
        }
        source.execute("INSERT INTO users VALUES (5, 42)");
        try (Restore follower = new Restore(backup, copy)
                .named("--schemas", "public=a", "--rename", "users=members")
                .follow()) {
            follower.await(
                    "it has the row",
                    () -> copy.number("SELECT count(to_regclass('a.members'))") == 1
                            && copy.number("SELECT count(*) FROM a.members") == 4);
        }
        assertHolds(copy, "a.members", "users");
        assertHolds(copy, "a.orders", "orders");

        for (String schema : List.of("first", "second")) {
            Cli.Result drill = Cli.runHere("drill", sync.file(), "--target", copy.url(), "--schema", schema);
            assertThat(drill.lastLine()).as(drill.output()).isEqualTo("The drill passed.");
            assertHolds(copy, schema + ".users", "users");
        }
        copy.release();
    }

    @Test
    void mysqlDatabasesAreRenamedAndKeptApart() {
        MysqlDatabase from = MysqlDatabase.source(Servers.sharedMysql());
        MysqlDatabase to = MysqlDatabase.target(Servers.sharedMysql());
        MysqlDatabase tenant = MysqlDatabase.target(Servers.sharedMysql());
        between(from, to);
        createTables();
        sync.table("users", renamed(from.name() + ".people"));
        assertCheckRefuses(sync, ErrorCode.BAD_PIPELINE_FILE, "the source's own");
        sync.table("users", renamed("mysql.people"));
        assertCheckRefuses(sync, ErrorCode.TARGET_SHAPE, "the database mysql is the server's own");

        sync.table("users", renamed(to.name() + ".people"))
                .table("orders", TENANT)
                .onTarget("schemas", Map.of(from.name(), tenant.name()))
                .start()
                .catchUp();
        assertHolds(target, "people", "users");
        assertHolds(tenant, "orders", "orders");
        Verify.assertEqual(sync);
        try (Sync other = new Sync(source, tenant).table("orders", TENANT)) {
            assertCheckRefuses(other, ErrorCode.NAME_IN_USE, "the pipeline " + sync.name(), to.name());
        }

        long copied = sync.stop().progress().copiedRows();
        source.execute("UPDATE users SET tenant = 85 - tenant WHERE id > 1");
        sync.table("users", renamed("members")).start().catchUp();
        assertHolds(tenant, "members", "users");
        assertThat(sync.progress().copiedRows()).isEqualTo(copied);
        tenant.release();
    }

    private void betweenPostgres() {
        between(PostgresDatabase.source(Servers.sharedPostgres()), PostgresDatabase.target(Servers.sharedPostgres()));
        createTables();
    }

    private void createTables() {
        Stream.of("users", "orders").forEach(table -> {
            source.execute("CREATE TABLE " + table + COLUMNS);
            source.execute("INSERT INTO %s VALUES (1, 42), (2, 42), (3, 43)".formatted(table));
        });
    }

    private static Map<String, String> renamed(String name) {
        return Map.of("where", TENANT, "rename", name);
    }

    private void assertHolds(TestDatabase copy, String onTarget, String atSource) {
        assertThat(copy.rows(onTarget, "*", "1 = 1")).isEqualTo(source.rows(atSource, "*", TENANT));
    }

    private static void assertCheckRefuses(Sync pipeline, ErrorCode code, String... words) {
        Cli.Result check = Cli.runHere("check", pipeline.file(), "--replace");
        assertThat(check.exitCode()).as(check.output()).isNotZero();
        assertThat(check.output()).contains(code.name()).contains(words);
    }
}
