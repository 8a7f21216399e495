package io.penstock.sources.postgres.copy;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.CopyText;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.dialects.postgres.connect.PostgresConnector;
import io.penstock.model.feedback.RowSearch.Found;
import io.penstock.model.feedback.RowSearch.Search;
import io.penstock.model.feedback.RowSearch.Stale;
import io.penstock.model.filter.Filter;
import io.penstock.model.row.Row;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.common.Paging;
import io.penstock.sources.engine.common.SearchSql;
import io.penstock.sources.postgres.filter.FilterSettings;
import io.penstock.sources.postgres.table.SourceEncoding;
import io.penstock.sources.postgres.table.TableSql;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/**
 * Runs searches and read-backs in a session's open snapshot. Each query ends with a rollback to the {@link #SAVEPOINT}, which keeps the
 * snapshot, and drops the table's lock and the query's settings.
 */
final class SnapshotQueries implements Paging.Keys {
    static final String SAVEPOINT = "SAVEPOINT unlocked";

    private static final String UNLOCK = "ROLLBACK TO " + SAVEPOINT;
    private static final String MEMBERS =
            "(SELECT %1$s::pg_catalog.regclass UNION SELECT relid FROM pg_catalog.pg_partition_tree(%1$s::pg_catalog.regclass)) AS member(id)";

    // After a TRUNCATE or a rewrite, even an older snapshot finds the table empty. That snapshot still sees the old
    // file's number.
    private static final String IS_STALE = """
            EXISTS (SELECT FROM %s WHERE pg_catalog.pg_relation_filenode(member.id)
                IS DISTINCT FROM (SELECT nullif(relfilenode, 0) FROM pg_catalog.pg_class WHERE oid = member.id)
                OR NOT EXISTS (SELECT FROM pg_catalog.pg_class WHERE oid = member.id AND relkind <> 'v'))""";
    // A migration can leave a view under a renamed table's old name, and its rows need not be the table's.
    private static final String IS_VIEW =
            "SELECT EXISTS (SELECT FROM pg_catalog.pg_class WHERE oid = pg_catalog.to_regclass(?) AND relkind = 'v')";
    private static final String ROWS =
            "SELECT coalesce(sum(reltuples), 0)::bigint FROM %s JOIN pg_catalog.pg_class ON oid = id AND relkind = 'r' AND reltuples > 0";

    // Statistics know nothing of a parent that has just been given millions of children.
    private static final String WALKING = "SET LOCAL enable_sort = off; ";
    private static final int MAX_KNOWN_COPIES = 4096;

    private final Session session;
    private final KeyRanges ranges;
    private final SearchQueries queries;
    private final Paging paging = new Paging();
    private final Set<Map.Entry<Long, List<Filter.Basis>>> knownCopies = new HashSet<>();
    private String filterSettings = "";

    SnapshotQueries(Session session) throws SQLException {
        this.session = session;
        this.ranges = new KeyRanges(session);
        this.queries = new SearchQueries(session, ranges);
        // Under a limit, the planner would read a whole table in the hope of an early end. Such a scan is made dear and
        // not disabled:
        // where there is no index, a disabled one hides the cost of comparing each row with each value.
        session.set(Map.of("seq_page_cost", "100", "enable_mergejoin", "off"));
    }

    long read(Search search, long limit, Consumer<Found> rows) {
        TablePlan table = search.table();
        boolean walks = paging.walks(search);
        return SearchSql.isEmpty(search)
                ? 0
                : run(
                        table,
                        SearchSql.describe(search),
                        walks,
                        () -> copy(
                                table,
                                SearchQueries.columnsAndFacts(table),
                                within(search) + " AND " + queries.wanted(search, walks),
                                limit,
                                row -> rows.accept(SearchSql.found(table, row))));
    }

    long readBack(TablePlan table, List<Row> keys, long limit, Consumer<Row> rows) {
        return run(
                table,
                SearchSql.describe(table, keys),
                false,
                () -> copy(
                        table,
                        SearchQueries.columns(table),
                        queries.hasKey(table, keys) + " AND " + table.where(),
                        limit,
                        rows));
    }

    @Nullable
    Row bound(Search search, long rows) {
        return SearchSql.isEmpty(search) ? null : paging.bound(search, rows, List.of(this));
    }

