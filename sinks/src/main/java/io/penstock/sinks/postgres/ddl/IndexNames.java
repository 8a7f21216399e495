package io.penstock.sinks.postgres.ddl;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.dialects.Session;
import io.penstock.model.codec.Digest;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.postgres.write.PostgresTable;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds each index a name that nothing else of its schema has, unless that is an index of the same table. */
final class IndexNames {
    private static final int MAX_BYTES = 63;
    private static final int DIGEST_CHARS = 8;
    private static final String HOLDERS = """
            SELECT c.relname, coalesce(t.relname, '') FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            LEFT JOIN pg_index ON indexrelid = c.oid LEFT JOIN pg_class t ON t.oid = indrelid WHERE nspname = ?::text
            """;

    private final Session session;
    private final Scope scope;
    // This maps a schema and a name to the table whose index has the name, or to nothing if no index may take it.
    private final Map<String, Map<String, String>> holders = new HashMap<>();

    IndexNames(Session session, Scope scope) {
        this.session = session;
        this.scope = scope;
    }

    String take(TableName table, String wanted) throws SQLException {
        Map<String, String> held = holders.get(table.schema());
        if (held == null) {
            held = read(table.schema());
            holders.put(table.schema(), held);
        }
        String name = wanted;
        while (name.getBytes(UTF_8).length > MAX_BYTES
                || !held.getOrDefault(name, table.name()).equals(table.name())) {
            name = stem(wanted) + "_" + Digest.hex(List.of(name)).substring(0, DIGEST_CHARS);
        }
        held.put(name, "");
        return name;
    }

    private Map<String, String> read(String schema) throws SQLException {
        Map<String, String> held = new HashMap<>();
        session.query(HOLDERS, row -> Map.entry(row.getString(1), row.getString(2)), schema)
                .forEach(holder -> held.put(holder.getKey(), holder.getValue()));
        for (TablePlan plan : scope.tables()) {
            TableName table = PostgresTable.nameOf(plan);
            if (table.schema().equals(schema) && held.put(table.name(), "") == null) {
                held.putIfAbsent(table.name() + "_pkey", table.name());
            }
        }
        return held;
    }

    /** Returns a name that the server does not cut, and that is the same whatever else the schema holds. */
    static String fitted(String wanted) {
        return wanted.getBytes(UTF_8).length <= MAX_BYTES
                ? wanted
                : stem(wanted) + "_" + Digest.hex(List.of(wanted)).substring(0, DIGEST_CHARS);
    }

    private static String stem(String name) {
        String stem = name;
        while (stem.getBytes(UTF_8).length >= MAX_BYTES - DIGEST_CHARS) {
            stem = stem.substring(0, stem.offsetByCodePoints(stem.length(), -1));
        }
        return stem;
    }
}
