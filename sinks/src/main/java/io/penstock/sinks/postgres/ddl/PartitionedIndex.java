package io.penstock.sinks.postgres.ddl;

import static io.penstock.dialects.postgres.PostgresSql.quote;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.dialects.postgres.connect.PostgresErrors;
import io.penstock.model.codec.Digest;
import io.penstock.model.structure.Feature.Index;
import io.penstock.model.table.TableName;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * An index of a partitioned table, which the server cannot build beside writes. So each partition gets its own first, under an interim name,
 * and the table's then only adopts those.
 */
record PartitionedIndex(Session session, TableName table, String name) {
    private static final int ATTEMPTS = 10;

    private static final String LEAVES = """
            SELECT c.oid, nspname, relname FROM pg_partition_tree(to_regclass(?)) JOIN pg_class c ON c.oid = relid AND level > 0 AND isleaf
            JOIN pg_namespace n ON n.oid = relnamespace
            """;

    private static final String INTERIM = """
            SELECT indrelid::regclass::text, indexrelid::regclass::text, c.relname, c.relispartition, k.oid IS NOT NULL,
              p.relname::text || (SELECT string_agg('_' || attname::text, '' ORDER BY attnum) FROM pg_attribute WHERE attrelid = c.oid)
                || CASE WHEN k.oid IS NULL THEN '_idx' ELSE '_key' END AS usual, c.relnamespace::bigint
            FROM pg_partition_tree(to_regclass(?)) JOIN pg_index ON indrelid = relid JOIN pg_class c ON c.oid = indexrelid JOIN pg_class p ON p.oid = relid
            LEFT JOIN pg_constraint k ON conindid = c.oid AND contype = 'u' WHERE starts_with(c.relname, ?)
            """;

    private static final Pattern INDEX =
            Pattern.compile("(?s)USING btree(.*?)( NULLS NOT DISTINCT)?( WITH \\(.*\\))?$");
    private static final Pattern CONSTRAINT =
            Pattern.compile("(?s)UNIQUE( NULLS NOT DISTINCT)?(.*?)( WITH \\(.*\\))?( DEFERRABLE| INITIALLY DEFERRED)?");

    private record Interim(
            String table, String index, String name, boolean adopted, boolean constraint, String usual, long schema) {}

    /** A constraint has its index's words, without the method and in another order. */
    static String asConstraint(Index index) {
        return (index.form() == Index.Form.PRIMARY ? "PRIMARY KEY" : "UNIQUE")
                + INDEX.matcher(index.sql()).replaceFirst("$2$1$3")
                + timingOf(index);
    }

    static String timingOf(Index index) {
        return index.form() == Index.Form.DEFERRED
                ? " INITIALLY DEFERRED"
                : index.form() == Index.Form.DEFERRABLE ? " DEFERRABLE" : "";
    }

    /**
     * @param sql creates the table's index, or adds its unique constraint
     * @param builder runs a CREATE INDEX CONCURRENTLY
     */
    void build(String sql, Builder builder) throws SQLException {
        String adding = "ALTER TABLE %s ADD CONSTRAINT %s ".formatted(quote(table), quote(name));
        Matcher constraint = CONSTRAINT.matcher(sql.startsWith(adding) ? sql.substring(adding.length()) : "");
        boolean isConstraint = constraint.matches();
        boolean unique = isConstraint || sql.startsWith("CREATE UNIQUE ");
        String lead = " ON " + quote(table) + " ";
        String definition =
                isConstraint ? expand(constraint, 2, 1, 3) : sql.substring(sql.indexOf(lead) + lead.length());
        for (Map.Entry<Long, TableName> leaf : session.query(
                LEAVES,
                row -> Map.entry(row.getLong(1), new TableName(row.getString(2), row.getString(3))),
                quote(table))) {
            String interim = prefix() + leaf.getKey();
            builder.run("CREATE %sINDEX CONCURRENTLY %s ON %s %s"
                    .formatted(unique ? "UNIQUE " : "", interim, quote(leaf.getValue()), definition));
            if (isConstraint) {
                briefly("ALTER TABLE %s ADD UNIQUE USING INDEX %s%s"
                        .formatted(quote(leaf.getValue()), interim, expand(constraint, 4)));
            }
        }
        briefly(sql.replaceFirst(" CONCURRENTLY ", " "));
        tidy();
    }

    /** Gives the partitions' indexes that are adopted the names that the server would have, and drops the others. */
    void tidy() throws SQLException {
        List<Interim> all = session.query(
                INTERIM,
                row -> new Interim(
                        row.getString(1),
                        row.getString(2),
                        row.getString(3),
                        row.getBoolean(4),
                        row.getBoolean(5),
                        row.getString(6),
                        row.getLong(7)),
                quote(table),
                prefix());
        for (Interim index : all) {
            if (!index.adopted()) {
                briefly(
                        index.constraint()
                                ? "ALTER TABLE %s DROP CONSTRAINT %s".formatted(index.table(), index.name())
                                : "DROP INDEX " + index.index());
            } else if (session.holds(
                    "SELECT NOT EXISTS (SELECT FROM pg_class WHERE relnamespace = ?::oid AND relname = ?::name)",
                    index.schema(),
                    index.usual())) {
                briefly("ALTER INDEX %s RENAME TO %s".formatted(index.index(), quote(index.usual())));
            }
        }
    }

    @FunctionalInterface
    interface Builder {
        void run(String sql) throws SQLException;
    }

    /** Readers queue behind the statement's wait for a lock, so that wait is kept short, and begun again. */
    private void briefly(String sql) throws SQLException {
        for (int attempt = 1; ; attempt++) {
            try {
                session.execute("DO "
                        + PostgresSql.literal("BEGIN SET LOCAL lock_timeout = '2s'; EXECUTE %s; END"
                                .formatted(PostgresSql.literal(sql))));
                return;
            } catch (SQLException e) {
                if (attempt == ATTEMPTS || !PostgresErrors.is(e, "55P03")) {
                    throw e;
                }
            }
        }
    }

    private String prefix() {
        return "penstock_" + Digest.hex(List.of(table.toString(), name)).substring(0, 12) + "_";
    }

    private static String expand(Matcher match, int... groups) {
        return Arrays.stream(groups)
                .mapToObj(match::group)
                .filter(Objects::nonNull)
                .collect(Collectors.joining());
    }
}
