package io.penstock.dialects.postgres.structure;

import java.util.List;

/** Words comments, and the settings of tables and columns, as rows of {@link CatalogEntry}. */
final class SettingQueries {
    private static final String OF_TABLES = """
            SELECT c.tableoid, c.oid, 0, setting.aspect, c.oid, alteration || setting.sql, alteration || setting.undo, setting.flaw
            FROM pg_class c, format('ALTER TABLE %s ', c.oid::regclass) AS alteration, LATERAL (
              SELECT name, format('SET (%s = %L)', name, value), format('RESET (%s)', name), NULL
              FROM (SELECT quote_ident(option_name), option_value FROM pg_options_to_table(c.reloptions)
                UNION ALL SELECT 'toast.' || quote_ident(option_name), option_value
                FROM pg_class toast, pg_options_to_table(toast.reloptions) WHERE toast.oid = c.reltoastrelid) AS option(name, value)
              UNION ALL SELECT 'REPLICA IDENTITY', 'REPLICA IDENTITY ' || CASE c.relreplident WHEN 'f' THEN 'FULL' ELSE 'NOTHING' END,
                'REPLICA IDENTITY DEFAULT', NULL WHERE c.relreplident IN ('f', 'n')
              UNION ALL SELECT 'UNLOGGED', NULL, NULL, 'a crash of the target would empty it' WHERE c.relpersistence = 'u'
              UNION ALL SELECT 'TABLESPACE', NULL, NULL, 'the target has its own disks' WHERE c.reltablespace <> 0
              UNION ALL SELECT 'ACCESS METHOD', NULL, NULL, 'a created table has the target''s usual one'
              FROM pg_am WHERE oid = c.relam AND amname <> 'heap'
              UNION ALL SELECT CASE WHEN c.reloftype <> 0 THEN 'OF' WHEN c.relispartition THEN 'PARTITION OF' ELSE 'INHERITS' END, NULL, NULL, 'a created table stands by itself'
              WHERE c.reloftype <> 0 OR EXISTS (SELECT FROM pg_inherits WHERE inhrelid = c.oid AND inhparent NOT IN (SELECT oid FROM t))
            ) AS setting(aspect, sql, undo, flaw)
            WHERE c.oid IN (SELECT oid FROM t)
            """;

    private static final String OF_INDEXES = """
            SELECT 'pg_class'::regclass, indexrelid, 0, aspect, indrelid, alteration || format(sql, c.relname), alteration || undo, NULL
            FROM pg_index JOIN pg_class c ON c.oid = indexrelid, format('ALTER TABLE %s ', indrelid::regclass) AS alteration, LATERAL (VALUES
              (indisreplident, 'REPLICA IDENTITY', 'REPLICA IDENTITY USING INDEX %I', 'REPLICA IDENTITY DEFAULT'),
              (indisclustered, 'CLUSTER', 'CLUSTER ON %I', 'SET WITHOUT CLUSTER')) AS setting(holds, aspect, sql, undo)
            WHERE (indisreplident OR indisclustered) AND holds AND indrelid IN (SELECT oid FROM relation)
            """;

    private static final String OF_COLUMNS = """
            SELECT 'pg_class'::regclass, attrelid, attnum, aspect, attrelid, alteration || sql, alteration || undo, NULL
            FROM pg_attribute JOIN pg_type y ON y.oid = atttypid,
              jsonb_build_object('p', 'PLAIN', 'e', 'EXTERNAL', 'm', 'MAIN', 'x', 'EXTENDED') AS storage,
              format('ALTER TABLE ONLY %s ALTER COLUMN %I ', attrelid::regclass, attname) AS alteration, LATERAL (
              SELECT 'STORAGE', 'SET STORAGE ' || (storage ->> attstorage::text), 'SET STORAGE ' || (storage ->> y.typstorage::text)
              WHERE attstorage <> y.typstorage
              UNION ALL SELECT 'COMPRESSION', 'SET COMPRESSION ' || CASE attcompression WHEN 'l' THEN 'lz4' ELSE 'pglz' END,
                'SET COMPRESSION DEFAULT' WHERE attcompression <> ''
              UNION ALL SELECT 'STATISTICS', 'SET STATISTICS ' || attstattarget::text, 'SET STATISTICS -1' WHERE attstattarget >= 0
              UNION ALL SELECT option_name, format('SET (%I = %L)', option_name, option_value), format('RESET (%I)', option_name)
              FROM pg_options_to_table(attoptions)
            ) AS setting(aspect, sql, undo)
            WHERE attrelid IN (SELECT oid FROM relation) AND attnum > 0 AND NOT attisdropped
              AND (attstorage <> y.typstorage OR attcompression <> '' OR attstattarget >= 0 OR attoptions IS NOT NULL)
            """;

    // An extension brings its own comment.
    private static final String COMMENTS = """
            SELECT classoid, objoid, objsubid, 'comment', coalesce(home, 0), target || quote_literal(description), target || 'NULL', NULL
            FROM pg_description LEFT JOIN (
                SELECT 'pg_class'::regclass, indexrelid, indrelid FROM pg_index
                UNION ALL SELECT tableoid, oid, oid FROM pg_class WHERE relkind IN ('r', 'p')
                UNION ALL SELECT classid, objid, refobjid FROM pg_depend JOIN pg_sequence ON seqrelid = objid
                  WHERE classid = 'pg_class'::regclass AND refclassid = classid AND deptype IN ('a', 'i')
                UNION ALL SELECT tableoid, oid, conrelid FROM pg_constraint UNION ALL SELECT tableoid, oid, tgrelid FROM pg_trigger
                UNION ALL SELECT tableoid, oid, ev_class FROM pg_rewrite UNION ALL SELECT tableoid, oid, polrelid FROM pg_policy
                UNION ALL SELECT tableoid, oid, stxrelid FROM pg_statistic_ext
              ) AS part(class, oid, home) ON class = classoid AND oid = objoid,
              pg_identify_object(classoid, objoid, objsubid) AS o,
              format('COMMENT ON %s %s IS ',
                CASE WHEN objsubid > 0 THEN 'COLUMN' WHEN classoid = 'pg_constraint'::regclass THEN 'CONSTRAINT'
                  WHEN classoid = 'pg_proc'::regclass THEN 'ROUTINE' ELSE upper(replace(o.type, ' object', '')) END,
                coalesce((SELECT format('%I ON DOMAIN %s', conname, contypid::regtype) FROM pg_constraint
                  WHERE tableoid = classoid AND oid = objoid AND contypid <> 0), o.identity)) AS target
            WHERE objoid >= 16384 AND classoid <> ALL ('{pg_extension,pg_publication,pg_largeobject}'::regclass[])
            """;

    static final List<String> ALL = List.of(OF_TABLES, OF_INDEXES, OF_COLUMNS, COMMENTS);

    private SettingQueries() {}
}
