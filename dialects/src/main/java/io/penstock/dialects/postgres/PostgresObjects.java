package io.penstock.dialects.postgres;

import io.penstock.dialects.Session;
import io.penstock.dialects.plain.SchemaObject;
import io.penstock.model.table.TableName;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;

/** Lists a database's objects for a cutover. It shares no query with what creates them on a target, and so is a check on that. */
final class PostgresObjects {
    // A schema that has tables, and none of the given, is taken for another application's.
    private static final String COMMON = """
            WITH RECURSIVE tree(oid, root, n, bounds) AS (
              SELECT root, root, n, '' COLLATE "C" FROM unnest(?::text[]) WITH ORDINALITY AS given(name, n), CAST(to_regclass(name) AS oid) AS root
              UNION ALL SELECT c.oid, root, n, concat(bounds, ' ', pg_get_expr(relpartbound, 0))
              FROM tree JOIN pg_inherits ON inhparent = tree.oid JOIN pg_class c ON c.oid = inhrelid AND relispartition),
            schemas AS (
              SELECT oid, nspname, oid IN (SELECT relnamespace FROM pg_class JOIN tree USING (oid))
                OR oid NOT IN (SELECT relnamespace FROM pg_class WHERE relkind IN ('r', 'p')) AS ours
              FROM pg_namespace WHERE nspname !~ '^(pg_.*|information_schema|penstock)$'),
            brought AS (SELECT classid, objid FROM pg_depend WHERE deptype IN ('e', 'i') AND classid <> 'pg_rewrite'::regclass),
            relations AS (
              SELECT c.*, nspname, ours FROM pg_class c JOIN schemas s ON s.oid = relnamespace
              WHERE (c.tableoid, c.oid) NOT IN (SELECT * FROM brought)),
            reads(reader, read) AS (
              SELECT oid, oid FROM relations WHERE relkind IN ('v', 'm')
              UNION SELECT reader, refobjid FROM reads JOIN pg_rewrite r ON ev_class = read AND rulename = '_RETURN'
              JOIN pg_depend ON classid = r.tableoid AND objid = r.oid AND refclassid = 'pg_class'::regclass),
            views AS (
              SELECT *, NOT EXISTS (SELECT FROM reads JOIN relations t ON t.oid = read
                WHERE reader = v.oid AND t.relkind IN ('r', 'p', 'f') AND t.oid NOT IN (SELECT oid FROM tree)) AND ours AS needed
              FROM relations v WHERE relkind IN ('v', 'm')),
            homes(oid, n, bounds, prefix, needed) AS (
              SELECT oid, n, bounds, '', true FROM tree UNION ALL SELECT oid, 0, '', relname || ': ', needed FROM views)
            """;

    // An extension that only watches or maintains the server is of no use to an application.
    private static final String EXTENSIONS_AND_TYPES = """
            SELECT 'EXTENSION', '', extname::text, 0, '', '{}'::text[], '', format('CREATE EXTENSION %I SCHEMA %s', extname, extnamespace::regnamespace),
              extname !~ '^(pg_stat.*|pgstattuple|pg_buffercache|pg_prewarm|pageinspect|amcheck|pgaudit|pg_repack|pglogical|rds_tools)$'
            FROM pg_extension
            UNION ALL SELECT 'TYPE', nspname, typname, 0, '', '{}',
              concat_ws(' ', (SELECT string_agg(quote_literal(enumlabel), ' ' ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = y.oid),
                CASE typtype WHEN 'd' THEN 'DOMAIN' END, CASE WHEN typnotnull THEN 'NOT NULL' END, 'DEFAULT ' || pg_get_expr(typdefaultbin, 0),
                (SELECT string_agg(def, ' ' ORDER BY def) FROM pg_constraint, replace(pg_get_constraintdef(oid), ' NOT VALID', '') AS def
                 WHERE contypid = y.oid AND contype = 'c')),
              NULL, EXISTS (SELECT FROM tree JOIN pg_attribute ON attrelid = tree.oid WHERE atttypid IN (y.oid, typarray))
            FROM pg_type y JOIN schemas s ON s.oid = typnamespace WHERE typtype IN ('e', 'd')
            """;