    @Override
    public long rowsOf(TablePlan table) {
        return run(
                table,
                "a row",
                false,
                () -> session.queryOne(ROWS.formatted(members(table)) + "; " + UNLOCK, row -> row.getLong(1)));
    }

    @Override
    public List<Row> sorted(Search search, long step, long most) {
        TablePlan table = search.table();
        String key = PostgresSql.names(table.source().keyColumns());
        return run(
                table,
                "a row",
                false,
                () -> unlessStale(table, ranges.keys(table, """
                (SELECT *, pg_catalog.row_number() OVER (ORDER BY %1$s) AS "penstock row"
                    FROM (SELECT %1$s FROM %2$s WHERE %3$s AND %4$s LIMIT %5$d) AS found) AS numbered
                WHERE "penstock row" %% %6$d = 0 ORDER BY "penstock row"
                """.formatted(
                        key, TableSql.from(table.name()), within(search), queries.wanted(search, false), most, step))));
    }

    @Override
    public @Nullable Row walk(Search search, long number) {
        TablePlan table = search.table();
        return run(table, "a row", true, () -> {
                    String condition =
                            ranges.between(table, null, search.upTo()) + " AND " + queries.wanted(search, true);
                    return unlessStale(
                            table, Optional.ofNullable(ranges.keyAt(table, search.after(), condition, number)));
                })
                .orElse(null);
    }

    private String within(Search search) throws SQLException {
        return ranges.between(search.table(), search.after(), search.upTo());
    }

    private <T> T run(TablePlan table, String rows, boolean walks, Session.Work<T> query) {
        try {
            String settings = settingsFor(table) + (walks ? WALKING : "");
            if (!settings.isEmpty()) {
                session.execute(settings);
            }
            return query.run();
        } catch (SQLException e) {
            try {
                session.execute(UNLOCK);
            } catch (SQLException alsoFailed) {
                e.addSuppressed(alsoFailed);
            }
            Optional<SourceEncoding> stored = SourceEncoding.failedOn(e)
                    ? session.call("read " + table.name(), () -> SourceEncoding.of(session))
                    : Optional.empty();
            throw stored.map(encoding -> encoding.unreadable(rows, table))
                    .orElseGet(() -> TableSql.failure(session, table, rows, e));
        }
    }

    /** The query holds the table's locks before it looks at the files, so it gives all of its rows or none. */
    private long copy(TablePlan table, List<String> selected, String condition, long limit, Consumer<Row> rows)
            throws SQLException {
        CopyOut copy = session.connection()
                .unwrap(PGConnection.class)
                .getCopyAPI()
                .copyOut("COPY (SELECT %s FROM %s WHERE NOT %s AND %s LIMIT %d) TO STDOUT"
                        .formatted(
                                String.join(", ", selected),
                                TableSql.from(table.name()),
                                isStale(table),
                                condition,
                                limit));
        long count;
        try {
            count = CopyText.readAll(session, copy, table, selected, rows);
        } catch (RuntimeException e) {
            // The driver would wait for ever behind a COPY that was abandoned.
            session.close();
            throw e;
        }
        if (count == 0) {
            return unlessStale(table, count);
        }
        session.execute(UNLOCK);
        return count;
    }

    private <T> T unlessStale(TablePlan table, T result) throws SQLException {
        if (session.holds("SELECT %s; %s".formatted(isStale(table), UNLOCK))) {
            throw session.holds(IS_VIEW, PostgresSql.quote(table.name()))
                    ? ScopeDefinition.schemaChanged(table.name(), "a view has taken its name")
                    : new Stale();
        }
        return result;
    }

    /** This session outlives a re-copy, whose cause can be a setting that only new sessions get. */
    private String settingsFor(TablePlan table) throws SQLException {
        if (knownCopies.size() > MAX_KNOWN_COPIES) {
            knownCopies.clear();
        }
        if (table.copy() > 0
                && !table.filterBases().isEmpty()
                && knownCopies.add(Map.entry(table.copy(), table.filterBases()))) {
            try (Session fresh = PostgresConnector.readOnly(session.endpoint())) {
                filterSettings = FilterSettings.toMatch(session, fresh);
            }
        }
        return filterSettings;
    }

    private static String isStale(TablePlan table) {
        return IS_STALE.formatted(members(table));
    }

    private static String members(TablePlan table) {
        return MEMBERS.formatted(PostgresSql.literal(PostgresSql.quote(table.name())));
    }
}
