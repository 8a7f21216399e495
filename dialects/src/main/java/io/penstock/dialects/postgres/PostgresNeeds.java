package io.penstock.dialects.postgres;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.model.structure.Need;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds the objects that tables' indexes, defaults and checks rest on, other than those that come with the server. */
public final class PostgresNeeds {
    /** The options in SQL of the row {@code s} of pg_sequence. */
    public static final String SEQUENCE_OPTIONS = """
            format('INCREMENT %s MINVALUE %s MAXVALUE %s START %s CACHE %s %s',
              s.seqincrement, s.seqmin, s.seqmax, s.seqstart, s.seqcache, CASE WHEN s.seqcycle THEN 'CYCLE' ELSE 'NO CYCLE' END)""";

    private static final List<String> CATALOGS =
            List.of("pg_proc", "pg_operator", "pg_opclass", "pg_type", "pg_collation", "pg_ts_config", "pg_ts_dict");

    private static final String NEEDS =
            """
            , users(class, oid, owner, number) AS (
              SELECT 'pg_class'::regclass, indexrelid, t.oid, 0 FROM t JOIN pg_index ON indrelid = t.oid
              UNION ALL SELECT 'pg_class', t.oid, t.oid, 0 FROM t JOIN pg_partitioned_table ON partrelid = t.oid
              UNION ALL SELECT 'pg_attrdef', d.oid, t.oid, d.adnum FROM t JOIN pg_attrdef d ON d.adrelid = t.oid
              UNION ALL SELECT 'pg_constraint', k.oid, t.oid, 0 FROM t JOIN pg_constraint k ON k.conrelid = t.oid AND k.contype = 'c')
            SELECT concat(u.class, ' ', u.oid), o.type, o.identity, coalesce(e.extnamespace::regnamespace::text, o.schema), e.extname,
              CASE WHEN s.seqrelid IS NOT NULL THEN
                format('CREATE SEQUENCE IF NOT EXISTS %%s AS %%s %%s', o.identity, s.seqtypid::regtype, %s)
                || coalesce((SELECT format(' OWNED BY %%s.%%I', u.owner::regclass, a.attname)
                  FROM pg_depend w JOIN pg_attribute a ON a.attrelid = w.refobjid AND a.attnum = w.refobjsubid
                  WHERE w.classid = d.refclassid AND w.objid = s.seqrelid AND w.refobjid = u.owner AND a.attnum = u.number), '') END
            FROM users u
            -- Up to Postgres 14, a generated column itself rests on what its expression uses.
            CROSS JOIN LATERAL (SELECT u.class, u.oid, 0 UNION ALL SELECT 'pg_class', attrelid, attnum FROM pg_attribute
              WHERE attrelid = u.owner AND attnum = u.number AND attgenerated <> '') AS part(class, oid, number)
            -- The OFFSET keeps a planner with stale statistics from walking all user objects for each.
                    JOIN LATERAL (SELECT * FROM pg_depend WHERE (classid, objid, objsubid) = (part.class, part.oid, part.number) OFFSET 0) AS d
                      ON d.refobjid >= %d
            LEFT JOIN pg_sequence s ON d.refclassid = 'pg_class'::regclass AND s.seqrelid = d.refobjid
            LEFT JOIN pg_depend member ON member.classid = d.refclassid AND member.objid = d.refobjid AND member.deptype = 'e'
            LEFT JOIN pg_extension e ON e.oid = member.refobjid,
            pg_identify_object(d.refclassid, d.refobjid, 0) AS o
            WHERE s.seqrelid IS NOT NULL OR d.refclassid = ANY ('{%s}'::regclass[])
            """.formatted(SEQUENCE_OPTIONS, PostgresCatalog.FIRST_USER_OID, String.join(",", CATALOGS));

    private final Map<String, List<Need>> byUser = new HashMap<>();

    public PostgresNeeds(Session session, Object[] tableNames) throws SQLException {
        session.query(
                        PostgresFeatures.TABLES + NEEDS,
                        row -> Map.entry(
                                row.getString(1),
                                new Need(
                                        row.getString(2),
                                        row.getString(3),
                                        row.getString(4),
                                        row.getString(5),
                                        row.getString(6))),
                        tableNames)
                .forEach(found -> byUser.computeIfAbsent(found.getKey(), user -> new ArrayList<>())
                        .add(found.getValue()));
    }

    /** Returns every object of the session's database that could meet a need, as its kind, a space and its name. */
    public static Set<String> present(Session session) throws SQLException {
        String objects = CATALOGS.stream()
                .map(catalog -> "SELECT tableoid AS class, oid FROM " + catalog)
                .collect(joining(" UNION ALL "));
        return Set.copyOf(
                SearchPath.ours(session, () -> session.texts("""
                SELECT o.type || ' ' || o.identity
                FROM (%s UNION ALL SELECT tableoid, oid FROM pg_class WHERE relkind = 'S') AS every, pg_identify_object(class, oid, 0) AS o
                WHERE oid >= %d AND o.identity IS NOT NULL
                """.formatted(objects, PostgresCatalog.FIRST_USER_OID))));
    }

    public List<Need> of(String catalog, long oid) {
        return List.copyOf(byUser.getOrDefault(catalog + " " + oid, List.of()));
    }
}
