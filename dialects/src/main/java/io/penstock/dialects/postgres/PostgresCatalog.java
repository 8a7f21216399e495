package io.penstock.dialects.postgres;

import io.penstock.dialects.Session;
import io.penstock.model.row.ValueKind;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Reads tables' columns and unique indexes. Names come fully qualified, so they mean the same on any connection. */
public final class PostgresCatalog {
    /** Objects below this number came with the server. */
    public static final long FIRST_USER_OID = 16_384;

    /** A condition in SQL on the row {@code a} of pg_attribute. From Postgres 18 on, a NOT NULL that is NOT VALID leaves older NULLs in place. */
    public static final String NEVER_NULL = """
            (a.attnotnull AND NOT EXISTS (
              SELECT FROM pg_constraint WHERE conrelid = a.attrelid AND contype = 'n' AND NOT convalidated AND conkey[1] = a.attnum OFFSET 0))""";

    // A parameter in a subquery tells the planner nothing, so it plans these once, and not for each table.
    private static final String COLUMNS = """
            SELECT a.attnum, a.attname, a.atttypid, a.atttypmod, format_type(a.atttypid, a.atttypmod) AS type,
                   CASE WHEN a.attcollation <> t.typcollation THEN a.attcollation::regcollation::text END AS collation,
                   a.attcollation, coalesce(c.collisdeterministic, true) AS deterministic, %s AS never_null,
                   a.atthasdef OR a.attidentity <> '' OR t.typdefault IS NOT NULL AS has_default, a.attgenerated,
                   pg_get_expr(d.adbin, d.adrelid) AS expression, d.adbin::text AS tree,
              CASE WHEN d.oid IS NOT NULL THEN ARRAY(
                SELECT attnum::int FROM pg_attribute WHERE attrelid = a.attrelid AND attnum > 0 AND NOT attisdropped ORDER BY 1) END AS numbers,
                   (WITH RECURSIVE under(type, modifier, depth) AS (
                        SELECT a.atttypid, a.atttypmod, 0
                        UNION ALL SELECT typbasetype, typtypmod, depth + 1 FROM under JOIN pg_type ON oid = type AND typtype = 'd')
                    SELECT format_type(type, modifier) FROM under ORDER BY depth DESC LIMIT 1) AS base_type
            FROM pg_attribute a
            JOIN pg_type t ON t.oid = a.atttypid
            LEFT JOIN pg_collation c ON c.oid = a.attcollation
            LEFT JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum AND a.attgenerated <> ''
            WHERE a.attrelid = (SELECT ?::oid) AND a.attnum > 0 AND NOT a.attisdropped
            ORDER BY a.attnum
            """.formatted(NEVER_NULL);

    private static final String UNIQUE_INDEXES = """
            SELECT c.relname, i.indisprimary, i.indisreplident, i.indimmediate,
                   ARRAY(SELECT (SELECT attname::text FROM pg_attribute WHERE attrelid = i.indrelid AND attnum = i.indkey[place])
                FROM generate_series(0, i.indnkeyatts - 1) AS place ORDER BY place)
            FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid
            WHERE i.indrelid = (SELECT ?::oid) AND i.indisunique AND i.indisvalid AND i.indpred IS NULL AND i.indexprs IS NULL
            ORDER BY i.indisprimary DESC, i.indisreplident DESC, i.indnkeyatts, c.relname
            """;

    /**
     * A column with the server's own numbers for it.
     *
     * @param virtual generated when read, and never stored
     */
    public record Attribute(
            Column column,
            int number,
            long typeOid,
            int typeModifier,
            long collationOid,
            boolean deterministicCollation,
            boolean hasDefault,
            boolean virtual) {}

    /** A unique index on plain columns of the whole table. */
    public record UniqueIndex(
            String name, boolean primary, boolean replicaIdentity, boolean immediate, List<String> columns) {}

    private PostgresCatalog() {}

