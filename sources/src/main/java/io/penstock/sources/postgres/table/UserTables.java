package io.penstock.sources.postgres.table;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.SearchPath;
import io.penstock.model.table.TableName;
import io.penstock.sources.engine.admin.NameRules;
import java.sql.SQLException;
import java.util.List;

/** The application's own tables: not partitions, which come with their parent, nor those of an extension or of Penstock. */
public final class UserTables {
    private static final String ALL = """
        SELECT n.nspname, c.relname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE c.relkind IN ('r', 'p') AND NOT c.relispartition AND c.relpersistence <> 't' AND c.oid >= 16384
          AND n.nspname NOT IN ('penstock', 'information_schema')
          AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
        ORDER BY 1, 2
        """;

    private UserTables() {}

    public static List<TableName> of(Session session) {
        return session.call(
                "list the tables", () -> session.query(ALL, row -> new TableName(row.getString(1), row.getString(2))));
    }

    public static NameRules naming(Session session) {
        return new NameRules(
                session.call("read the search path", () -> SearchPath.ofRole(session, () -> searchPath(session))),
                NameRules.LetterCase.FOLDED,
                false);
    }

    public static List<String> searchPath(Session session) throws SQLException {
        return session.texts("SELECT pg_catalog.unnest(pg_catalog.current_schemas(false))");
    }
}
