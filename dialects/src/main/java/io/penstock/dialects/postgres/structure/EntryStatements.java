package io.penstock.dialects.postgres.structure;

import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.model.structure.Feature.Statements;
import java.util.Locale;
import java.util.Map;

/** How an entry of the catalog is found, replaced and dropped on a target. */
final class EntryStatements {
    private static final Map<String, String> NAME_COLUMNS = Map.ofEntries(
            Map.entry("pg_proc", "proname"),
            Map.entry("pg_class", "relname"),
            Map.entry("pg_namespace", "nspname"),
            Map.entry("pg_extension", "extname"),
            Map.entry("pg_collation", "collname"),
            Map.entry("pg_constraint", "conname"),
            Map.entry("pg_trigger", "tgname"),
            Map.entry("pg_rewrite", "rulename"),
            Map.entry("pg_statistic_ext", "stxname"));

    private EntryStatements() {}

    static Statements of(CatalogEntry entry) {
        String sql = entry.sql();
        String undo = entry.undo();
        if (!entry.isObject()) {
            return new Statements(sql, sql, String.valueOf(undo), probe(entry), null);
        }
        String drop = undo != null
                ? undo
                : "DROP %s IF EXISTS %s"
                        .formatted(
                                entry.isRoutine()
                                        ? "ROUTINE"
                                        : entry.kind().replace(" object", "").toUpperCase(Locale.ROOT),
                                entry.name());
        return switch (entry.kind()) {
            // Tables may need these at any level, and the user's own objects may be in them.
            case "schema", "extension" -> new Statements(sql, sql, "", probe(entry), null);
            case "collation" -> new Statements(sql, null, "", probe(entry), null);
            case "function", "procedure", "aggregate", "view", "sequence" ->
                new Statements(sql, sql, drop, probe(entry), null);
            case "default value" -> new Statements(sql, sql, drop, "", null);

            case "table constraint", "domain constraint" ->
                new Statements(sql, null, drop, probe(entry), entry.ownName());
            default -> new Statements(sql, null, drop, probe(entry), null);
        };
    }

    /** Returns a query that gives a row if the database has the object, or a comment on it. It is empty for a setting. */
    static String probe(CatalogEntry entry) {
        String catalog = entry.address().catalog();
        String nameColumn = NAME_COLUMNS.get(catalog);
        String object =
                "SELECT o.tableoid, o.oid FROM pg_catalog.%s o WHERE %s AND (pg_catalog.pg_identify_object(o.tableoid, o.oid, 0)).identity = %s"
                        .formatted(
                                catalog,
                                nameColumn == null
                                        ? "o.oid >= 16384"
                                        : nameColumn + " = " + PostgresSql.literal(entry.ownName()),
                                PostgresSql.literal(entry.name()));
        if (entry.aspect().equals(CatalogEntry.COMMENT)) {
            return ("SELECT 1 FROM pg_catalog.pg_description d LEFT JOIN pg_catalog.pg_attribute ON objsubid > 0 AND attrelid = objoid AND attnum = objsubid"
                            + " WHERE (classoid, objoid) IN (%s) AND coalesce(attname, '') = %s")
                    .formatted(object, PostgresSql.literal(entry.column()));
        }
        return entry.isObject()
                ? object
                : entry.aspect().equals(CatalogEntry.CONTENT) ? object + " AND relispopulated" : "";
    }
}
