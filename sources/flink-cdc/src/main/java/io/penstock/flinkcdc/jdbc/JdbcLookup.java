package io.penstock.flinkcdc.jdbc;

import static java.util.Objects.requireNonNull;

import io.penstock.model.feedback.RowLookup;
import io.penstock.model.position.Transaction;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.row.ValueKind;
import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.RowNames;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.mysql.shared.query.Cells;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.util.IOUtils;

/** Reads a row as it is now. That is after the change only where a connector reports no commit before queries can see it. */
public final class JdbcLookup implements RowLookup {
    private static final int QUERY_TIMEOUT_SECONDS = 300;

    private final Connection connection;
    private final Map<TablePlan, PreparedStatement> queries = new HashMap<>();

    public JdbcLookup(JdbcLogin login) {
        try {
            connection = login.connect();
        } catch (SQLException e) {
            throw JdbcLogin.failure("connect to the source", e);
        }
    }

    @Override
    public Map<RowKey, Result> read(TablePlan table, List<RowKey> keys, List<Transaction> after) {
        RowKey key = keys.get(0);
        try (ResultSet result = queryFor(table, key.values()).executeQuery()) {
            Row row = result.next() ? rowOf(table, result) : null;
            // The source can hold two spellings of a key equal, but we tell rows apart by their bytes.
            return Map.of(
                    key, new Result(row != null && table.keyOfOutputRow(row).equals(key) ? row : null, ""));
        } catch (SQLException e) {
            throw JdbcLogin.failure("read %s of %s back".formatted(RowNames.of(table, key), table.name()), e);
        }
    }

    @Override
    public void tidy() {}

    @Override
    public void close() {
        IOUtils.closeQuietly(connection);
    }

    private PreparedStatement queryFor(TablePlan table, Row key) throws SQLException {
        PreparedStatement query = queries.get(table);
        if (query == null) {
            query = connection.prepareStatement(JdbcSql.of(connection).readingBack(table));
            query.setQueryTimeout(QUERY_TIMEOUT_SECONDS);
            queries.put(table, query);
        }
        List<Column> columns = table.source().keyColumns();
        for (int index = 0; index < columns.size(); index++) {
            String text = requireNonNull(key.text(index));
            // A decimal parameter can keep the source from using an integer's index.
            query.setObject(
                    index + 1,
                    switch (columns.get(index).portable().family()) {
                        case INTEGER -> Long.valueOf(text);
                        case DECIMAL -> new BigDecimal(text);
                        default -> text;
                    });
        }
        return query;
    }

    private static Row rowOf(TablePlan table, ResultSet result) throws SQLException {
        List<Column> columns = table.output().columns();
        byte[][] cells = new byte[columns.size()][];
        for (int place = 0; place < cells.length; place++) {
            Column column = columns.get(place);
            if (column.portable().family() == PortableType.Family.BYTES) {
                byte[] bytes = result.getBytes(place + 1);
                cells[place] = bytes == null ? Row.NULL : Cells.ofBytes(bytes);
            } else if (table.output().key().contains(place) && column.kind() == ValueKind.INTEGER) {
                // It must be spelled as the event's key is, and a driver may print an exponent.
                cells[place] = Row.cellOf(
                        result.getBigDecimal(place + 1).toBigIntegerExact().toString());
            } else {
                cells[place] = Row.cellOf(result.getString(place + 1));
            }
        }
        return new Row(cells);
    }
}