    // A sequence that a column draws on is compared as that column's counter.
    private static final String SEQUENCES = """
            SELECT 'SEQUENCE', nspname, relname, 0, '', '{}', concat('INCREMENT ', seqincrement),
              format('CREATE SEQUENCE %s AS %s INCREMENT %s MINVALUE %s MAXVALUE %s START %s%s', c.oid::regclass, seqtypid::regtype,
                seqincrement, seqmin, seqmax, seqstart, CASE WHEN seqcycle THEN ' CYCLE' END),
              ours AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_attrdef'::regclass AND refclassid = 'pg_class'::regclass AND refobjid = c.oid)
                AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'a'
                  AND refobjid NOT IN (SELECT oid FROM tree))
            FROM relations c JOIN pg_sequence ON seqrelid = c.oid
            """;

    private static final String PARTITIONS = """
            SELECT 'PARTITIONING', '', '', n, '', '{}', pg_get_partkeydef(oid), NULL, true
            FROM tree JOIN pg_partitioned_table ON partrelid = oid WHERE oid = root
            UNION ALL SELECT 'PARTITION', '', relname, n, bounds, '{}', bounds,
              concat(format('CREATE TABLE %s PARTITION OF %s %s', oid::regclass, inhparent::regclass, pg_get_expr(relpartbound, 0)),
                ' PARTITION BY ' || pg_get_partkeydef(oid)), true
            FROM tree JOIN pg_class USING (oid) JOIN pg_inherits ON inhrelid = oid WHERE oid <> root
            """;

    // A function's text is kept as it was written, so any difference in it counts.
    private static final String ROUTINES = """
            SELECT CASE WHEN is_trigger THEN 'TRIGGER_FUNCTION' WHEN prokind = 'p' THEN 'PROCEDURE' ELSE 'FUNCTION' END, nspname, proname, 0,
              oidvectortypes(proargtypes), '{}',
              CASE WHEN prokind = 'a' THEN '' WHEN prosrc = '' THEN def ELSE encode(sha256(convert_to(def, getdatabaseencoding())), 'hex') END,
              rtrim(def, E'\\n'),
              CASE WHEN is_trigger THEN EXISTS (SELECT FROM pg_trigger JOIN homes ON homes.oid = tgrelid WHERE tgfoid = p.oid AND needed) ELSE ours END
            FROM pg_proc p JOIN schemas s ON s.oid = pronamespace,
              LATERAL (SELECT prorettype = 'trigger'::regtype AS is_trigger, CASE WHEN prokind <> 'a' THEN pg_get_functiondef(p.oid) END AS def) AS worded
            WHERE (p.tableoid, p.oid) NOT IN (SELECT * FROM brought) AND prorettype <> 'event_trigger'::regtype
            """;

    // The other constraints of a table itself are among its features.
    private static final String CONSTRAINTS = """
            SELECT CASE contype WHEN 'f' THEN 'FOREIGN_KEY' ELSE 'CONSTRAINT' END, '', conname, n, bounds,
              ARRAY(SELECT attname::text FROM unnest(conkey) WITH ORDINALITY AS u(number, place)
                JOIN pg_attribute ON attrelid = conrelid AND attnum = number ORDER BY place),
              replace(def, ' NOT VALID', ''), format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, def), conislocal AND conparentid = 0
            FROM tree JOIN pg_constraint k ON conrelid = tree.oid, pg_get_constraintdef(k.oid) AS def
            WHERE contype = 'x' OR (tree.oid <> root AND contype IN ('c', 'f', 'p', 'u'))
            UNION ALL SELECT 'CONSTRAINT', '', relname, n, bounds, '{}', substring(def FROM ' USING .*'), def, needed AND NOT relispartition
            FROM homes JOIN pg_index ON indrelid = homes.oid AND indisunique AND indisvalid JOIN pg_class c ON c.oid = indexrelid, pg_get_indexdef(c.oid) AS def
            WHERE (n = 0 OR bounds <> '') AND NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = c.oid AND conrelid = homes.oid)
            """;

