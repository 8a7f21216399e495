package io.penstock.sources.postgres;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.CopyText;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.model.table.Column;
import io.penstock.model.table.Row;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.Tracking;
import io.penstock.sources.engine.ChunkReader;
import io.penstock.sources.engine.NamedKey;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/** Reads chunks with COPY, which streams them a row at a time however wide they are. */
final class PostgresChunkReader implements ChunkReader {
    private static final String BYTES_PER_ROW = """
            SELECT coalesce(sum((c.relpages + coalesce(t.relpages, 0))::float8) * 8192 / sum(c.reltuples), 1)
            FROM pg_class c LEFT JOIN pg_class t ON t.oid = c.reltoastrelid
            WHERE c.reltuples > 0 AND c.relkind = 'r' AND c.oid IN (SELECT ?::regclass UNION SELECT relid FROM pg_partition_tree(?::regclass))
            """;

    private final Session session;
    private final Map<TablePlan, Long> chunkRows = new HashMap<>();

    PostgresChunkReader(Session session) {
        this.session = session;
    }

    @Override
    public @Nullable Row nextBound(TablePlan table, @Nullable Row after, long maxRows) {
        if (table.tracking() != Tracking.UNIQUE_KEY) {
            return null;
        }
        String key = PostgresSql.names(table.source().keyColumns());
        try {
            String sql = "SELECT %s FROM %s WHERE %s ORDER BY %s OFFSET %d LIMIT 1"
                    .formatted(
                            key,
                            TableSql.from(table.name()),
                            bound(table, ">", after),
                            key,
                            Math.min(chunkRows(table), maxRows) - 1);
            return session.queryFirst(sql, Session::toRow).orElse(null);
        } catch (SQLException e) {
            throw TableSql.failure(session, table, "a row", e);
        }
    }

    @Override
    public long count(TablePlan table, @Nullable Row after, @Nullable Row upTo) {
        String sql = "SELECT count(*) FROM %s WHERE %s AND %s"
                .formatted(TableSql.from(table.name()), bound(table, ">", after), bound(table, "<=", upTo));
        try {
            return session.queryOne(sql, row -> row.getLong(1));
        } catch (SQLException e) {
            throw TableSql.failure(session, table, "a row", e);
        }
    }

    @Override
    public void read(TablePlan table, @Nullable Row after, @Nullable Row upTo, Consumer<Row> rows) {
        List<Column> columns = table.output().columns();
        NamedKey key = TableSql.namedKey(table);
        String sql = "COPY (SELECT %s FROM %s WHERE %s AND %s AND %s AND %s) TO STDOUT"
                .formatted(
                        PostgresSql.names(columns),
                        TableSql.from(table.name()),
                        bound(table, ">", after),
                        bound(table, "<=", upTo),
                        key.guard(),
                        table.where());
        try {
            session.withSettings(() -> {
                CopyOut copy = session.connection()
                        .unwrap(PGConnection.class)
                        .getCopyAPI()
                        .copyOut(sql);
                for (byte[] line = copy.readFromCopy(); line != null; line = copy.readFromCopy()) {
                    rows.accept(CopyText.parse(line, columns.size()));
                }
                return copy;
            });
        } catch (SQLException e) {
            key.explain(session, e);
            throw TableSql.failure(session, table, "a row", e);
        }
    }

    @Override
    public void close() {
        session.close();
    }

    /** COPY takes no parameters, so the key is quoted. */
    private static String bound(TablePlan table, String operator, @Nullable Row key) {
        return key == null
                ? "true"
                : TableSql.compareKey(table, operator, index -> PostgresSql.literal(requireNonNull(key.text(index))));
    }

    private long chunkRows(TablePlan table) throws SQLException {
        Long rows = chunkRows.get(table);
        if (rows == null) {
            String name = PostgresSql.quote(table.name());
            rows = ChunkReader.rowsPerChunk(
                    session.queryOne(BYTES_PER_ROW, row -> Math.round(row.getDouble(1)), name, name));
            chunkRows.put(table, rows);
        }
        return rows;
    }
}
