package io.penstock.sources.mysql;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.MysqlType;
import io.penstock.dialects.mysql.MysqlType.Family;
import io.penstock.model.table.Row;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.ChunkReader;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads chunks with plain SELECTs, which take no lock. */
final class MysqlChunkReader implements ChunkReader {
    /** An index sorts the other types in one way, and a comparison with a constant in another. */
    private static final Set<Family> ORDERED = Set.of(
            Family.INTEGER,
            Family.DECIMAL,
            Family.DATE,
            Family.DATETIME,
            Family.TIMESTAMP,
            Family.TEXT,
            Family.BYTES,
            Family.UUID);

    private final Session session;
    private final Charsets charsets;
    private final Map<TablePlan, TableQuery> queries = new HashMap<>();
    private final Map<TablePlan, Long> chunkRows = new HashMap<>();

    MysqlChunkReader(Session session) {
        this.session = session;
        this.charsets = new Charsets(session.endpoint());
    }

    /** A bound holds only the key's first columns, as far as they are ordered. Any rising bounds divide the table exactly. */
    @Override
    public @Nullable Row nextBound(TablePlan table, @Nullable Row after) {
        int columns = (int) table.source().keyColumns().stream()
                .takeWhile(column -> ORDERED.contains(MysqlType.of(column).family()))
                .count();
        try {
            return columns == 0
                    ? null
                    : query(table).keyAt(session, columns, query(table).keyWithin(after, null), chunkRows(table) - 1);
        } catch (SQLException e) {
            throw TableQuery.failure(session, table, "a row", e);
        }
    }

    @Override
    public void read(TablePlan table, @Nullable Row after, @Nullable Row upTo, Consumer<Row> rows) {
        try {
            query(table).read(session, query(table).keyWithin(after, upTo), rows);
        } catch (SQLException e) {
            throw TableQuery.failure(session, table, "a row", e);
        }
    }

    @Override
    public void close() {
        charsets.close();
        session.close();
    }

    private TableQuery query(TablePlan table) {
        return queries.computeIfAbsent(table, unknown -> new TableQuery(table, charsets));
    }

    private long chunkRows(TablePlan table) throws SQLException {
        Long rows = chunkRows.get(table);
        if (rows == null) {
            rows = ChunkReader.rowsPerChunk(MysqlCatalog.find(session, table.name())
                    .map(MysqlCatalog.Table::bytesPerRow)
                    .orElse(0L));
            chunkRows.put(table, rows);
        }
        return rows;
    }
}