    public static List<Attribute> attributes(Session session, long tableOid) throws SQLException {
        return SearchPath.ours(session, () -> session.query(COLUMNS, PostgresCatalog::toAttribute, tableOid));
    }

    /** The primary key comes first, then the replica identity's index, then the narrowest. */
    public static List<UniqueIndex> uniqueIndexes(Session session, long tableOid) throws SQLException {
        return SearchPath.ours(
                session,
                () -> session.query(
                        UNIQUE_INDEXES,
                        row -> new UniqueIndex(
                                row.getString(1),
                                row.getBoolean(2),
                                row.getBoolean(3),
                                row.getBoolean(4),
                                List.of((String[]) row.getArray(5).getArray())),
                        tableOid));
    }

    /** This needs no privilege on the table's schema. */
    public static Optional<Long> findOid(Session session, TableName table) throws SQLException {
        return session.queryFirst(
                "SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE n.nspname = ?::text AND c.relname = ?::text",
                row -> row.getLong(1),
                table.schema(),
                table.name());
    }

    /** The text is the same for two sessions only if the names are of one table of one running server. */
    public static String identity(Session session, TableName table) throws SQLException {
        // A managed server may keep the cluster's number to itself.
        String cluster = session.fixedText("SELECT has_function_privilege('pg_control_system()', 'EXECUTE')::text")
                        .equals("true")
                ? session.fixedText("SELECT system_identifier FROM pg_control_system()")
                : "";
        return "%s|%s %s%s"
                .formatted(
                        session.fixedText("SELECT pg_postmaster_start_time()::text"),
                        cluster,
                        session.fixedText("SELECT current_database()::text"),
                        PostgresSql.quote(table));
    }

    /** Returns whether two identities are of one table, on servers that were made from one another's files. */
    public static boolean isOfSameCluster(String identity, String other) {
        return other.endsWith(identity.substring(identity.indexOf('|')));
    }

    private static Attribute toAttribute(ResultSet row) throws SQLException {
        String expression = row.getString("expression");
        Column.Generation generation = expression == null
                ? null
                : new Column.Generation(
                        expression,
                        new NodeTree(row.getString("tree"))
                                .columnNumbers().stream()
                                        .map(List.of((Integer[])
                                                row.getArray("numbers").getArray())::indexOf)
                                        .filter(place -> place >= 0)
                                        .toList());
        Column column = new Column(
                row.getString("attname"),
                kindOf(row.getString("type"), row.getBoolean("deterministic")),
                row.getString("type"),
                row.getString("collation"),
                PostgresPortableTypes.of(row.getString("base_type")),
                !row.getBoolean("never_null"),
                false,
                generation);
        return new Attribute(
                column,
                row.getInt("attnum"),
                row.getLong("atttypid"),
                row.getInt("atttypmod"),
                row.getLong("attcollation"),
                row.getBoolean("deterministic"),
                row.getBoolean("has_default"),
                "v".equals(row.getString("attgenerated")));
    }

    /** Returns the kind of a type as the server prints its name. */
    public static ValueKind kindOf(String type, boolean deterministicCollation) {
        return switch (withoutModifier(type)) {
            case "boolean" -> ValueKind.BOOLEAN;
            case "smallint", "integer", "bigint" -> ValueKind.INTEGER;
            case "numeric" -> ValueKind.DECIMAL;
            case "date" -> ValueKind.DATE;
            case "timestamp without time zone" -> ValueKind.TIMESTAMP;
            case "timestamp with time zone" -> ValueKind.INSTANT;
            case "uuid" -> ValueKind.UUID;
            case "text", "character varying" -> deterministicCollation ? ValueKind.EXACT_TEXT : ValueKind.OTHER;
            default -> ValueKind.OTHER;
        };
    }

    /** Returns a type's name without its length or precision. */
    public static String withoutModifier(String type) {
        return type.replaceFirst("\\([-\\d,]+\\)", "");
    }
}
