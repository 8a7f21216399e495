package io.penstock.sources.postgres.admin;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresCatalog;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.dialects.postgres.SearchPath;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.filter.Filter;
import io.penstock.model.table.Column;
import io.penstock.model.table.Link;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.admin.LinkCatalog;
import io.penstock.sources.engine.admin.TableKeys;
import io.penstock.sources.postgres.filter.FilterAnalyzer;
import io.penstock.sources.postgres.table.PostgresEquality;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** How the tables of a Postgres source can be linked. */
final class PostgresLinks implements LinkCatalog {
    private final Session session;

    PostgresLinks(Session session) {
        this.session = session;
    }

    @Override
    public Map<TableName, TableKeys> keys(Collection<TableName> tables) {
        return session.call("inspect the foreign keys", () -> PostgresKeys.read(session, List.copyOf(tables)));
    }

    @Override
    public boolean means(String typed, String column) {
        return TablePlanner.means(typed, column);
    }

    @Override
    public Link.Pair pair(Column from, Column to) {
        return session.call("compare the columns of a link", () -> PostgresEquality.pair(session, from, to));
    }

    @Override
    public Filter filter(TablePlan table, String sql) {
        return session.call("inspect " + table.name(), () -> {
            List<PostgresCatalog.Attribute> attributes = PostgresCatalog.attributes(
                    session, PostgresCatalog.findOid(session, table.name()).orElse(0L));
            if (!attributes.stream()
                    .map(PostgresCatalog.Attribute::column)
                    .toList()
                    .equals(table.source().columns())) {
                throw new PenstockException(
                        ErrorCode.SCHEMA_CHANGED,
                        "Cannot plan %s: its columns changed meanwhile. Run again.".formatted(table.name()));
            }
            return SearchPath.ofRole(
                    session,
                    () -> new FilterAnalyzer(session, table.source(), attributes, new FilterAnalyzer.Known())
                            .analyze(sql));
        });
    }

    /** A column that is not delivered may have no grant. */
    @Override
    public void check(Link link, TablePlan from, TablePlan to) {
        requireSelect(from, link.fromSides());
        requireSelect(to, link.toSides());
    }

    /** A partitioned table takes no CONCURRENTLY. */
    @Override
    public String createIndex(TableName table, List<Column> columns) {
        boolean partitioned = session.call(
                "inspect " + table,
                () -> session.holds(
                        "SELECT relkind = 'p' FROM pg_class WHERE oid = ?::regclass", PostgresSql.quote(table)));
        return "CREATE INDEX %sON %s (%s);"
                .formatted(partitioned ? "" : "CONCURRENTLY ", PostgresSql.quote(table), PostgresSql.names(columns));
    }

    private void requireSelect(TablePlan table, List<Link.Side> sides) {
        List<Column> undelivered = sides.stream()
                .map(Link.Side::column)
                .filter(column -> !table.output().columnNames().contains(column.name()))
                .toList();
        if (!undelivered.isEmpty()) {
            session.run(
                    "inspect " + table.name(),
                    () -> new TablePlanner(session).requireSelect(table.name(), undelivered));
        }
    }
}
