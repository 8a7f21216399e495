package io.penstock.tests.targets;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.servers.Folders;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.PostgresDatabase;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The types of created columns: those that {@code types} chooses, and those that the target leaves no choice of. */
class CreatedTypesTest extends TargetFixture {
    private static final String UUID = "123e4567-e89b-12d3-a456-426655440000";

    @Test
    void chosenTypesOnPostgresFollowAnEdit() {
        between(MysqlDatabase.source(Servers.sharedMysql()), PostgresDatabase.target(Servers.sharedPostgres()));
        target.execute("CREATE TYPE state AS ENUM ('new', 'paid')");
        source.execute("""
                CREATE TABLE users (id char(36) PRIMARY KEY, active tinyint(1) NOT NULL DEFAULT 1, state varchar(9), name text);
                CREATE TABLE log_a (id integer PRIMARY KEY, done tinyint(1));
                CREATE TABLE log_b (id integer PRIMARY KEY);
                INSERT INTO users VALUES ('%s', 2, 'new', 'Ann')""".formatted(UUID));
        sync.onTarget("create", "full").tables("{'log_*': {types: {don: boolean}}}");
        assertRefused(
                "{activ: boolean}",
                "activ in users. Did you mean active?",
                "don in any table that log_* matches",
                "to users, give it `types: {active: boolean}`");
        sync.tables("{'log_*': {types: {done: bool}}}");
        assertRefused(
                "{id: 'uuid primary key', active: date, state: 'text); DROP TYPE state; --', name: serial}",
                "id of users the type `uuid primary key`: the target said: syntax error",
                "that is not a type for the source's tinyint(1)",
                "state of users",
                "the target has no such type");

        chooseForUsers("{id: uuid, active: boolean, state: state, name: 'varchar(20) -- short'}");
        sync.start()
                .assertRefuses(ErrorCode.UNFIT_VALUE, "column active", "(id)=(" + UUID, "of users", "under `types`");
        assertThat(postgresTypes("users")).isEqualTo("uuid, boolean, state, character varying(20)");
        assertThat(target.value("SELECT column_default FROM information_schema.columns WHERE column_name = 'active'"))
                .isEqualTo("true");

        chooseForUsers("{id: uuid, active: integer, name: 'varchar(20)'}");
        assertThat(check()).contains("Copy users again, because");
        sync.start().catchUp();
        source.execute(
                "ALTER TABLE log_b ADD done tinyint(1); INSERT INTO log_b VALUES (1, 1); ALTER TABLE users MODIFY name varchar(99)");
        sync.catchUp();

        assertThat(postgresTypes("users")).isEqualTo("uuid, integer, state, character varying(20)");
        assertThat(target.rows("users", "*", "true")).containsExactly("(" + UUID + ",2,new,Ann)");
        assertThat(postgresTypes("log_a")).isEqualTo("integer, boolean");
        assertThat(target.rows("log_b", "*", "true")).containsExactly("(1,t)");
        assertThat(check()).doesNotContain("again");
    }

    @Test
    void onMysqlEveryRowFitsAndANameKeepsItsCase() {
        between(PostgresDatabase.source(Servers.sharedPostgres()), MysqlDatabase.target(Servers.sharedMysql()));
        source.execute("CREATE TABLE users (id uuid PRIMARY KEY, name text, state text, at timestamptz)");
        source.execute("INSERT INTO users VALUES ('%s', 'Ann', 'it''s', '2025-01-01 00:00:00.5')".formatted(UUID));
        source.execute("CREATE TABLE wide (id integer PRIMARY KEY%s)".formatted(each(0, 60, ", c%d varchar(50)")));
        source.execute("CREATE TABLE growing (id integer PRIMARY KEY, u integer UNIQUE%s)"
                .formatted(each(0, 38, ", c%d varchar(50)")));
        String full = ", repeat('€', 50)";
        source.execute("INSERT INTO wide VALUES (1%s); INSERT INTO growing VALUES (1, 1%s)"
                .formatted(full.repeat(60), full.repeat(38)));
        sync.wholeTable("wide").wholeTable("growing");
        assertRefused(
                "{id: 'char(36) primary key', name: 'text, x int', state: 'text /*! unique */', at: datetime(7)}",
                "id of public.users",
                "name of public.users",
                "state of public.users",
                "the target said: Too");

        chooseForUsers(
                "{id: BINARY(16), name: varchar(191) collate utf8mb4_unicode_ci, state: \"enum('it''s', 'b')\", at: timestamp(1)}");
        sync.start().catchUp();
        source.execute("ALTER TABLE growing ADD x integer" + each(38, 90, ", ADD c%d varchar(50)"));
        source.execute("INSERT INTO growing VALUES (2, 2%s, 0%s)".formatted(full.repeat(38), full.repeat(52)));
        source.execute("ALTER TABLE wide RENAME c1 TO \"C1\"");
        sync.catchUp();

        assertThat(
                        target.query(
                                "SELECT column_type FROM information_schema.columns WHERE table_schema = database() AND table_name = 'users' ORDER BY ordinal_position"))
                .containsExactly("binary(16)", "varchar(191)", "enum('it''s','b')", "timestamp(1)");
        assertThat(target.value("SELECT concat_ws(' ', hex(id), name, state, unix_timestamp(at)) FROM users"))
                .isEqualTo("123E4567E89B12D3A456426655440000 Ann it's 1735689600.5");
        assertThat(target.value("SELECT concat(''%s) FROM wide".formatted(each(0, 60, ", c%d"))))
                .isEqualTo("€".repeat(3000));
        assertThat(target.value("SELECT concat(''%s) FROM growing WHERE id = 2".formatted(each(0, 90, ", c%d"))))
                .isEqualTo("€".repeat(4500));
        assertThat(target.columns("wide")).contains("C1");
        assertThat(check()).doesNotContain("again");
    }

