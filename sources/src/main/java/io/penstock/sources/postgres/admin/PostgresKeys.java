package io.penstock.sources.postgres.admin;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresCatalog;
import io.penstock.model.table.TableName;
import io.penstock.sources.engine.admin.ForeignKey;
import io.penstock.sources.engine.admin.TableKeys;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads the foreign keys and indexes of many tables, in two queries. */
final class PostgresKeys {
    // Tables are found by name, since a cast to regclass needs a privilege on the schema.
    private static final String TABLES = """
            WITH t AS (SELECT c.oid, given.n FROM unnest(?::text[], ?::text[]) WITH ORDINALITY AS given(schema, name, n)
                       JOIN pg_namespace s ON s.nspname = given.schema JOIN pg_class c ON c.relnamespace = s.oid AND c.relname = given.name)
            """;
    // A partition's copy of a key has a parent constraint. A key over a period is no equality. Both flags are new in
    // Postgres 18.
    private static final String FOREIGN_KEYS = """
            SELECT t.n, k.conname, s.nspname, p.relname, k.confdeltype, k.confupdtype, own.*,
                   k.convalidated AND coalesce(newer.conenforced, true)
                     AND k.oid NOT IN (SELECT tgconstraint FROM pg_trigger WHERE tgenabled IN ('D', 'R')) AS validated,
                   ARRAY(SELECT a.attname::text FROM unnest(k.confkey) WITH ORDINALITY AS u(number, place)
                         JOIN pg_attribute a ON a.attrelid = p.oid AND a.attnum = u.number ORDER BY place) AS parent_columns
            FROM t JOIN pg_constraint k ON k.conrelid = t.oid AND k.contype = 'f' AND k.conparentid = 0
            JOIN pg_class p ON p.oid = k.confrelid JOIN pg_namespace s ON s.oid = p.relnamespace,
            jsonb_to_record(to_jsonb(k)) AS newer(conenforced boolean, conperiod boolean),
            LATERAL (SELECT array_agg(a.attname::text ORDER BY place) AS columns, NOT bool_and(%s) AS nullable
                     FROM unnest(k.conkey) WITH ORDINALITY AS u(number, place)
                     JOIN pg_attribute a ON a.attrelid = t.oid AND a.attnum = u.number) AS own
            WHERE newer.conperiod IS NOT TRUE ORDER BY t.n, k.conname
            """.formatted(PostgresCatalog.NEVER_NULL);
    // Under another collation, an index neither serves the column's own equality nor says what is unique under it.
    private static final String INDEXES = """
            SELECT t.n, own.columns, own.nullable, i.indisunique AND i.indimmediate AND cardinality(own.columns) = i.indnkeyatts AS is_unique
            FROM t JOIN pg_index i ON i.indrelid = t.oid AND i.indisvalid AND i.indpred IS NULL
            JOIN pg_class c ON c.oid = i.indexrelid JOIN pg_am m ON m.oid = c.relam AND m.amname IN ('btree', 'hash'),
            LATERAL (SELECT array_agg(name ORDER BY place) AS columns, NOT bool_and(never_null) AS nullable
                     FROM (SELECT place, a.attname::text AS name, %s AS never_null,
                                  bool_and(a.attnum IS NOT NULL AND a.attcollation = i.indcollation[place]) OVER (ORDER BY place) AS plain
                           FROM generate_series(0, i.indnkeyatts - 1) AS place
                           LEFT JOIN pg_attribute a ON a.attrelid = t.oid AND a.attnum = i.indkey[place]) AS parts
                     WHERE plain) AS own
            WHERE own.columns IS NOT NULL ORDER BY t.n, c.relname
            """.formatted(PostgresCatalog.NEVER_NULL);

    private PostgresKeys() {}

    static Map<TableName, TableKeys> read(Session session, List<TableName> tables) throws SQLException {
        Map<TableName, List<ForeignKey>> foreignKeys = collect(
                session,
                FOREIGN_KEYS,
                tables,
                row -> new ForeignKey(
                        row.getString("conname"),
                        tables.get(row.getInt("n") - 1),
                        texts(row, "columns"),
                        new TableName(row.getString("nspname"), row.getString("relname")),
                        texts(row, "parent_columns"),
                        row.getBoolean("nullable"),
                        row.getBoolean("validated"),
                        actionOf(row.getString("confdeltype")),
                        actionOf(row.getString("confupdtype"))));
        Map<TableName, List<TableKeys.Index>> indexes = collect(
                session,
                INDEXES,
                tables,
                row -> new TableKeys.Index(
                        texts(row, "columns"), row.getBoolean("is_unique"), row.getBoolean("nullable")));
        Map<TableName, TableKeys> keys = new LinkedHashMap<>();
        tables.forEach(table -> keys.put(
                table,
                new TableKeys(foreignKeys.getOrDefault(table, List.of()), indexes.getOrDefault(table, List.of()))));
        return keys;
    }

    private static <T> Map<TableName, List<T>> collect(
            Session session, String sql, List<TableName> tables, Session.RowMapper<T> mapper) throws SQLException {
        Map<TableName, List<T>> found = new HashMap<>();
        session.query(
                        TABLES + sql,
                        row -> Map.entry(tables.get(row.getInt("n") - 1), mapper.map(row)),
                        tables.stream().map(TableName::schema).toArray(String[]::new),
                        tables.stream().map(TableName::name).toArray(String[]::new))
                .forEach(entry -> found.computeIfAbsent(entry.getKey(), table -> new ArrayList<>())
                        .add(entry.getValue()));
        return found;
    }

    private static ForeignKey.Action actionOf(String letter) {
        return switch (letter) {
            case "c" -> ForeignKey.Action.CASCADE;
            case "n" -> ForeignKey.Action.SET_NULL;
            case "d" -> ForeignKey.Action.SET_DEFAULT;
            default -> ForeignKey.Action.NONE;
        };
    }

    private static List<String> texts(ResultSet row, String column) throws SQLException {
        return List.of((String[]) row.getArray(column).getArray());
    }
}
