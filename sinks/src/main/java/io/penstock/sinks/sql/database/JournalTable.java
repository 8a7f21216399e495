package io.penstock.sinks.sql.database;

import io.penstock.dialects.Session;
import io.penstock.model.codec.Binary;
import io.penstock.model.row.RowKey;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;

/**
 * The keys that the linker's releases have moved, stored with the rows, for as long as a restart may go back to before them. A row's number is that of the last release
 * whose keys it has. One whose part is {@link #FORGOTTEN} stands for all that were deleted.
 */
public final class JournalTable {
    private static final int FORMAT = 1;
    private static final String COLUMNS =
            "number bigint NOT NULL, part integer NOT NULL, format integer NOT NULL, moved %1$s NOT NULL, PRIMARY KEY (number, part)";
    private static final int FORGOTTEN = -1;
    private static final int MAX_PART_BYTES = 256 << 10;
    private static final int PARTS_PER_READ = 16;

    private record Part(long number, int part, String moved) {}

    private final Session session;
    private final OwnTable table;
    private long lastNumber;
    private int nextPart;

    public JournalTable(TargetDatabase database) {
        this.session = database.session();
        this.table = new OwnTable(database, "journal", FORMAT);
    }

    public void createIfMissing() throws SQLException {
        table.createIfMissing(COLUMNS);
    }

    public void drop() throws SQLException {
        table.drop();
    }

    /** Returns zero if there has been none. */
    public long lastRelease() throws SQLException {
        return table.exists() ? highest(Long.MAX_VALUE) : 0;
    }

    public void add(long number, List<RowKey> moved) throws SQLException {
        nextPart = number == lastNumber ? nextPart : 0;
        lastNumber = number;
        int from = 0;
        do {
            int to = from;
            for (int bytes = 0; to < moved.size() && bytes < MAX_PART_BYTES; to++) {
                bytes += Long.BYTES + moved.get(to).sizeBytes();
            }
            insert(
                    number,
                    nextPart++,
                    Binary.toText(
                            "", moved.subList(from, to), (keys, out) -> Binary.writeList(keys, RowKey::write, out)));
            from = to;
        } while (from < moved.size());
    }

    public void forget(long upTo) throws SQLException {
        long highest = table.exists() ? highest(upTo) : 0;
        if (highest != 0) {
            session.update(table.sql("DELETE FROM %s WHERE number <= ?"), upTo);
            insert(highest, FORGOTTEN, "");
        }
    }

    /** Returns false if some of the later releases are forgotten. */
    public boolean read(long afterRelease, Consumer<RowKey> keys) throws SQLException {
        Part last = new Part(afterRelease, Integer.MAX_VALUE, "");
        for (List<Part> parts = after(last); !parts.isEmpty(); parts = after(last)) {
            for (Part part : parts) {
                if (part.part() == FORGOTTEN) {
                    return false;
                }
                Binary.fromText("", part.moved(), "this pipeline", in -> Binary.readList(RowKey::read, in))
                        .forEach(keys);
                last = part;
            }
        }
        return true;
    }

    private List<Part> after(Part last) throws SQLException {
        return !table.exists()
                ? List.of()
                : session.query(
                        table.sql(
                                "SELECT * FROM %s WHERE number >= ? AND (number > ? OR part > ?) ORDER BY number, part LIMIT "
                                        + PARTS_PER_READ),
                        row -> {
                            table.requireFormat(row);
                            return new Part(row.getLong("number"), row.getInt("part"), row.getString("moved"));
                        },
                        last.number(),
                        last.number(),
                        last.part());
    }

    private long highest(long upTo) throws SQLException {
        return session.queryOne(
                table.sql("SELECT coalesce(max(number), 0) FROM %s WHERE number <= ?"), row -> row.getLong(1), upTo);
    }

    private void insert(long number, int part, String moved) throws SQLException {
        session.update(table.sql("INSERT INTO %s VALUES (?, ?, ?, ?)"), number, part, FORMAT, moved);
    }
}
