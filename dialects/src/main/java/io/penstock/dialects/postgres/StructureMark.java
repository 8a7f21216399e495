package io.penstock.dialects.postgres;

import io.penstock.dialects.Session;
import java.sql.SQLException;

/** A short text that changes with a database's structure. It takes no lock, and a few milliseconds for a thousand tables. */
public final class StructureMark {
    // A catalog's row has the id of the transaction that last wrote it. That of pg_class also changes with a table's
    // file.
    private static final String MARK = """
            WITH s AS (SELECT oid FROM pg_namespace WHERE nspname !~ '^pg_' AND nspname NOT IN ('information_schema', 'penstock')),
            r AS (SELECT oid, relname, relnamespace, reloptions, relrowsecurity, relispartition, relispopulated, relreplident
              FROM pg_class WHERE relnamespace IN (TABLE s))
            SELECT concat_ws(' ', count(*), sum(xmin::text::bigint), (SELECT sum(hashtext(r::text)) FROM r)) FROM (
              SELECT xmin FROM pg_attribute WHERE attnum > 0 AND attrelid IN (SELECT oid FROM r)
              UNION ALL SELECT xmin FROM pg_index WHERE indisvalid AND indrelid IN (SELECT oid FROM r)
              UNION ALL SELECT xmin FROM pg_attrdef WHERE adrelid IN (SELECT oid FROM r)
              UNION ALL SELECT xmin FROM pg_constraint WHERE connamespace IN (TABLE s)
              UNION ALL SELECT xmin FROM pg_type WHERE oid >= %1$d AND typnamespace IN (TABLE s)
              UNION ALL SELECT xmin FROM pg_enum
              UNION ALL SELECT xmin FROM pg_proc WHERE oid >= %1$d AND pronamespace IN (TABLE s)
              UNION ALL SELECT xmin FROM pg_rewrite WHERE ev_class IN (SELECT oid FROM r)
              UNION ALL SELECT xmin FROM pg_trigger WHERE tgrelid IN (SELECT oid FROM r)
              UNION ALL SELECT xmin FROM pg_sequence WHERE seqrelid IN (SELECT oid FROM r)
              UNION ALL SELECT xmin FROM pg_inherits WHERE inhrelid IN (SELECT oid FROM r)
              UNION ALL SELECT xmin FROM pg_policy UNION ALL SELECT xmin FROM pg_statistic_ext UNION ALL SELECT xmin FROM pg_extension
              UNION ALL SELECT xmin FROM pg_namespace WHERE oid IN (TABLE s)
              UNION ALL SELECT xmin FROM pg_collation WHERE oid >= %1$d
              UNION ALL SELECT xmin FROM pg_description WHERE objoid >= %1$d) AS written
            """.formatted(PostgresCatalog.FIRST_USER_OID);

    private StructureMark() {}

    public static String read(Session session) throws SQLException {
        return SearchPath.ours(session, () -> session.text(MARK));
    }
}
