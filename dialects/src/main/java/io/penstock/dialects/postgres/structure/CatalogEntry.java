package io.penstock.dialects.postgres.structure;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An object of the database, or one setting of it, as the catalog words it. Each query that gives these selects the object's catalog,
 * its oid, a column's number or 0, and then the aspect, the home, the SQL, the undo and the flaw.
 *
 * @param kind as the server calls it, such as "materialized view"
 * @param name with its schema, and with a function's arguments
 * @param ownName without its schema, table or arguments, and unquoted
 * @param column empty unless it is about one
 * @param aspect empty for the object itself; otherwise {@link #COMMENT} or the name of a setting
 * @param home the relation that it is a part of, or 0
 * @param undo null if a plain DROP undoes it
 * @param flaw why it is never carried over; it follows the word "because"
 * @param body of a function that the server stores as text
 */
record CatalogEntry(
        Address address,
        String kind,
        String name,
        String ownName,
        String column,
        String aspect,
        long home,
        String sql,
        @Nullable String undo,
        @Nullable String flaw,
        String body) {
    static final String COMMENT = "comment";
    static final String CONTENT = "content";
    static final String OWNERSHIP = "ownership";

    /** An object's place in the catalog. */
    record Address(String catalog, long oid) {
        static Address ofRelation(long oid) {
            return new Address("pg_class", oid);
        }
    }

    private static final String OWN = """
            , own_routine AS (SELECT oid FROM pg_proc p WHERE oid >= 16384
              AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = p.tableoid AND objid = p.oid AND deptype IN ('e', 'i'))),
            own_view AS (SELECT oid FROM pg_class c WHERE oid >= 16384 AND relkind IN ('v', 'm') AND relpersistence <> 't'
              AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = c.tableoid AND objid = c.oid AND deptype = 'e')),
            relation AS (SELECT oid FROM t UNION SELECT oid FROM own_view)
            """;

    // The server words nothing for what has been dropped since the query began.
    private static final String DESCRIBED = """
            SELECT e.class::regclass::text AS catalog, e.oid, o.type, o.identity, e.aspect, e.home, e.sql, e.undo, e.flaw,
              coalesce(CASE o.type WHEN 'domain constraint' THEN spelled.object_args[1]
                ELSE spelled.object_names[cardinality(spelled.object_names)] END, '') AS own_name, coalesce(a.attname, '') AS column_name,
              coalesce(p.prosrc, encode(g.tgargs, 'escape'), '') AS body
            FROM (%s) AS e(class, oid, number, aspect, home, sql, undo, flaw)
            LEFT JOIN pg_attribute a ON e.number > 0 AND a.attrelid = e.oid AND a.attnum = e.number
            LEFT JOIN pg_proc p ON e.class = 'pg_proc'::regclass AND p.oid = e.oid AND p.prokind <> 'a'
            LEFT JOIN pg_trigger g ON e.class = 'pg_trigger'::regclass AND g.oid = e.oid,
            pg_identify_object(e.class, e.oid, 0) AS o, pg_identify_object_as_address(e.class, e.oid, 0) AS spelled,
            LATERAL (SELECT CASE o.type WHEN 'schema' THEN o.identity ELSE o.schema END) AS place(schema)
            WHERE e.oid >= 16384 AND coalesce(e.sql, e.flaw) IS NOT NULL AND o.identity IS NOT NULL
              AND coalesce(place.schema, '') !~ '^(pg_.*|penstock)$'
              AND (e.home <> 0 OR NOT EXISTS (SELECT FROM pg_depend WHERE classid = e.class AND objid = e.oid AND deptype = 'e'))
            ORDER BY o.type, o.identity, e.number, e.aspect
            """;

    private static final String QUERY = GivenTables.WITH
            + OWN
            + DESCRIBED.formatted(Stream.of(ObjectQueries.ALL, CodeQueries.ALL, SettingQueries.ALL)
                    .flatMap(List::stream)
                    .map(query ->
                            ("SELECT class::oid, oid::oid, number::int, aspect::text, home::oid, sql::text, undo::text, flaw::text"
                                            + " FROM (%s) AS part(class, oid, number, aspect, home, sql, undo, flaw)")
                                    .formatted(query))
                    .collect(joining(" UNION ALL ")));

    /** Reads the entries of the tables and their partitions, and all that belong to no table. */
    static List<CatalogEntry> readAll(Session session, GivenTables tables) throws SQLException {
        return session.query(QUERY, CatalogEntry::of, tables.parameters());
    }

    boolean isObject() {
        return aspect.isEmpty();
    }

    boolean isRoutine() {
        return address.catalog().equals("pg_proc");
    }

    boolean isView() {
        return kind.equals("view") || kind.equals("materialized view");
    }

    CatalogEntry worded(@Nullable String otherSql) {
        return otherSql == null
                ? flawed(ObjectQueries.UNKNOWN_KIND)
                : new CatalogEntry(address, kind, name, ownName, column, aspect, home, otherSql, undo, flaw, body);
    }

    private CatalogEntry flawed(String reason) {
        return new CatalogEntry(address, kind, name, ownName, column, aspect, home, sql, undo, reason, body);
    }

    private static CatalogEntry of(ResultSet row) throws SQLException {
        return new CatalogEntry(
                new Address(row.getString("catalog"), row.getLong("oid")),
                row.getString("type"),
                row.getString("identity"),
                row.getString("own_name"),
                row.getString("column_name"),
                row.getString("aspect"),
                row.getLong("home"),
                String.valueOf(row.getString("sql")),
                row.getString("undo"),
                row.getString("flaw"),
                row.getString("body"));
    }
}
