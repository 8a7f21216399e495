package io.penstock.sources.mysql.shared.query;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.model.row.Row;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.Tracking;
import io.penstock.sources.engine.ChunkReader;
import io.penstock.sources.engine.common.FilteredCuts;
import io.penstock.sources.engine.common.NamedKey;
import io.penstock.sources.mysql.shared.catalog.SourceTable;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads chunks with plain SELECTs, which take no lock. A chunk is a range of keys on every shard, so a reshard does not change it. */
public class MysqlChunkReader implements ChunkReader {

    /** @param columns a bound holds only the key's first ones, as far as an index orders them */
    private record Cut(int columns, long rows) {}

    private final Shards shards;
    private final FilteredCuts filtered = new FilteredCuts();
    private final Map<TablePlan, TableQuery> queries = new HashMap<>();
    private final Map<TablePlan, Cut> cuts = new HashMap<>();

    /** Takes the shards over. */
    public MysqlChunkReader(Shards shards) {
        this.shards = shards;
    }

    /** Any rising bounds divide the table exactly, so the first shard with enough rows left may choose. */
    @Override
    public @Nullable Row nextBound(TablePlan table, String wanted, @Nullable Row after, long maxRows) {
        List<Session> sessions = shards.sessions();
        try {
            Cut cut = cut(sessions.get(0), table);
            long offset = (Math.min(cut.rows(), maxRows) - 1) / sessions.size();
            return cut.columns() == 0
                    ? null
                    : filtered.nextBound(table, wanted, new FilteredCuts.Queries() {
                        @Override
                        public @Nullable Row bound(String condition) throws SQLException {
                            String range = query(table).keyWithin(after, null) + " AND " + condition;
                            Row bound = null;
                            for (Iterator<Session> left = sessions.iterator(); bound == null && left.hasNext(); ) {
                                bound = query(table).keyAt(left.next(), cut.columns(), range, offset);
                            }
                            return bound;
                        }

                        @Override
                        public long cheapChunks(String condition) throws SQLException {
                            // One shard may have all of them, so each that has a chunk's keys must find its own
                            // cheaply.
                            long chunks = 0;
                            for (Session session : sessions) {
                                if (query(table)
                                                .keyAt(
                                                        session,
                                                        cut.columns(),
                                                        query(table).keyWithin(after, null),
                                                        offset)
                                        == null) {
                                    continue;
                                }
                                long own = query(table).cheapChunks(session, cut.columns(), condition, offset + 1);
                                if (own == 0) {
                                    return 0;
                                }
                                chunks += own;
                            }
                            return chunks;
                        }
                    });
        } catch (SQLException e) {
            throw TableQuery.failure(sessions.get(0), table, "a row", e);
        }
    }

    @Override
    public long count(TablePlan table, @Nullable Row after, @Nullable Row upTo) {
        String sql = "SELECT count(*) FROM %s WHERE %s AND %s"
                .formatted(TableQuery.from(table.name()), query(table).keyWithin(after, upTo), filtered.counted(table));
        long rows = 0;
        for (Session session : shards.sessions()) {
            try {
                rows += session.queryAsIs(sql, row -> row.getLong(1)).get(0);
            } catch (SQLException e) {
                throw TableQuery.failure(session, table, "a row", e);
            }
        }
        return rows;
    }

    @Override
    public void read(TablePlan table, @Nullable Row after, @Nullable Row upTo, Consumer<Row> rows) {
        NamedKey key = TableQuery.namedKey(table);
        for (Session session : shards.sessions()) {
            try {
                query(table).read(session, query(table).keyWithin(after, upTo) + " AND " + key.guard(), "", rows);
            } catch (SQLException e) {
                key.explain(session, e);
                throw TableQuery.failure(session, table, "a row", e);
            }
        }
    }

    @Override
    public void requireAsPlanned(TablePlan table) {
        for (Session session : shards.sessions()) {
            if (session.call("inspect " + table.name(), () -> SourceTable.readAsPlanned(session, table))
                    .isEmpty()) {
                throw SourceTable.differs(table);
            }
        }
    }

    @Override
    public void close() {
        shards.close();
    }

    private TableQuery query(TablePlan table) {
        return queries.computeIfAbsent(table, unknown -> new TableQuery(table, shards.charsets()));
    }

    private Cut cut(Session session, TablePlan table) throws SQLException {
        Cut cut = cuts.get(table);
        if (cut == null) {
            int columns = TableQuery.orderedColumns(table.source());
            cut = new Cut(
                    table.tracking() == Tracking.UNIQUE_KEY ? columns : 0,
                    ChunkReader.rowsPerChunk(MysqlCatalog.find(session, table.name())
                            .map(MysqlCatalog.Table::bytesPerRow)
                            .orElse(0L)));
            cuts.put(table, cut);
        }
        return cut;
    }
}
