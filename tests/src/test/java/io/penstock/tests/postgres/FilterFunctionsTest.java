package io.penstock.tests.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.tests.servers.Folders;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.LogProbe;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Sync;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A filter means what its functions and their settings make of it, and Postgres takes IMMUTABLE on trust. */
class FilterFunctionsTest extends PostgresFixture {
    private static final String WANTED =
            "CREATE OR REPLACE FUNCTION wanted(r text) RETURNS boolean IMMUTABLE LANGUAGE sql AS $$ SELECT r = '%s' $$";

    @BeforeEach
    void createTable() {
        source.execute("""
                CREATE TABLE orders (id integer PRIMARY KEY, r text, d date, doc jsonb, big text);
                ALTER TABLE orders ALTER big SET STORAGE EXTERNAL;
                INSERT INTO orders VALUES (1, 'EU', '2020-01-01', '{}', 'cats'), (2, 'US', '2020-01-01', '{}', 'cat');
                CREATE FUNCTION outermost(r text) RETURNS boolean IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN wanted(r); END';
                """ + WANTED.formatted("EU"));
    }

    @Test
    void whatCanMoveARowThatDoesNotChangeIsRefused() {
        source.execute("""
                CREATE TABLE regions (r text); CREATE SCHEMA aside; CREATE VIEW aside."Listed" AS TABLE regions;
                CREATE FUNCTION quoted(x text) RETURNS boolean IMMUTABLE LANGUAGE sql AS 'SELECT x IN (SELECT r FROM regions)';
                CREATE FUNCTION parsed(x text) RETURNS boolean IMMUTABLE RETURN EXISTS (SELECT FROM unnest(ARRAY[x]) u, aside."Listed" WHERE r = u);
                CREATE FUNCTION helper(x text) RETURNS boolean LANGUAGE plpgsql AS 'BEGIN PERFORM FROM ONLY Regions WHERE r = x; RETURN found; END';
                CREATE FUNCTION indirect(x text) RETURNS boolean IMMUTABLE LANGUAGE sql AS 'SELECT helper(x)';
                CREATE FUNCTION dynamic(x text) RETURNS boolean IMMUTABLE LANGUAGE plpgsql AS 'BEGIN EXECUTE x; RETURN true; END';
                CREATE FUNCTION recent(x date) RETURNS boolean IMMUTABLE LANGUAGE sql AS 'SELECT x > now()';
                CREATE FUNCTION due(x date) RETURNS boolean IMMUTABLE LANGUAGE sql AS $$ SELECT x > 'today'::text::date $$;
                CREATE OPERATOR @@@@ (RIGHTARG = text, FUNCTION = quoted)
                """);
        Map.of(
                        "quoted(r)", "quoted(), which reads public.regions",
                        "parsed(r)", "reads aside.\"Listed\"",
                        "indirect(r)", "helper(), which reads public.regions",
                        "@@@@ r", "reads public.regions",
                        "dynamic(r)", "puts together",
                        "recent(d)", "calls now()",
                        "due(d)", "'today'",
                        "d > 'now'::text::date", "'now'",
                        "d > ('to' || 'day')::date", "'now'",
                        "coalesce(doc ->> 'due', 'tomorrow')::timestamp > d", "'now'")
                .forEach((filter, evidence) -> assertThatThrownBy(
                                () -> LogProbe.plan(sync.table("orders", filter)), filter)
                        .isInstanceOfSatisfying(
                                PenstockException.class,
                                refusal -> assertThat(refusal.sentence())
                                        .startsWith("NONDETERMINISTIC_FILTER")
                                        .contains(evidence)));
    }

    @Test
    void whatOnlyLooksLikeThatIsTaken() {
        source.execute("""
                CREATE TABLE regions (r text);
                CREATE FUNCTION pure(regions text, orders date) RETURNS boolean IMMUTABLE LANGUAGE plpgsql AS $$
                BEGIN -- SELECT FROM regions
                  RETURN extract(year FROM orders) > 0 AND trim(BOTH FROM regions) IS DISTINCT FROM regions || ' from regions, now()'
                    OR EXISTS (WITH orders AS (SELECT 1) SELECT 1, regions FROM orders, unnest(ARRAY[regions, regions]) ORDER BY 1, regions);
                END $$;
                CREATE FUNCTION pure(x integer) RETURNS bigint STABLE LANGUAGE sql AS 'SELECT count(*) FROM regions'
                """);
        for (String filter : List.of("pure(r, d)", "outermost(r)", "(doc ->> 'today')::date > d AND r <> 'now'")) {
            assertThat(LogProbe.plan(sync.table("orders", filter)).tables()).hasSize(1);
        }
    }

