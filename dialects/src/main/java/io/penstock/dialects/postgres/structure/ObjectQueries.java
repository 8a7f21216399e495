package io.penstock.dialects.postgres.structure;

import io.penstock.dialects.postgres.PostgresNeeds;
import java.util.List;

/** Words schemas, extensions, sequences and the other objects that are no code, as rows of {@link CatalogEntry}. */
final class ObjectQueries {
    static final String UNKNOWN_KIND = "Penstock does not create its kind";

    private static final String SCHEMAS_AND_EXTENSIONS = """
            SELECT tableoid, oid, 0, '', 0, format('CREATE SCHEMA IF NOT EXISTS %I', nspname), NULL, NULL FROM pg_namespace
            UNION ALL SELECT tableoid, oid, 0, '', 0,
              format('CREATE EXTENSION IF NOT EXISTS %I SCHEMA %s', extname, extnamespace::regnamespace), NULL, NULL
            FROM pg_extension
            """;

    // A sequence that only its owner draws on goes with that column. That of an identity column is made by the column.
    private static final String SEQUENCES = """
            WITH sequence AS (
              SELECT s.*, c.relpersistence, a.attrelid, a.attname FROM pg_sequence s JOIN pg_class c ON c.oid = s.seqrelid
              LEFT JOIN pg_depend d ON d.classid = c.tableoid AND d.objid = c.oid AND d.refclassid = c.tableoid AND d.deptype IN ('a', 'i')
              LEFT JOIN pg_attribute a ON a.attrelid = d.refobjid AND a.attnum = d.refobjsubid
              WHERE d.deptype IS DISTINCT FROM 'i')
            SELECT 'pg_class'::regclass, seqrelid, 0, '',
              CASE WHEN attrelid IS NULL OR EXISTS (SELECT FROM pg_depend JOIN pg_attrdef d ON classid = d.tableoid AND objid = d.oid
                  WHERE refclassid = 'pg_class'::regclass AND refobjid = seqrelid AND d.adrelid <> attrelid
                    AND d.adrelid IN (SELECT oid FROM t WHERE oid = root)) THEN 0 ELSE attrelid END,
              format('CREATE %sSEQUENCE IF NOT EXISTS %s AS %s %s; ALTER SEQUENCE %2$s AS %3$s %4$s',
                CASE relpersistence WHEN 'u' THEN 'UNLOGGED ' END, seqrelid::regclass, seqtypid::regtype, OPTIONS),
              NULL, NULL
            FROM sequence s
            UNION ALL SELECT 'pg_class'::regclass, seqrelid, 0, 'ownership', attrelid,
              format('ALTER SEQUENCE %s OWNED BY %s.%I', seqrelid::regclass, attrelid::regclass, attname),
              format('ALTER SEQUENCE %s OWNED BY NONE', seqrelid::regclass), NULL
            FROM sequence WHERE attrelid IS NOT NULL
            """.replace("OPTIONS", PostgresNeeds.SEQUENCE_OPTIONS);

    private static final String STATISTICS = """
            SELECT tableoid, oid, 0, '', stxrelid, pg_get_statisticsobjdef(oid), NULL, NULL
            FROM pg_statistic_ext WHERE stxrelid IN (SELECT oid FROM relation)
            """;

    // What comes with another object, as a range's cast does, is not listed by itself.
    private static final String NEVER_CARRIED = """
            SELECT class, oid, 0, '', 0, NULL, NULL, '%s'
            FROM (SELECT tableoid AS class, oid FROM pg_operator UNION ALL SELECT tableoid, oid FROM pg_opclass
              UNION ALL SELECT tableoid, oid FROM pg_cast UNION ALL SELECT tableoid, oid FROM pg_conversion
              UNION ALL SELECT tableoid, oid FROM pg_ts_config UNION ALL SELECT tableoid, oid FROM pg_ts_dict
              UNION ALL SELECT tableoid, oid FROM pg_ts_parser UNION ALL SELECT tableoid, oid FROM pg_ts_template
              UNION ALL SELECT tableoid, oid FROM pg_language UNION ALL SELECT tableoid, oid FROM pg_transform
              UNION ALL SELECT tableoid, oid FROM pg_am UNION ALL SELECT tableoid, oid FROM pg_event_trigger
              UNION ALL SELECT tableoid, oid FROM pg_foreign_data_wrapper UNION ALL SELECT tableoid, oid FROM pg_foreign_server
              UNION ALL SELECT 'pg_class'::regclass, ftrelid FROM pg_foreign_table) AS other
            WHERE oid >= 16384 AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = class AND objid = oid AND deptype = 'i')
            """.formatted(UNKNOWN_KIND);

    // These are worded later, by the class that words the types of columns.
    private static final String TYPES = """
            SELECT y.tableoid, y.oid, 0, '', 0, '', NULL, NULL FROM pg_type y LEFT JOIN pg_class c ON c.oid = y.typrelid
            WHERE y.oid >= 16384 AND (y.typtype IN ('e', 'd', 'r') OR c.relkind = 'c' OR (y.typtype = 'b' AND y.typelem = 0))
            UNION ALL SELECT tableoid, oid, 0, '', 0, '', NULL, NULL FROM pg_collation WHERE oid >= 16384
            """;

    private static final String OF_DOMAINS = """
            SELECT tableoid, oid, 0, '', 0, alteration || format('ADD CONSTRAINT %I ', conname) || pg_get_constraintdef(oid),
              alteration || format('DROP CONSTRAINT IF EXISTS %I', conname),
              CASE WHEN NOT convalidated THEN 'it is NOT VALID, so the source''s own rows may break it' END
            FROM pg_constraint, format('ALTER DOMAIN %s ', contypid::regtype) AS alteration WHERE contypid <> 0 AND contype = 'c'
              AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_type'::regclass AND objid = contypid AND deptype = 'e')
            UNION ALL SELECT tableoid, oid, 0, aspect, 0, alteration || 'SET ' || sql, alteration || 'DROP ' || aspect, NULL
            FROM pg_type, format('ALTER DOMAIN %s ', oid::regtype) AS alteration, LATERAL (VALUES
              ('DEFAULT', 'DEFAULT ' || pg_get_expr(typdefaultbin, 0)), ('NOT NULL', CASE WHEN typnotnull THEN 'NOT NULL' END)) AS setting(aspect, sql)
            WHERE typtype = 'd' AND oid >= 16384 AND sql IS NOT NULL
            """;

    private static final String EXCLUSION_CONSTRAINTS = """
            SELECT tableoid, oid, 0, '', conrelid, alteration || format('ADD CONSTRAINT %I ', conname) || pg_get_constraintdef(oid),
              alteration || format('DROP CONSTRAINT IF EXISTS %I', conname), NULL
            FROM pg_constraint, format('ALTER TABLE %s ', conrelid::regclass) AS alteration
            WHERE contype = 'x' AND conparentid = 0 AND conrelid IN (SELECT oid FROM t)
            """;

    static final List<String> ALL = List.of(
            SCHEMAS_AND_EXTENSIONS, TYPES, OF_DOMAINS, SEQUENCES, EXCLUSION_CONSTRAINTS, STATISTICS, NEVER_CARRIED);

    private ObjectQueries() {}
}
