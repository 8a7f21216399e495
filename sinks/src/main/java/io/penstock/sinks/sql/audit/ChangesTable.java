package io.penstock.sinks.sql.audit;

import io.penstock.dialects.Session;
import io.penstock.model.codec.Binary;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.sinks.engine.ChangeWatch.Written;
import io.penstock.sinks.sql.database.OwnTable;
import io.penstock.sinks.sql.database.TargetDatabase;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The notes of a cutover's watch. Row zero is the watch itself, and counts the bytes that the notes have used. Each other row holds notes, and is numbered
 * by its first byte. Only a transaction that holds the progress row adds to them.
 */
public final class ChangesTable {
    private static final int FORMAT = 1;
    private static final String COLUMNS = """
            number bigint PRIMARY KEY,
            format integer NOT NULL,
            body %1$s NOT NULL,
            watch bigint NOT NULL,
            heard_epoch bigint NOT NULL DEFAULT -1,
            used_bytes bigint NOT NULL DEFAULT 0
            """;

    /** This limit also bounds what a cutover that was killed leaves behind. */
    private static final long MAX_BYTES = 256L << 20;

    private static final int ROW_OVERHEAD_BYTES = 64;

    /** The epoch is that of the last job which has heard of it. */
    record Watch(long id, long heardEpoch, long usedBytes) {
        boolean isFull() {
            return usedBytes >= MAX_BYTES;
        }
    }

    private final Session session;
    private final OwnTable table;

    public ChangesTable(TargetDatabase database) {
        this.session = database.session();
        this.table = new OwnTable(database, "changes", FORMAT);
    }

    public void drop() throws SQLException {
        table.drop();
    }

    void createIfMissing() throws SQLException {
        table.createIfMissing(COLUMNS);
    }

    /** Begins a watch, in place of any other. */
    void begin(long id, Map<String, List<String>> keptColumns) throws SQLException {
        session.update(table.sql("DELETE FROM %s"));
        insert(
                0,
                id,
                Binary.toText(
                        "",
                        keptColumns,
                        (tables, out) -> Binary.writeMap(
                                tables,
                                Binary::writeText,
                                (columns, rest) -> Binary.writeList(columns, Binary::writeText, rest),
                                out)));
    }

    void end(long id) throws SQLException {
        session.update(table.sql("DELETE FROM %s WHERE watch = ?"), id);
    }

    Optional<Watch> watch() throws SQLException {
        return !table.exists()
                ? Optional.empty()
                : session.queryFirst(
                        table.sql("SELECT format, watch, heard_epoch, used_bytes FROM %s WHERE number = 0"), row -> {
                            table.requireFormat(row);
                            return new Watch(row.getLong(2), row.getLong(3), row.getLong(4));
                        });
    }

    /** Returns the kept columns, by table. */
    Map<String, List<String>> keptColumns(Watch watch) throws SQLException {
        return session.texts(table.sql("SELECT body FROM %s WHERE number = 0 AND watch = ?"), watch.id()).stream()
                .findFirst()
                .map(body -> decode(
                        body,
                        in -> Binary.readMap(Binary::readText, rest -> Binary.readList(Binary::readText, rest), in)))
                .orElse(Map.of());
    }

    void noteHeard(Watch watch, long epoch) throws SQLException {
        session.update(table.sql("UPDATE %s SET heard_epoch = ? WHERE number = 0 AND watch = ?"), epoch, watch.id());
    }

    /** Returns false if that watch has ended or is full. */
    boolean add(long id, List<Written> notes) throws SQLException {
        Watch watch =
                watch().filter(stored -> stored.id() == id && !stored.isFull()).orElse(null);
        if (watch == null) {
            return false;
        }
        String body = Binary.toText("", notes, (all, out) -> Binary.writeList(all, ChangesTable::write, out));
        long used = watch.usedBytes() + body.length() + ROW_OVERHEAD_BYTES;
        session.update(table.sql("UPDATE %s SET used_bytes = ? WHERE number = 0"), used);
        if (used >= MAX_BYTES) {
            session.update(table.sql("DELETE FROM %s WHERE number > 0"));
            return false;
        }
        insert(watch.usedBytes() + 1, id, body);
        return true;
    }

    /** Returns the notes that begin between those numbers of used bytes. */
    List<Written> read(long id, long fromBytes, long toBytes) throws SQLException {
        return session
                .texts(
                        table.sql("SELECT body FROM %s WHERE watch = ? AND number > ? AND number <= ?"),
                        id,
                        fromBytes,
                        toBytes)
                .stream()
                .flatMap(body -> decode(body, in -> Binary.readList(ChangesTable::read, in)).stream())
                .toList();
    }

    private void insert(long number, long id, String body) throws SQLException {
        session.update(
                table.sql("INSERT INTO %s (number, format, body, watch) VALUES (?, ?, ?, ?)"),
                number,
                FORMAT,
                body,
                id);
    }

    private static <T> T decode(String body, Binary.Reader<T> reader) {
        return Binary.fromText("", body, "this pipeline", reader);
    }

    private static void write(Written note, DataOutput out) throws IOException {
        Binary.writeText(note.table(), out);
        out.writeBoolean(note.whole());
        Binary.writeList(note.keys(), RowKey::write, out);
        Binary.writeList(note.former(), Row::write, out);
    }

    private static Written read(DataInput in) throws IOException {
        return new Written(
                Binary.readText(in),
                in.readBoolean(),
                Binary.readList(RowKey::read, in),
                Binary.readList(Row::read, in));
    }
}
