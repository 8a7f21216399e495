package io.penstock.sources.postgres.copy;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.CopyText;
import io.penstock.dialects.postgres.KeyOperators;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.dialects.postgres.SearchPath;
import io.penstock.model.row.Row;
import io.penstock.model.table.Column;
import io.penstock.model.table.RowNames;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.Tracking;
import io.penstock.sources.engine.ChunkReader;
import io.penstock.sources.engine.common.FilteredCuts;
import io.penstock.sources.postgres.position.LogFlush;
import io.penstock.sources.postgres.table.SourceEncoding;
import io.penstock.sources.postgres.table.TableSql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/** Reads chunks with COPY, which streams them a row at a time however wide they are. */
public sealed class PostgresChunkReader implements ChunkReader permits PostgresTrailingReader {
    private static final String BYTES_PER_ROW = """
            SELECT coalesce(sum((c.relpages + coalesce(t.relpages, 0))::float8) * 8192 / sum(c.reltuples), 1)
            FROM pg_class c LEFT JOIN pg_class t ON t.oid = c.reltoastrelid
            WHERE c.reltuples > 0 AND c.relkind = 'r' AND c.oid = ANY ((SELECT ?::text::regclass::oid) || ARRAY(SELECT relid::oid FROM pg_partition_tree(?::text::regclass)))
            """;

    private final Session session;
    private final LogFlush flush;
    private final Map<TablePlan, Long> chunkRows = new HashMap<>();
    private final FilteredCuts cuts = new FilteredCuts();
    private final KeyRanges ranges;
    private final PlanCheck plans;
    private @Nullable CopyOut lastCopy;

    public PostgresChunkReader(Session session) {
        this.session = session;
        this.plans = new PlanCheck(session);
        this.ranges = new KeyRanges(session);
        this.flush = new LogFlush(session, () -> LogFlush.nudge(session));
    }

    /** Has the server check what a copy and a read-back do with the table's key, and reads no row. */
    public static void rehearse(Session session, TablePlan table) throws SQLException {
        KeyOperators operators = TableSql.keyOperators(session, table);
        IntFunction<String> none = TableSql.asKey(table, index -> "(SELECT NULL::text)");
        List<String> conditions = new ArrayList<>(List.of(operators.equal(TableSql.key(table), none)));
        if (table.tracking() == Tracking.UNIQUE_KEY) {
            conditions.addAll(operators.greater(TableSql.key(table), none));
        }
        session.execute("SELECT FROM %s WHERE %s LIMIT 0"
                .formatted(TableSql.from(table.name()), String.join(" AND ", conditions)));
    }

    @Override
    public @Nullable Row nextBound(TablePlan table, String wanted, @Nullable Row after, long maxRows) {
        if (table.tracking() != Tracking.UNIQUE_KEY) {
            return null;
        }
        try {
            long rows = Math.min(chunkRows(table), maxRows);
            return cuts.nextBound(table, wanted, new FilteredCuts.Queries() {
                @Override
                public @Nullable Row bound(String condition) throws SQLException {
                    return ranges.keyAt(table, after, condition, rows);
                }

                @Override
                public long cheapChunks(String condition) throws SQLException {
                    return ranges.cheapChunks(table, after, condition, rows);
                }
            });
        } catch (SQLException e) {
            throw TableSql.failure(session, table, "a row", e);
        }
    }

    @Override
    public long count(TablePlan table, @Nullable Row after, @Nullable Row upTo) {
        try {
            return session.queryAsIs(
                            "SELECT count(*) FROM %s WHERE %s AND %s"
                                    .formatted(
                                            TableSql.from(table.name()),
                                            ranges.between(table, after, upTo),
                                            cuts.counted(table)),
                            row -> row.getLong(1))
                    .get(0);
        } catch (SQLException e) {
            throw TableSql.failure(session, table, "a row", e);
        }
    }

    @Override
    public void read(TablePlan table, @Nullable Row after, @Nullable Row upTo, Consumer<Row> rows) {
        try {
            copy(table, PostgresSql.eachName(table.output().columns()), ranges.between(table, after, upTo), rows);
            flush.await();
        } catch (SQLException e) {
            TableSql.namedKey(table).explain(session, e);
            if (SourceEncoding.failedOn(e)) {
                session.run("read " + table.name(), () -> requireReadable(table, ranges.between(table, after, upTo)));
            }
            throw TableSql.failure(session, table, "a row", e);
        }
    }

    @Override
    public void requireAsPlanned(TablePlan table) {
        // The driver would wait for ever behind a COPY that was abandoned. DDL abandons none.
        if (lastCopy == null || !lastCopy.isActive()) {
            session.run("inspect " + table.name(), () -> plans.require(table));
        }
    }

    @Override
    public void close() {
        session.close();
    }

    private void copy(TablePlan table, List<String> selected, String range, Consumer<Row> rows) throws SQLException {
        String sql = "COPY (SELECT %s FROM %s WHERE %s AND %s AND %s) TO STDOUT"
                .formatted(
                        String.join(", ", selected),
                        TableSql.from(table.name()),
                        range,
                        TableSql.namedKey(table).guard(),
                        table.where());

        // A drill reads its scratch database with this, and that may be behind a pooler.
        session.withSettings(() -> {
            CopyOut copy =
                    session.connection().unwrap(PGConnection.class).getCopyAPI().copyOut(sql);
            lastCopy = copy;
            CopyText.readAll(session, copy, table, selected, rows);
            return copy;
        });
    }

    /** The server does not say which value it could not convert. */
    private void requireReadable(TablePlan table, String range) throws SQLException {
        SourceEncoding encoding = SourceEncoding.of(session).orElse(null);
        if (encoding == null) {
            return;
        }
        List<Column> columns = table.output().columns();
        copy(
                table,
                columns.stream()
                        .map(column -> SourceEncoding.inHex(List.of(column)))
                        .toList(),
                range,
                hex -> {
                    Row row = encoding.fromHex(hex);
                    for (int place = 0; place < row.size(); place++) {
                        if (SourceEncoding.isUnreadable(row.cell(place))) {
                            throw encoding.unreadable(
                                    "the column %s of %s"
                                            .formatted(columns.get(place).name(), RowNames.of(table, row)),
                                    table);
                        }
                    }
                });
    }

    private long chunkRows(TablePlan table) throws SQLException {
        Long rows = chunkRows.get(table);
        if (rows == null) {
            String name = PostgresSql.quote(table.name());
            rows = ChunkReader.rowsPerChunk(SearchPath.ours(
                    session, () -> session.queryOne(BYTES_PER_ROW, row -> Math.round(row.getDouble(1)), name, name)));
            chunkRows.put(table, rows);
        }
        return rows;
    }
}
