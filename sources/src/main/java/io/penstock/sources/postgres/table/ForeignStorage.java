package io.penstock.sources.postgres.table;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.model.table.TableName;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Tables that look like any other, and whose rows an extension keeps where this server's log does not tell of them. */
public final class ForeignStorage {
    private static final String TREES =
            "WITH tree AS (SELECT name, relid FROM unnest(?::text[]) AS name, LATERAL (SELECT to_regclass(name) AS relid"
                    + " UNION SELECT relid FROM pg_partition_tree(to_regclass(name))) AS members) ";

    private static final String DISTRIBUTED = "SELECT name FROM tree JOIN pg_dist_partition ON logicalrelid = relid";
    private static final String COLUMNAR =
            "SELECT name FROM tree JOIN pg_class c ON c.oid = relid JOIN pg_am m ON m.oid = c.relam WHERE m.amname = 'columnar'";

    private static final String INSTALLED =
            "SELECT to_regclass('pg_catalog.pg_dist_partition') IS NOT NULL, EXISTS (SELECT FROM pg_am WHERE amname = 'columnar')";

    private ForeignStorage() {}

    /** Returns those of the tables that an extension keeps, each with the evidence. */
    public static Map<TableName, String> among(Session session, List<TableName> tables) throws SQLException {
        List<Boolean> installed = session.queryOne(INSTALLED, row -> List.of(row.getBoolean(1), row.getBoolean(2)));
        Map<TableName, String> found = new LinkedHashMap<>();
        if (installed.get(0)) {
            find(session, DISTRIBUTED, tables).forEach(table -> found.put(table, "Citus keeps its rows in shards"));
        }
        if (installed.get(1)) {
            find(session, COLUMNAR, tables)
                    .forEach(table -> found.put(table, "it or one of its partitions is columnar"));
        }
        return found;
    }

    private static List<TableName> find(Session session, String query, List<TableName> tables) throws SQLException {
        List<String> names = session.texts(
                TREES + query, (Object) tables.stream().map(PostgresSql::quote).toArray(String[]::new));
        return tables.stream()
                .filter(table -> names.contains(PostgresSql.quote(table)))
                .toList();
    }
}
