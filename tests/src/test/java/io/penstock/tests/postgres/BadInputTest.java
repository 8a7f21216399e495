package io.penstock.tests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.servers.Ports;
import io.penstock.tests.support.Cli;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Bad input gets its exit code and one sentence, before anything is created. */
class BadInputTest extends PostgresFixture {
    @BeforeEach
    void createTable() {
        source.execute(
                "CREATE TABLE orders (id integer PRIMARY KEY, region text, day date); INSERT INTO orders VALUES (1, 'EU')");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            UNKNOWN_COLUMN          | Did you mean region? | regoin = 'EU'
            UNKNOWN_COLUMN          | 'single' quotes      | region = "EU"
            INVALID_FILTER          | syntax error         | region = = 'EU'
            INVALID_FILTER          | syntax error         | WHERE region = 'EU'
            INVALID_FILTER          | boolean              | id + 1
            INVALID_FILTER          | integer              | id = 'EU'
            INVALID_FILTER          | regular expression   | lower(region) ~ '('
            INVALID_FILTER          | aggregate            | count(*) > 0
            INVALID_FILTER          | semicolon            | true; DELETE FROM orders
            INVALID_FILTER          | brackets             | id = 1) OR (true
            INVALID_FILTER          | brackets             | true) UNION SELECT FROM orders WHERE (true
            INVALID_FILTER          | never closed         | region = 'EU
            INVALID_FILTER          | never closed         | true /* comment
            INVALID_FILTER          | typographic          | region = ‘EU’
            NONDETERMINISTIC_FILTER | now()                | day > now() - interval '1 day'
            NONDETERMINISTIC_FILTER | random()             | random() < 0.5
            NONDETERMINISTIC_FILTER | current time         | day = current_date
            NONDETERMINISTIC_FILTER | 'today'              | day >= 'today'
            NONDETERMINISTIC_FILTER | age()                | age(day) > interval '1 year'
            NONDETERMINISTIC_FILTER | current_setting()    | region = current_setting('timezone')
            NONDETERMINISTIC_FILTER | subquery             | id IN (SELECT 1)
            NONDETERMINISTIC_FILTER | system column        | ctid = '(0,1)'
            NONDETERMINISTIC_FILTER | lookup()             | lookup(id)
            """)
    void aBadFilter(ErrorCode code, String evidence, String where) {
        source.execute(
                "CREATE FUNCTION lookup(integer) RETURNS boolean STABLE LANGUAGE sql AS 'SELECT count(*) > $1 FROM orders'");
        sync.table("orders", where);

        assertRefused(2, code, "public.orders", evidence);
        assertThat(source.query("SELECT id FROM orders")).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            2 | UNKNOWN_TABLE     | Did you mean "T"?        | CREATE TABLE "T" (id integer PRIMARY KEY)
            3 | NO_USABLE_KEY     | no primary key           | CREATE TABLE t (id integer UNIQUE); ALTER TABLE t REPLICA IDENTITY FULL
            3 | NO_USABLE_KEY     | USING INDEX "t_id_key"   | CREATE TABLE t (id integer NOT NULL UNIQUE)
            3 | NO_USABLE_KEY     | REPLICA IDENTITY DEFAULT | CREATE TABLE t (id integer PRIMARY KEY); ALTER TABLE t REPLICA IDENTITY NOTHING
            3 | NO_USABLE_KEY     | deferrable               | CREATE TABLE t (id integer PRIMARY KEY DEFERRABLE)
            3 | NO_USABLE_KEY     | generated                | CREATE TABLE t (a integer, g integer GENERATED ALWAYS AS (a + 1) STORED, PRIMARY KEY (a, g))
            3 | NO_USABLE_KEY     | public.t_all             | CREATE TABLE t (id integer NOT NULL UNIQUE) PARTITION BY RANGE (id); CREATE TABLE t_all PARTITION OF t DEFAULT
            3 | UNSUPPORTED_TABLE | inherit                  | CREATE TABLE t (id integer PRIMARY KEY); CREATE TABLE child () INHERITS (t)
            3 | UNSUPPORTED_TABLE | unlogged                 | CREATE UNLOGGED TABLE t (id integer PRIMARY KEY)
            3 | UNSUPPORTED_TABLE | not a table              | CREATE VIEW t AS TABLE orders
            """)
    void aTableThatCannotBeFollowed(int exitCode, ErrorCode code, String evidence, String ddl) {
        source.execute(ddl);
        sync.wholeTable("orders").wholeTable("t");

        assertRefused(exitCode, code, evidence);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            TARGET_SHAPE     | no column amount | (id text PRIMARY KEY)
            TARGET_SHAPE     | numeric(8,1)     | (id text PRIMARY KEY, amount numeric(8, 1))
            TARGET_SHAPE     | varying(3)       | (id varchar(3) PRIMARY KEY, amount numeric)
            TARGET_SHAPE     | unique key       | (id text, amount numeric)
            TARGET_SHAPE     | deferrable       | (id text PRIMARY KEY DEFERRABLE, amount numeric)
            TARGET_SHAPE     | NOT NULL         | (id text PRIMARY KEY, amount numeric, more integer NOT NULL)
            TARGET_NOT_EMPTY | holds rows       | (id text PRIMARY KEY, amount numeric); INSERT INTO t VALUES ('a')
            """)
    void aTargetTableThatCannotBeUsed(ErrorCode code, String evidence, String definition) {
        source.execute("CREATE TABLE t (id text PRIMARY KEY, amount numeric(8, 2))");
        target.execute("CREATE TABLE t " + definition);
        sync.wholeTable("orders").wholeTable("t");

        assertRefused(3, code, "public.t", evidence);
    }

    @Test
    @EnabledIf("io.penstock.tests.postgres.PostgresTestEngine#hasIcu")
    void aTargetCollationThatWouldMergeKeys() {
        source.execute("CREATE TABLE t (id text PRIMARY KEY)");
        target.execute("CREATE COLLATION loose %s; CREATE TABLE t (id text COLLATE loose PRIMARY KEY)"
                .formatted(PostgresTestEngine.looseCollation()));
        sync.wholeTable("t");

        assertRefused(3, ErrorCode.TARGET_SHAPE, "merge keys");
    }

    @Test
    void aTargetTypeThatOnlySharesItsName() {
        String table = "CREATE DOMAIN price AS numeric(8, %d); CREATE TABLE t (id integer PRIMARY KEY, amount price)";
        source.execute(table.formatted(4));
        target.execute(table.formatted(2));
        sync.wholeTable("t");

        assertRefused(3, ErrorCode.TARGET_SHAPE, "public.price");
    }

    @Test
    void aMistypedOrIndispensableColumn() {
        sync.table("orders", Map.of("exclude", List.of("regoin")));
        assertRefused(2, ErrorCode.UNKNOWN_COLUMN, "Did you mean region?");

        sync.table("orders", Map.of("columns", List.of("region")));
        assertRefused(2, ErrorCode.BAD_PIPELINE_FILE, "part of the key");
    }

    @Test
    void aFilterThatFailsOnTheRowsThatAreThere() {
        sync.table("orders", "region::integer > 0");

        assertThat(assertRefused(3, ErrorCode.FILTER_FAILED, "public.orders", "22P02"))
                .doesNotContain("EU");
    }

    @Test
    void aTableListedTwice() {
        sync.wholeTable("orders").wholeTable("public.ORDERS");

        assertRefused(2, ErrorCode.BAD_PIPELINE_FILE, "same rows");
    }

    @Test
    void flinkOptionsThatWouldBreakThePromise() {
        sync.wholeTable("orders").flink("execution.checkpointing.unaligned.enabled", true);
        assertRefused(2, ErrorCode.BAD_PIPELINE_FILE, "unaligned");

        sync.flink("execution.checkpointing.unaligned.enabled", false)
                .flink("execution.checkpointing.mode", "AT_LEAST_ONCE");
        assertRefused(2, ErrorCode.BAD_PIPELINE_FILE, "at-least-once");

        sync.flink("execution.checkpointing.mode", "EXACTLY_ONCE").flink("parallelism.default", "many");
        assertRefused(2, ErrorCode.BAD_PIPELINE_FILE, "parallelism.default");
    }

    @Test
    void aWrongAddressOrLogin() {
        sync.wholeTable("orders").urls(source.url(), source.url());
        assertRefused(2, ErrorCode.BAD_PIPELINE_FILE, "to itself");

        sync.urls(source.url(), target.url() + "_missing");
        assertRefused(2, ErrorCode.UNKNOWN_DATABASE, "target");

        sync.urls(source.server().url(source.name(), "postgres", "wrong-secret"), target.url());
        assertThat(assertRefused(4, ErrorCode.LOGIN_FAILED, "source")).doesNotContain("wrong-secret");

        sync.urls("postgres://app@127.0.0.1:%d/shop".formatted(Ports.pick()), target.url());
        assertRefused(4, ErrorCode.UNREACHABLE, "source");
    }

    @Test
    void rowSecurity() {
        String role = newRole("REPLICATION");
        source.execute("GRANT SELECT ON orders TO %s; ALTER TABLE orders ENABLE ROW LEVEL SECURITY".formatted(role));
        sync.wholeTable("orders").urls(urlAs(role, source), target.url());

        assertRefused(3, ErrorCode.ROW_SECURITY, "BYPASSRLS");
    }

    /** The name of a stopped pipeline with another target. */
    @Test
    void aSlotThatMayBeAnotherPipelines() {
        source.execute("SELECT pg_create_logical_replication_slot('penstock_%s', 'pgoutput')"
                .formatted(sync.name().replace('-', '_')));

        sync.wholeTable("orders").start().assertRefuses(ErrorCode.NAME_IN_USE, "Choose another name");
    }

    @Test
    void theCommandLinePrintsOnlyTheSentence() {
        sync.table("order", "region = 'EU'");

        Cli.Result result = Cli.run("run", sync.file());

        assertThat(result.exitCode()).isEqualTo(2);
        assertThat(result.output().lines())
                .singleElement()
                .asString()
                .startsWith("UNKNOWN_TABLE: ")
                .contains("Did you mean orders?");
        assertThat(Cli.runHere("rnu", sync.file()).exitCode()).isEqualTo(2);
        assertThat(Cli.runHere("run").lastLine()).startsWith("BAD_COMMAND: ");
    }

    /** Both {@code check} and {@code run} refuse, and leave no trace. Returns what {@code check} printed. */
    private String assertRefused(int exitCode, ErrorCode code, String... words) {
        Cli.Result check = Cli.runHere("check", sync.file());
        assertThat(check.lastLine()).startsWith(code + ": ").contains(words);
        assertThat(check.exitCode()).isEqualTo(exitCode);

        sync.start().assertRefuses(code, words);

        assertThat(
                        source.query(
                                "SELECT pubname FROM pg_publication UNION SELECT slot_name FROM pg_replication_slots WHERE database = current_database()"))
                .isEmpty();
        assertThat(target.query("SELECT tablename FROM pg_tables WHERE tablename IN ('orders', 'progress')"))
                .isEmpty();
        assertThat(sync.stateDirectory()).doesNotExist();
        return check.output();
    }
}
