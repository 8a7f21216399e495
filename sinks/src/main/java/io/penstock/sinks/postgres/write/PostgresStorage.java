package io.penstock.sinks.postgres.write;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.model.table.TableName;
import io.penstock.sinks.sql.database.TableStorage;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Stamps a table with the oid and the file of each relation that holds its rows. */
public record PostgresStorage(Session session) implements TableStorage {
    private static final String UNLOGGED = "unlogged";
    // This query runs every second. With parameters, the server would plan it each time.
    private static final String FILES = """
            WITH RECURSIVE tree AS (
                SELECT t.schema, t.name, c.oid FROM (VALUES %%s) AS t(schema, name)
                JOIN pg_namespace n ON n.nspname = t.schema::name JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = t.name::name
                UNION ALL SELECT schema, name, inhrelid FROM tree, pg_inherits WHERE inhparent = tree.oid)
            SELECT schema, name, string_agg(concat(oid, ':',
                CASE WHEN relkind = 'p' OR (relkind = 'r' AND relpersistence = 'p') THEN relfilenode::text ELSE '%s' END), ' ' ORDER BY oid)
            FROM tree JOIN pg_class USING (oid) GROUP BY schema, name
            """.formatted(UNLOGGED);
    // VACUUM FULL and CLUSTER leave each row its transaction's id. After a TRUNCATE, no row is older than that
    // statement.
    private static final String HAS_OLDER_ROW = """
            SELECT EXISTS (SELECT FROM %1$s WHERE tableoid = %2$s AND age(xmin) >= (SELECT age(xmin) %3$s)
                AND age(xmin) > (SELECT age(xmin) FROM pg_class WHERE oid = %2$s))
            """;

    @Override
    public boolean showsTruncation() {
        return true;
    }

    @Override
    public Map<TableName, String> stamps(Collection<TableName> tables, boolean building) throws SQLException {
        return session
                .query(
                        FILES.formatted(tables.stream()
                                .map(table -> "(%s, %s)"
                                        .formatted(
                                                PostgresSql.literal(table.schema()), PostgresSql.literal(table.name())))
                                .distinct()
                                .collect(joining(", "))),
                        row -> Map.entry(new TableName(row.getString(1), row.getString(2)), row.getString(3)))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** A new partition takes no row away. */
    @Override
    public boolean keepsRows(TableName table, String before, String now, String stampRow) throws SQLException {
        Map<Long, String> files = filesOf(now);
        if (files.containsValue(UNLOGGED)) {
            return false;
        }
        for (Map.Entry<Long, String> old : filesOf(before).entrySet()) {
            String file = files.get(old.getKey());
            if (file == null || !(file.equals(old.getValue()) || hasOlderRow(table, old.getKey(), stampRow))) {
                return false;
            }
        }
        return true;
    }

    @Override
    public List<TableName> mayBeRenamedTo(TableName missing, String stamp) throws SQLException {
        return session.query(
                "SELECT nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = ANY (?::oid[])",
                row -> new TableName(row.getString(1), row.getString(2)),
                filesOf(stamp).keySet().stream().map(String::valueOf).collect(joining(",", "{", "}")));
    }

    private boolean hasOlderRow(TableName table, long relation, String stampRow) throws SQLException {
        return session.holds(HAS_OLDER_ROW.formatted(PostgresSql.quote(table), relation + "::oid", stampRow));
    }

    private static Map<Long, String> filesOf(String stamp) {
        return Arrays.stream(stamp.split(" "))
                .map(relation -> relation.split(":", 2))
                .collect(Collectors.toMap(parts -> Long.valueOf(parts[0]), parts -> parts[1]));
    }
}
