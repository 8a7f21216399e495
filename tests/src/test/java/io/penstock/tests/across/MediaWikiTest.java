package io.penstock.tests.across;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.mysql.MysqlTestEngine;
import io.penstock.tests.postgres.PostgresTestEngine;
import io.penstock.tests.servers.MediaWiki;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Restore;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TestDatabase;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A schema that we did not write, taken whole by one pattern, with entries only for the tables that the log cannot follow as they are. */
@Tag("long")
class MediaWikiTest {
    private static final int ROWS = 100;
    private static final Map<String, List<String>> NAMED_KEYS =
            Map.of("oldimage", List.of("oi_name", "oi_archive_name"), "user_newtalk", List.of("user_id", "user_ip"));
    private static final List<String> CACHES = List.of("querycache", "querycachetwo", "searchindex");

    /** What differs between the engines: the catalog, and how a value is made from the number {@code n}. */
    private record Dialect(
            Engine engine, String schema, String type, UnaryOperator<String> quote, UnaryOperator<String> valueOf) {}

    @Test
    void onMysql() {
        Engine engine = new MysqlTestEngine(Servers.sharedMysql());
        TestDatabase source = engine.newSource();
        source.execute(MediaWiki.mysqlSchema());
        sync(source, new Dialect(engine, "database()", "data_type", name -> "`" + name + "`", type -> switch (type) {
            case "enum" -> "1 + n % 2";
            case "tinyint" -> "n % 128";
            case "datetime" -> "'2024-01-01' + INTERVAL n HOUR";
            case "double", "float" -> "n / 7";
            default ->
                type.endsWith("int") ? "n" : type.matches(".*(binary|blob)") ? "concat(n, X'FF00')" : "concat(n, 'é')";
        }));
    }

    @Test
    void onPostgres() {
        Engine engine = new PostgresTestEngine();
        TestDatabase source = engine.newSource();
        source.execute(MediaWiki.postgresSchema());
        NAMED_KEYS.keySet().forEach(table -> source.execute("ALTER TABLE %s REPLICA IDENTITY FULL".formatted(table)));
        sync(source, new Dialect(engine, "'public'", "udt_name", name -> '"' + name + '"', type -> switch (type) {
            case "int2", "int4", "int8" -> "n";
            case "float4", "float8" -> "n / 7.0";
            case "timestamptz" -> "timestamptz '2024-01-01' + n * interval '1 hour'";
            case "text", "varchar", "bytea", "tsvector" -> "(n || 'é')::" + type;
            default -> "(enum_range(NULL::%s))[1 + n %% 2]".formatted(type);
        }));
    }

    private static void sync(TestDatabase source, Dialect dialect) {
        TestDatabase target = dialect.engine().newTarget();
        List<String> tables = source.query(
                "SELECT table_name FROM information_schema.tables WHERE table_schema = " + dialect.schema());
        assertThat(tables).hasSizeGreaterThan(55);
        tables.forEach(table -> insert(source, dialect, table, "n <= " + ROWS / 2));
        try (Sync sync = new Sync(source, target)) {
            sync.wholeTable("*").parallelism(2).backup(Map.of());
            assertThat(Cli.runHere("check", sync.file()).output())
                    .contains("5 problems:")
                    .contains(CACHES)
                    .contains(NAMED_KEYS.keySet());
            NAMED_KEYS.forEach((table, key) -> sync.table(table, Map.of("key", key)));
            CACHES.forEach(table -> sync.table(table, Map.of("copy-only", true)));
            sync.start().catchUp();
            assertEqual(tables, dialect, source, target);

            for (String table :
                    tables.stream().filter(table -> !CACHES.contains(table)).toList()) {
                List<String> before = source.rows(dialect.quote().apply(table), "*", "1 = 1");
                source.execute("DELETE FROM " + dialect.quote().apply(table));
                insert(source, dialect, table, "n > " + ROWS / 4);
                assertThat(source.rows(dialect.quote().apply(table), "*", "1 = 1"))
                        .isNotEqualTo(before);
            }
            source.execute(
                    "UPDATE page SET page_title = concat('Moved ', page_id); UPDATE oldimage SET oi_size = oi_size + 1");
            sync.crash().start().catchUp().stop();
            assertEqual(tables, dialect, source, target);

            TestDatabase restored = dialect.engine().newTarget();
            new Restore(sync.backupPath(), restored).run();
            assertEqual(tables, dialect, source, restored);
            restored.release();
        } finally {
            source.release();
            target.release();
        }
    }

    private static void insert(TestDatabase source, Dialect dialect, String table, String where) {
        String values = source
                .query(
                        "SELECT %s FROM information_schema.columns WHERE table_schema = %s AND table_name = '%s' ORDER BY ordinal_position"
                                .formatted(dialect.type(), dialect.schema(), table))
                .stream()
                .map(dialect.valueOf())
                .collect(joining(", "));
        source.execute("INSERT INTO %s SELECT %s FROM %s WHERE %s"
                .formatted(
                        dialect.quote().apply(table), values, dialect.engine().series(ROWS), where));
    }

    private static void assertEqual(List<String> tables, Dialect dialect, TestDatabase source, TestDatabase copy) {
        tables.stream()
                .map(dialect.quote())
                .forEach(table -> assertThat(copy.rows(table, "*", "1 = 1"))
                        .as(table)
                        .isNotEmpty()
                        .isEqualTo(source.rows(table, "*", "1 = 1")));
    }
}
