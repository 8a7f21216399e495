package io.penstock.tests.conformance;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.SchemaDump;
import io.penstock.tests.support.TestDatabase;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;

/** Adds and drops indexes, defaults and constraints at random. Each constraint that it drops, it breaks at once. */
final class RandomStructure {
    /** Whole, so that every foreign key to it is built. */
    static final String PARENT = "kinds";

    private static final List<String> PARTS =
            List.of("index", "unique", "default", "other default", "not null", "check", "reference");

    /** How the source logs and stores its rows. */
    private static final Pattern SETTING = Pattern.compile("REPLICA IDENTITY|SET STORAGE|: ENGINE=");

    private final Random random;
    private final TestDatabase source;
    private final Map<String, Set<String>> present = new HashMap<>();

    RandomStructure(Random random, TestDatabase source) {
        this.random = random;
        this.source = source;
        source.execute("CREATE TABLE %1$s (id integer PRIMARY KEY); INSERT INTO %1$s (id) VALUES (-1), (1), (2)"
                .formatted(PARENT));
    }

    void alter(String table) {
        if (present.putIfAbsent(table, new HashSet<>()) == null) {
            // No other work writes to these.
            source.execute("ALTER TABLE %s ADD s integer DEFAULT 1, ADD v integer".formatted(table));
        }
        Set<String> has = present.get(table);
        // A shard lacks the parents that another has.
        String part = PARTS.get(random.nextInt(PARTS.size() - (isSharded() ? 1 : 0)));
        boolean gains = has.add(part) || !has.remove(part);
        source.execute(statements(part, gains, has).replace("$t", table));
    }

    void assertSame(TestDatabase target, Collection<String> tables) {
        Pattern named = Pattern.compile("\\b(%s)\\b"
                .formatted(
                        tables.stream().filter(table -> !table.equals(PARENT)).collect(joining("|"))));
        assertThat(dump(target, named)).containsExactlyInAnyOrderElementsOf(dump(source, named));
    }

    /** An index that is unique only within each shard is a plain one on a created table. */
    private List<String> dump(TestDatabase database, Pattern named) {
        return SchemaDump.of(database).stream()
                .filter(line ->
                        named.matcher(line).find() && !SETTING.matcher(line).find())
                .map(line -> isSharded() ? line.replace("UNIQUE KEY", "KEY") : line)
                .toList();
    }

    private boolean isSharded() {
        return !(source instanceof PostgresDatabase || source instanceof MysqlDatabase);
    }

    private String statements(String part, boolean gains, Set<String> has) {
        boolean postgres = source instanceof PostgresDatabase;
        String dropIndex = postgres ? "DROP INDEX %s" : "ALTER TABLE $t DROP INDEX %s";
        String value = has.contains("other default") ? "2" : "1";
        String required = postgres
                ? "ALTER TABLE $t ALTER s %s NOT NULL".formatted(gains ? "SET" : "DROP")
                // MySQL otherwise refuses to change a column that has a foreign key.
                : "SET foreign_key_checks = 0; ALTER TABLE $t MODIFY s integer %s DEFAULT %s; SET foreign_key_checks = 1"
                        .formatted(gains ? "NOT NULL" : "NULL", value);
        return switch (part) {
            case "index" -> gains ? "CREATE INDEX $t_by_r ON $t (r, n DESC)" : dropIndex.formatted("$t_by_r");
            case "unique" ->
                gains
                        ? "UPDATE $t SET v = NULL; CREATE UNIQUE INDEX $t_by_v ON $t (v)"
                        : dropIndex.formatted("$t_by_v") + "; UPDATE $t SET v = 1";
            case "default" ->
                gains
                        ? "ALTER TABLE $t ALTER amount SET DEFAULT 1.5"
                        : "ALTER TABLE $t ALTER amount " + (postgres ? "DROP DEFAULT" : "SET DEFAULT NULL");
            case "other default" -> "ALTER TABLE $t ALTER s SET DEFAULT " + value;
            case "not null" ->
                gains
                        ? "UPDATE $t SET s = 1 WHERE s IS NULL; " + required
                        : required + "; UPDATE $t SET s = NULL WHERE id < 6";
            case "check" ->
                gains
                        ? "UPDATE $t SET s = 1 WHERE s < 0; ALTER TABLE $t ADD CONSTRAINT $t_positive CHECK (s > 0)"
                        : "ALTER TABLE $t DROP CONSTRAINT $t_positive; UPDATE $t SET s = -1 WHERE id > 5";
            default ->
                gains
                        ? "ALTER TABLE $t ADD CONSTRAINT $t_kind FOREIGN KEY (s) REFERENCES %s (id)".formatted(PARENT)
                        : "ALTER TABLE $t DROP %s $t_kind".formatted(postgres ? "CONSTRAINT" : "FOREIGN KEY");
        };
    }
}
