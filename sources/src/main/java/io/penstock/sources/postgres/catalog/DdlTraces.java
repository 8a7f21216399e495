package io.penstock.sources.postgres.catalog;

import io.penstock.dialects.Session;
import java.sql.SQLException;
import java.util.List;

/** Tells apart kinds of DDL that leave the same catalog, by the commands that wrote its rows. */
final class DdlTraces {
    // ATTACH rewrites the catalog row of every column. PARTITION OF writes them once, in one command with the system
    // columns'. Replay sets most commands' numbers to zero, so on a standby zero proves nothing; but an empty file
    // does. One that no longer has its first file may have been unlogged.
    private static final String BORN_AS_PARTITION = """
            SELECT EXISTS (SELECT FROM pg_class c, pg_attribute a, pg_attribute s
              WHERE c.oid = ?::oid AND c.relispartition AND c.relkind IN ('r', 'p') AND c.relpersistence = 'p'
                AND c.relfilenode IN (0, c.oid)
                AND a.attrelid = c.oid AND a.attnum > 0 AND s.attrelid = c.oid AND s.attname = 'ctid' AND a.xmin = s.xmin
                AND CASE WHEN pg_is_in_recovery() THEN (a.cmin = s.cmin AND a.cmin::text <> '0') OR pg_relation_size(c.oid) = 0
                         ELSE a.cmin = s.cmin END)
            """;

    private static final String READABLE = """
            SELECT oid::regclass::text FROM pg_class
            WHERE oid = ?::oid AND has_table_privilege(oid, 'SELECT') AND has_schema_privilege(relnamespace, 'USAGE')
            """;

    // VACUUM FULL keeps a row's transaction, and the rows that follow a TRUNCATE are written after the new file is
    // named.
    private static final String WRITTEN_WITH_THEIR_FILE = """
            SELECT EXISTS (SELECT FROM (SELECT xmin, cmin FROM ONLY %s LIMIT 1000) AS r(writer, command), pg_class c
              WHERE c.oid = ?::oid AND NOT pg_is_in_recovery() AND r.writer = c.xmin AND r.command::text::bigint <= c.cmin::text::bigint)
            """;

    // A new file comes with new versions of the catalog rows of the table and of all its indexes.
    private static final String OLDER_THAN_THEIR_FILE = """
            SELECT EXISTS (SELECT FROM (SELECT xmin FROM ONLY %s LIMIT 1000) AS r(writer) WHERE age(r.writer) > (
              SELECT max(age(xmin)) FROM pg_class WHERE oid IN (SELECT ?::oid UNION SELECT indexrelid FROM pg_index WHERE indrelid = ?::oid)))
            """;

    /** What a relation's rows say of its new file. */
    enum Rows {
        /** ALTER TABLE wrote them anew, as SET LOGGED does. */
        REWRITTEN,
        /** VACUUM FULL or CLUSTER moved them. */
        KEPT,
        /** There are no rows from before, as after a TRUNCATE, or we may not read them. */
        UNKNOWN
    }

    private DdlTraces() {}

    /** Returns whether the log has every row of this new partition. */
    static boolean isBornAsPartition(Session session, long relation) throws SQLException {
        return session.holds(BORN_AS_PARTITION, relation);
    }

    static Rows rowsInNewFile(Session session, long relation) throws SQLException {
        List<String> name = session.texts(READABLE, relation);
        if (name.isEmpty()) {
            return Rows.UNKNOWN;
        } else if (session.holds(WRITTEN_WITH_THEIR_FILE.formatted(name.get(0)), relation)) {
            return Rows.REWRITTEN;
        }
        return session.holds(OLDER_THAN_THEIR_FILE.formatted(name.get(0)), relation, relation)
                ? Rows.KEPT
                : Rows.UNKNOWN;
    }
}
