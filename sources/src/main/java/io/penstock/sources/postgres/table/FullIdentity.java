package io.penstock.sources.postgres.table;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.dialects.postgres.connect.PostgresConnector;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.table.TableName;
import java.sql.SQLException;
import java.util.List;

/**
 * From Postgres 18 on, the application's own updates and deletes fail on a published table with REPLICA IDENTITY FULL and a generated
 * column, unless every publication of the table publishes that column. None can publish a virtual one.
 */
public final class FullIdentity {
    public static final String PUBLISH_GENERATED = "publish_generated_columns = stored";

    private static final int FIRST_VERSION = 18;

    private static final String RISK =
            "while it is FULL and published, the application's updates and deletes fail if it gets a virtual generated column, which is the default kind,"
                    + " or a stored one that a publication of it leaves out";

    private static final String TREE = """
            WITH tree AS (SELECT name, c.oid, c.relreplident = 'f' AS whole,
                EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attgenerated <> '' AND NOT attisdropped) AS generated
              FROM unnest(?::text[]) AS name, LATERAL (SELECT to_regclass(name) AS relid UNION SELECT relid FROM pg_partition_tree(to_regclass(name))) AS members
              JOIN pg_class c ON c.oid = relid AND c.relkind = 'r')
            """;

    private static final String LEAVING_OUT = """
            SELECT DISTINCT p.pubname FROM tree, pg_publication p JOIN pg_publication_tables t USING (pubname)
            WHERE generated AND p.pubgencols = 'n' AND (p.pubupdate OR p.pubdelete)
              AND format('%I.%I', t.schemaname, t.tablename)::regclass IN (SELECT tree.oid::regclass UNION SELECT relid FROM pg_partition_ancestors(tree.oid))
            ORDER BY 1
            """;

    private static final String WOULD_FAIL = """
            SELECT EXISTS (SELECT FROM tree, pg_publication WHERE whole AND generated AND pubname = ? AND pubgencols = 'n')
            """;

    private FullIdentity() {}

    public static boolean mindsGeneratedColumns(Session session) throws SQLException {
        return PostgresConnector.majorVersion(session) >= FIRST_VERSION;
    }

    /** Advises FULL, with whatever must be done first. */
    public static PenstockException advise(Session session, TableName table, String problem) throws SQLException {
        String statement = "ALTER TABLE %s REPLICA IDENTITY FULL;".formatted(PostgresSql.quote(table));
        if (!mindsGeneratedColumns(session)) {
            return PenstockException.fixable(ErrorCode.NO_USABLE_KEY, problem, statement);
        }
        return PenstockException.fixable(
                ErrorCode.NO_USABLE_KEY,
                "%s Beware that %s.".formatted(problem, RISK),
                session.texts(TREE + LEAVING_OUT, names(List.of(table))).stream()
                                .map(publication -> publishGenerated(PostgresSql.quote(publication)))
                                .collect(joining())
                        + statement);
    }

    public static void warn(Session session, List<TableName> tables, Findings findings) throws SQLException {
        if (mindsGeneratedColumns(session)) {
            List<String> whole = session.texts(TREE + "SELECT name FROM tree WHERE whole", names(tables));
            tables.stream()
                    .filter(table -> whole.contains(PostgresSql.quote(table)))
                    .forEach(table ->
                            findings.note("Warning: %s has REPLICA IDENTITY FULL, and %s".formatted(table, RISK)));
        }
    }

    /** Returns whether adding the tables to the publication as it is would make their updates fail. */
    public static boolean wouldFailIn(Session session, String publication, List<TableName> tables) throws SQLException {
        return mindsGeneratedColumns(session) && session.holds(TREE + WOULD_FAIL, names(tables), publication);
    }

    public static String publishGenerated(String publicationInSql) {
        return "ALTER PUBLICATION %s SET (%s); ".formatted(publicationInSql, PUBLISH_GENERATED);
    }

    private static Object names(List<TableName> tables) {
        return tables.stream().map(PostgresSql::quote).toArray(String[]::new);
    }
}
