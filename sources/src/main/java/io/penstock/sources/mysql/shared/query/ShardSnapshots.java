package io.penstock.sources.mysql.shared.query;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.connect.MysqlErrors;
import io.penstock.model.error.PenstockException;
import io.penstock.model.feedback.RowSearch.Found;
import io.penstock.model.feedback.RowSearch.Search;
import io.penstock.model.feedback.RowSearch.Stale;
import io.penstock.model.position.Position;
import io.penstock.model.position.Transaction;
import io.penstock.model.row.Row;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.common.Paging;
import io.penstock.sources.engine.common.SearchSql;
import io.penstock.sources.engine.common.SnapshotSource;
import io.penstock.sources.engine.common.SnapshotSource.View;
import io.penstock.sources.mysql.shared.catalog.SourceTable;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Keeps one snapshot at a time, which is a transaction on each shard. A snapshot has no position of its own, so it is taken between two. */
public abstract class ShardSnapshots implements SnapshotSource {
    private static final String SAVEPOINT = "SAVEPOINT unlocked";

    private final Shards shards;
    private final Duration lifetime;
    private final Paging paging = new Paging();
    private @Nullable Open open;

    /**
     * A snapshot that has begun on each of the sessions.
     *
     * @param sees true only of transactions that it is known to see
     * @param horizon contains every transaction that it may see
     */
    public record Begun(List<Session> sessions, Predicate<Transaction> sees, Position horizon) {}

    /** Takes the shards over. */
    protected ShardSnapshots(Shards shards, Duration lifetime) {
        this.shards = shards;
        this.lifetime = lifetime;
    }

    public static void beginOn(Session session) throws SQLException {
        session.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT");
        session.execute(SAVEPOINT);
    }

    /** No session is in a transaction when this is called. */
    protected abstract Begun beginOnAll();

    protected abstract void rollBack(List<Session> sessions);

    protected PenstockException failure(Session session, TablePlan table, String rows, SQLException cause) {
        return TableQuery.failure(session, table, rows, cause);
    }

    @Override
    public final View begin() {
        if (open != null) {
            open.close();
        }
        Open view = new Open(beginOnAll());
        open = view;
        return view;
    }

    @Override
    public void close() {
        open = null;
        shards.close();
    }

    @FunctionalInterface
    private interface Read<T> {
        void run(Session session, long limit, Consumer<T> rows) throws SQLException;
    }

    private final class Open implements View {
        private final Begun begun;

        Open(Begun begun) {
            this.begun = begun;
        }

        @Override
        public boolean sees(Transaction transaction) {
            return begun.sees().test(transaction);
        }

        @Override
        public Position horizon() {
            return begun.horizon();
        }

        @Override
        public Duration lifetime() {
            return lifetime;
        }

        @Override
        public long read(Search search, long limit, Consumer<Found> rows) {
            SearchQuery query = new SearchQuery(search.table(), shards.charsets());
            boolean walks = paging.walks(search);
            return SearchSql.isEmpty(search)
                    ? 0
                    : onAll(
                            search.table(),
                            SearchSql.describe(search),
                            limit,
                            rows,
                            (session, left, each) -> query.read(
                                    session, search, walks ? asPlanned(session, search.table()) : null, left, each));
        }

        @Override
        public long readBack(TablePlan table, List<Row> keys, long limit, Consumer<Row> rows) {
            SearchQuery query = new SearchQuery(table, shards.charsets());
            return onAll(
                    table,
                    SearchSql.describe(table, keys),
                    limit,
                    rows,
                    (session, left, each) -> query.readBack(session, keys, left, each));
        }

        @Override
        public @Nullable Row bound(Search search, long rows) {
            return SearchSql.isEmpty(search)
                    ? null
                    : paging.bound(
                            search,
                            rows,
                            begun.sessions().stream().map(ShardKeys::new).toList());
        }

        @Override
        public void close() {
            if (equals(open)) {
                open = null;
                rollBack(begun.sessions());
            }
        }

        private <T> long onAll(TablePlan table, String what, long limit, Consumer<T> rows, Read<T> read) {
            long[] count = {0};
            for (Session session : begun.sessions()) {
                if (count[0] < limit) {
                    run(session, table, what, count[0] == 0, () -> {
                        read.run(session, limit - count[0], row -> {
                            count[0]++;
                            rows.accept(row);
                        });
                        return true;
                    });
                }
            }
            return count[0];
        }

        /** @param repeatable whether no other shard has given a row yet */
        private <T> T run(Session session, TablePlan table, String what, boolean repeatable, Session.Work<T> query) {
            if (!equals(open)) {
                throw new Stale();
            }
            try {
                T result = query.run();
                // This keeps the snapshot, and on MySQL drops the table's metadata lock.
                session.execute("ROLLBACK TO " + SAVEPOINT);
                return result;
            } catch (SQLException e) {
                throw ended(
                        repeatable && MysqlErrors.is(e, MysqlErrors.DEFINITION_NEWER_THAN_SNAPSHOT)
                                ? new Stale()
                                : failure(session, table, what, e));
            } catch (RuntimeException e) {
                throw ended(e);
            }
        }

        /** A query that fails keeps its lock until the snapshot ends. */
        private RuntimeException ended(RuntimeException failure) {
            try {
                close();
            } catch (PenstockException alsoFailed) {
                failure.addSuppressed(alsoFailed);
            }
            return failure;
        }

        private final class ShardKeys implements Paging.Keys {
            private final Session session;

            ShardKeys(Session session) {
                this.session = session;
            }

            @Override
            public long rowsOf(TablePlan table) {
                return run(
                        session,
                        table,
                        "a row",
                        true,
                        () -> MysqlCatalog.find(session, table.name())
                                .map(MysqlCatalog.Table::rows)
                                .orElse(0L));
            }

            @Override
            public List<Row> sorted(Search search, long step, long most) {
                return run(session, search.table(), "a row", true, () -> {
                    int columns = TableQuery.orderedColumns(
                            asPlanned(session, search.table()).schema());
                    return columns == 0
                            ? List.of()
                            : new SearchQuery(search.table(), shards.charsets())
                                    .sorted(session, search, columns, step, most);
                });
            }

            @Override
            public @Nullable Row walk(Search search, long number) {
                SearchQuery query = new SearchQuery(search.table(), shards.charsets());
                return run(
                                session,
                                search.table(),
                                "a row",
                                true,
                                () -> query.walk(session, search, asPlanned(session, search.table()), number))
                        .orElse(null);
            }
        }
    }

    private static SourceTable asPlanned(Session session, TablePlan table) throws SQLException {
        return SourceTable.readAsPlanned(session, table).orElseThrow(() -> SourceTable.differs(table));
    }
}
