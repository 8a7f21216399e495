package io.penstock.sources.mysql.shared.plan;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlType;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.model.filter.Filter;
import io.penstock.model.table.Column;
import io.penstock.model.table.Link;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.admin.LinkCatalog;
import io.penstock.sources.engine.admin.TableKeys;
import io.penstock.sources.engine.admin.UnloggedCascade;
import io.penstock.sources.mysql.shared.catalog.CascadeFinder;
import io.penstock.sources.mysql.shared.catalog.MysqlKeys;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** How the tables of a MySQL or MariaDB source, or of one shard, can be linked. */
public class MysqlLinks implements LinkCatalog {
    private static final int MAX_NAME_CHARS = 64;
    /** A prefix that fits InnoDB's smallest limit on a key, at four bytes to a character. */
    private static final int PREFIX_CHARS = 191;

    private final Session session;

    public MysqlLinks(Session session) {
        this.session = session;
    }

    @Override
    public Map<TableName, TableKeys> keys(Collection<TableName> tables) {
        return session.call("inspect the foreign keys", () -> MysqlKeys.read(session, tables));
    }

    @Override
    public List<UnloggedCascade> unloggedCascades(List<TablePlan> tables) {
        return session.call("inspect the foreign keys", () -> CascadeFinder.findUnlogged(session, tables));
    }

    @Override
    public boolean means(String typed, String column) {
        return MysqlPlanner.means(typed, column);
    }

    @Override
    public Link.Pair pair(Column from, Column to) {
        return session.call("compare the columns of a link", () -> MysqlEquality.pair(session, from, to));
    }

    @Override
    public Filter filter(TablePlan table, String sql) {
        return session.call("inspect " + table.name(), () -> new FilterAnalyzer(session, table.source()).analyze(sql));
    }

    @Override
    public String createIndex(TableName table, List<Column> columns) {
        String name = columns.stream().map(Column::name).collect(joining("_", "by_", ""));
        return "CREATE INDEX %s ON %s (%s);"
                .formatted(
                        MysqlSql.quote(name.substring(0, Math.min(name.length(), MAX_NAME_CHARS))),
                        MysqlSql.quote(table),
                        columns.stream().map(MysqlLinks::indexPart).collect(joining(", ")));
    }

    private static String indexPart(Column column) {
        MysqlType type = MysqlType.of(column);
        return MysqlSql.quote(column.name())
                + (Math.max(type.blobBytes(), type.size()) > PREFIX_CHARS ? "(" + PREFIX_CHARS + ")" : "");
    }
}