    @Test
    void aChangeToWhatAFilterRestsOnOutdatesItsTable() {
        source.execute("CREATE TEXT SEARCH CONFIGURATION own (COPY = english)");
        String database = "ALTER DATABASE " + source.name();
        Map.of(
                        "outermost(r)", WANTED.formatted("US"),
                        "big @@ 'cat'::text", database + " SET default_text_search_config = 'german'",
                        "to_tsvector('own', big) @@ 'cat'::tsquery",
                                "ALTER TEXT SEARCH CONFIGURATION own ALTER MAPPING FOR asciiword WITH simple",
                        "to_char(d, 'TMMonth') = 'January'", database + " SET lc_time = 'POSIX'",
                        "to_char(id, '9D9') <> ''", database + " SET lc_numeric = 'POSIX'")
                .forEach((filter, change) -> {
                    try (Sync other = new Sync(source, target).table("orders", filter);
                            LogProbe log = new LogProbe(other)) {
                        log.catchUp().close();
                        source.execute(change);
                        log.assertRefuses(ErrorCode.SCHEMA_CHANGED, "public.orders", "its filter depends on");
                    }
                });
    }

    @Test
    void aFunctionThatIsMadeAgainAsItWasMattersOnlyDuringTheCopy() {
        try (LogProbe log = new LogProbe(sync.table("orders", "wanted(r)"))) {
            log.catchUp().close();
            source.execute("DROP FUNCTION wanted; " + WANTED.formatted("EU"));
            log.catchUp();
        }
        try (Sync other = new Sync(source, target).table("orders", "wanted(r)");
                LogProbe log = new LogProbe(other)) {
            source.execute(WANTED.formatted("US"));
            source.execute(WANTED.formatted("EU"));
            log.assertRefuses(ErrorCode.SCHEMA_CHANGED, "its filter depends on");
        }
    }

    @Test
    @Tag("long")
    void theTableIsCopiedAgainWhetherOrNotTheJobWasRunning() {
        sync.table("orders", "outermost(r)").start().catchUp();

        source.execute(WANTED.formatted("US"));
        awaitIds("2");
        sync.stop();
        source.execute(WANTED.formatted("EU"));
        sync.start().catchUp().assertTargetEqualsSource();
    }

    @Test
    @Tag("long")
    void soItIsForOneOfSeveralScopes() {
        PostgresDatabase other = PostgresDatabase.target(Servers.sharedPostgres());
        Path file = Folders.write(sync.file().resolveSibling("scopes.yaml"), """
                name: %s
                source: {url: "%s"}
                scopes:
                  all: {tables: {orders: id > 0}, target: {url: "%s"}}
                  some: {tables: {orders: outermost(r)}, target: {url: "%s"}}
                """.formatted(
                        sync.name(), source.url(), other.url(), target.url()));
        try (Cli run = Cli.start("run", file)) {
            run.awaitWhileRunning(
                    "the copy is made", () -> target.value("SELECT to_regclass('orders')") != null && hasIds("1"));
            source.execute(WANTED.formatted("US"));
            run.awaitWhileRunning("it is made again", () -> hasIds("2"));
        } finally {
            other.release();
        }
    }

    /** The session that reads rows back is older than the setting. */
    @Test
    @Tag("long")
    void readBacksFollowANewSettingToo() {
        source.execute("""
                ALTER DATABASE %s SET default_text_search_config = 'simple';
                INSERT INTO orders VALUES (3, 'US', NULL, NULL, repeat('cats ', 2000))
                """.formatted(source.name()));
        sync.table("orders", "to_tsvector(big) @@ 'cat'::tsquery AND id > 0")
                .start()
                .catchUp();
        source.execute("UPDATE orders SET r = 'EU' WHERE id = 3");
        sync.catchUp();
        awaitIds("2");

        source.execute("ALTER DATABASE %s SET default_text_search_config = 'english'".formatted(source.name()));
        source.disconnect();
        awaitIds("1", "2", "3");
        source.execute("UPDATE orders SET r = 'US' WHERE id = 3");
        sync.catchUp().assertTargetEqualsSource();
    }

    @Test
    @Tag("long")
    void aStoredColumnKeepsWhatItsOldFunctionGave() {
        source.execute("ALTER TABLE orders ADD marked boolean GENERATED ALWAYS AS (wanted(r)) STORED");
        sync.wholeTable("orders").start().catchUp();

        source.execute(WANTED.formatted("US"));
        source.execute("UPDATE orders SET d = NULL");
        sync.catchUp().assertTargetEqualsSource();
    }

    private void awaitIds(String... ids) {
        sync.await("the target has the rows", () -> hasIds(ids));
    }

    private boolean hasIds(String... ids) {
        return target.query("SELECT id FROM orders ORDER BY 1").equals(List.of(ids));
    }
}
