package io.penstock.sources.mysql.shared.plan;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.model.table.TableName;
import io.penstock.sources.engine.admin.NameRules;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;

/** The application's own tables, as far as the account can see them. */
public final class UserTables {
    private static final String ALL = """
        SELECT table_schema, table_name FROM information_schema.tables
        WHERE table_type IN ('BASE TABLE', 'SYSTEM VERSIONED') AND (table_schema = database() OR ?)
        """;
    private static final Pattern PENSTOCKS = Pattern.compile("penstock_(progress|[a-z]+_[0-9a-f]{16}(_.*)?)");

    /** The working tables of pt-online-schema-change, gh-ost and Vitess, and the tables that Vitess is dropping. */
    private static final Pattern SCAFFOLDING = Pattern.compile("_+.+_(new|old|gho|ghc|del)|_vt_.*|_[0-9a-f_]+_vrepl");

    private UserTables() {}

    /** The tables of the session's database have an empty schema. */
    public static List<TableName> of(Session session, boolean inEveryDatabase) {
        return session.call("list the tables", () -> {
            String database = MysqlCatalog.database(session);
            return session
                    .query(ALL, row -> new TableName(row.getString(1), row.getString(2)), inEveryDatabase)
                    .stream()
                    .filter(table -> !MysqlPlanner.isSystemTable(table)
                            && !PENSTOCKS.matcher(table.name()).matches()
                            && !SCAFFOLDING.matcher(table.name()).matches())
                    .map(table -> table.relativeTo(database))
                    .sorted(Comparator.comparing(TableName::schema).thenComparing(TableName::name))
                    .toList();
        });
    }

    public static NameRules naming(Session session) {
        return new NameRules(
                List.of(session.endpoint().database()),
                session.call("read the server's settings", () -> MysqlCatalog.foldsNames(session))
                        ? NameRules.LetterCase.IGNORED
                        : NameRules.LetterCase.EXACT,
                true);
    }
}