    @Test
    @Tag("long")
    void aFirstStartOverAnEarlierOneFollowsAnEdit() {
        between(PostgresDatabase.source(Servers.sharedPostgres()), MysqlDatabase.target(Servers.sharedMysql()));
        source.execute("CREATE TABLE users (id uuid PRIMARY KEY); INSERT INTO users VALUES ('%s')".formatted(UUID));
        sync.wholeTable("users").start().catchUp().stop();

        chooseForUsers("{id: binary(16)}");
        Folders.delete(sync.stateDirectory());
        sync.startReplacing()
                .awaitProgress(
                        "it is copied anew", progress -> progress.definition().contains("@copy="))
                .catchUp();

        assertThat(target.query("SELECT hex(id) FROM users")).containsExactly("123E4567E89B12D3A456426655440000");
    }

    @Test
    void betweenMysqlServersANameKeepsItsCase() {
        between(MysqlDatabase.source(Servers.sharedMysql()), MysqlDatabase.target(Servers.sharedMysql()));
        source.execute(
                "CREATE TABLE t (id integer PRIMARY KEY, url text, note text); INSERT INTO t VALUES (1, 'a', 'b')");
        sync.wholeTable("t").start().catchUp();
        source.execute(
                "ALTER TABLE t RENAME COLUMN url TO URL; ALTER TABLE t CHANGE note Note text; INSERT INTO t VALUES (2, 'c', 'd')");
        sync.catchUp().assertTargetEqualsSource();
        assertThat(target.columns("t")).containsExactly("id", "URL", "Note");

        source.execute(
                "CREATE TABLE next (ID integer PRIMARY KEY, Url text, Note text); INSERT INTO next SELECT * FROM t");
        source.execute("RENAME TABLE t TO old, next TO t; INSERT INTO t VALUES (3, 'e', 'f')");
        sync.catchUp().assertTargetEqualsSource();
        assertThat(target.columns("t")).containsExactly("ID", "Url", "Note");
    }

    @Test
    void anExtensionMayBeInAnotherSchema() {
        between(PostgresDatabase.source(Servers.sharedPostgres()), PostgresDatabase.target(Servers.sharedPostgres()));
        source.execute("""
                CREATE EXTENSION citext; CREATE DOMAIN email AS citext;
                CREATE TABLE made (id citext PRIMARY KEY, tags citext[], mail email);
                CREATE TABLE had (LIKE made INCLUDING ALL);
                INSERT INTO made VALUES ('Ab', '{X}', 'A@b'), ('cd', NULL, NULL); INSERT INTO had TABLE made""");
        target.execute("""
                CREATE SCHEMA extensions; CREATE EXTENSION citext SCHEMA extensions;
                CREATE TABLE had (id extensions.citext PRIMARY KEY, tags extensions.citext[], mail varchar(3))""");
        sync.wholeTable("made").wholeTable("had").start().catchUp();
        source.execute("UPDATE made SET id = 'CD' WHERE id = 'cd'; UPDATE had SET id = 'CD' WHERE id = 'cd'");
        sync.catchUp().assertTargetEqualsSource();

        assertThat(postgresTypes("made")).isEqualTo("extensions.citext, extensions.citext[], email");
        assertThat(Cli.runHere("verify", sync.file()).exitCode()).isZero();
    }

    private void chooseForUsers(String types) {
        sync.tables("{users: {types: %s}}".formatted(types));
    }

    private void assertRefused(String types, String... words) {
        chooseForUsers(types);
        Cli.Result check = Cli.runHere("check", sync.file());
        assertThat(check.output()).contains(words);
        assertThat(check.exitCode()).isEqualTo(2);
    }

    private String postgresTypes(String table) {
        return target.value(
                "SELECT string_agg(format_type(atttypid, atttypmod), ', ' ORDER BY attnum) FROM pg_attribute WHERE attrelid = '%s'::regclass AND attnum > 0"
                        .formatted(table));
    }

    private static String each(int from, int to, String template) {
        return IntStream.range(from, to).mapToObj(template::formatted).collect(joining());
    }
}