    private static final String VIEWS = """
            SELECT CASE relkind WHEN 'v' THEN 'VIEW' ELSE 'MATERIALIZED_VIEW' END, nspname, relname, 0, '', '{}', def,
              concat('CREATE ', CASE relkind WHEN 'v' THEN 'OR REPLACE' ELSE 'MATERIALIZED' END, ' VIEW ', oid::regclass,
                ' WITH (' || array_to_string(reloptions, ', ') || ')', ' AS', def), needed
            FROM views, rtrim(pg_get_viewdef(oid), ';') AS def
            UNION ALL SELECT 'VIEW_ROWS', nspname, relname, 0, '', '{}', '', concat('REFRESH MATERIALIZED VIEW ', oid::regclass), needed
            FROM views WHERE relkind = 'm' AND relispopulated
            """;

    // Code that is disabled, or that fires only for replication, does nothing for an application.
    private static final String CODE_OF_TABLES = """
            SELECT 'TRIGGER', '', prefix || tgname, n, bounds, '{}', substring(def FROM ' (?:BEFORE|AFTER|INSTEAD OF) .*'),
              regexp_replace(def, '^CREATE TRIGGER', 'CREATE OR REPLACE TRIGGER'), needed AND tgparentid = 0
            FROM homes JOIN pg_trigger g ON tgrelid = homes.oid AND NOT tgisinternal AND tgenabled IN ('O', 'A'), pg_get_triggerdef(g.oid) AS def
            UNION ALL SELECT 'RULE', '', prefix || rulename, n, bounds, '{}', def, def, needed
            FROM homes JOIN pg_rewrite r ON ev_class = homes.oid AND rulename <> '_RETURN' AND ev_enabled IN ('O', 'A'), rtrim(pg_get_ruledef(r.oid), ';') AS def
            UNION ALL SELECT 'POLICY', '', polname, n, bounds, '{}', def, format('CREATE POLICY %I ON %s %s', polname, polrelid::regclass, def), true
            FROM tree JOIN pg_policy ON polrelid = tree.oid, LATERAL (SELECT concat(
                CASE WHEN NOT polpermissive THEN 'AS RESTRICTIVE ' END,
                'FOR ', CASE polcmd WHEN 'r' THEN 'SELECT' WHEN 'a' THEN 'INSERT' WHEN 'w' THEN 'UPDATE' WHEN 'd' THEN 'DELETE' ELSE 'ALL' END,
                ' TO ' || (SELECT string_agg(role::regrole::text, ', ' ORDER BY role::regrole::text) FROM unnest(polroles) AS role WHERE role <> 0),
                ' USING (' || pg_get_expr(polqual, polrelid) || ')', ' WITH CHECK (' || pg_get_expr(polwithcheck, polrelid) || ')')) AS worded(def)
            UNION ALL SELECT 'ROW_SECURITY', '', '', n, bounds, '{}', '', format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY', oid::regclass), true
            FROM tree JOIN pg_class USING (oid) WHERE relrowsecurity
            """;

    private static final String QUERY = COMMON
            + String.join(
                    " UNION ALL ",
                    EXTENSIONS_AND_TYPES,
                    SEQUENCES,
                    PARTITIONS,
                    ROUTINES,
                    CONSTRAINTS,
                    VIEWS,
                    CODE_OF_TABLES)
            + " ORDER BY 4, 2, 3, 5";

    private PostgresObjects() {}

    static List<SchemaObject> list(Session session, List<TableName> tables) throws SQLException {
        String[] names = tables.stream().map(PostgresSql::quote).toArray(String[]::new);
        return SearchPath.ours(
                session,
                () -> session.query(
                        QUERY,
                        row -> new SchemaObject(
                                SchemaObject.Kind.valueOf(row.getString(1)),
                                new TableName(row.getString(2), row.getString(3)),
                                row.getInt(4) == 0 ? null : tables.get(row.getInt(4) - 1),
                                row.getString(5),
                                List.of((String[]) row.getArray(6).getArray()),
                                Objects.requireNonNullElse(row.getString(7), ""),
                                row.getString(8),
                                row.getBoolean(9)),
                        (Object) names));
    }
}
