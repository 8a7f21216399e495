package io.penstock.sinks.sql.audit;

import io.penstock.dialects.Session;
import io.penstock.model.codec.Binary;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.row.RowKey;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.scope.TableRecord;
import io.penstock.model.table.TableName;
import io.penstock.sinks.sql.database.OwnTable;
import io.penstock.sinks.sql.database.TargetDatabase;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The keys of linked tables that a repair has handed to the job, and has not yet seen right. The first such repair creates it. Each key names the copy of its table
 * that it was found in, since a later copy has mended it, and may have another kind of key.
 */
public final class DoubtsTable {
    private static final int FORMAT = 1;
    private static final int ROWS_PER_STATEMENT = 500;
    private static final String COLUMNS = """
            table_id bigint NOT NULL,
            place integer NOT NULL,
            format integer NOT NULL,
            lineage %1$s NOT NULL,
            copy_number bigint NOT NULL,
            row_key %1$s NOT NULL,
            PRIMARY KEY (table_id, place)
            """;

    private final TargetDatabase database;
    private final Session session;
    private final OwnTable table;

    public DoubtsTable(TargetDatabase database) {
        this.database = database;
        this.session = database.session();
        this.table = new OwnTable(database, "doubts", FORMAT);
    }

    /** One table's keys are in memory at a time. */
    public void read(String lineage, Consumer<RowKey> keys) throws SQLException {
        if (!table.exists()) {
            return;
        }
        ScopeDefinition definition = definition();
        for (String name : definition.tableNames()) {
            session.query(
                            table.sql(
                                    "SELECT format, row_key FROM %s WHERE table_id = ? AND lineage = ? AND copy_number = ? ORDER BY place"),
                            this::toKey,
                            TableName.parse(name).id(),
                            lineage,
                            copyOf(definition, name))
                    .forEach(keys);
        }
    }

    /** Stores the keys in place of those that these tables had. The job hears of new ones by the same count as of repair marks. */
    void replace(String lineage, Map<TableName, List<RowKey>> keys) throws SQLException {
        if (keys.values().stream().anyMatch(some -> !some.isEmpty())) {
            table.createIfMissing(COLUMNS);
            new AuditTable(database).alertJob(lineage, () -> write(lineage, keys));
        } else if (table.exists()) {
            write(lineage, keys);
        }
    }

    /** Removes all of the table's keys but these. */
    void retain(TableName name, Set<RowKey> keys) throws SQLException {
        List<String> gone = session
                .query(
                        table.sql("SELECT format, row_key, place FROM %s WHERE table_id = ?"),
                        row -> Map.entry(toKey(row), row.getInt("place")),
                        name.id())
                .stream()
                .filter(stored -> !keys.contains(stored.getKey()))
                .map(stored -> stored.getValue().toString())
                .toList();
        if (!gone.isEmpty()) {
            session.update(
                    table.sql("DELETE FROM %s WHERE table_id = ? AND place IN (") + String.join(", ", gone) + ")",
                    name.id());
        }
    }

    public void drop() throws SQLException {
        table.drop();
    }

    private void write(String lineage, Map<TableName, List<RowKey>> keysByTable) throws SQLException {
        ScopeDefinition definition = definition();
        for (Map.Entry<TableName, List<RowKey>> entry : keysByTable.entrySet()) {
            long id = entry.getKey().id();
            long copy = copyOf(definition, entry.getKey().toString());
            List<RowKey> keys = entry.getValue();
            session.update(table.sql("DELETE FROM %s WHERE table_id = ?"), id);
            for (int start = 0; start < keys.size(); start += ROWS_PER_STATEMENT) {
                int end = Math.min(keys.size(), start + ROWS_PER_STATEMENT);
                session.update(
                        table.sql("INSERT INTO %s (table_id, place, format, lineage, copy_number, row_key) VALUES ")
                                + String.join(", ", Collections.nCopies(end - start, "(?, ?, ?, ?, ?, ?)")),
                        IntStream.range(start, end)
                                .boxed()
                                .flatMap(place ->
                                        Stream.<Object>of(id, place, FORMAT, lineage, copy, textOf(keys.get(place))))
                                .toArray());
            }
        }
    }

    private ScopeDefinition definition() throws SQLException {
        return database.progress()
                .read()
                .map(stored -> ScopeDefinition.parse(stored.definition()))
                .orElse(ScopeDefinition.EMPTY);
    }

    private static long copyOf(ScopeDefinition definition, String name) {
        return definition.recordOf(name).map(TableRecord::copy).orElse(-1L);
    }

    private static String textOf(RowKey key) {
        try {
            return Base64.getEncoder().encodeToString(Binary.toBytes(key, RowKey::write));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private RowKey toKey(ResultSet row) throws SQLException {
        table.requireFormat(row);
        try {
            return RowKey.read(new DataInputStream(
                    new ByteArrayInputStream(Base64.getDecoder().decode(row.getString("row_key")))));
        } catch (IOException | IllegalArgumentException e) {
            throw new PenstockException(
                    ErrorCode.UNREADABLE_STATE,
                    "Cannot read %s on the target: a key in it is damaged. Drop that table, and repair again."
                            .formatted(table.name()),
                    e);
        }
    }
}
