package io.penstock.backup.parquet;

import static io.penstock.backup.parquet.page.UnreadableFileException.check;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.backup.parquet.layout.EnumSpelling;
import io.penstock.backup.parquet.layout.FileKind;
import io.penstock.backup.parquet.layout.FileLayout;
import io.penstock.backup.parquet.layout.Footer;
import io.penstock.backup.parquet.layout.StoredColumn;
import io.penstock.backup.parquet.page.ColumnChunkReader;
import io.penstock.backup.parquet.page.Leaf;
import io.penstock.backup.parquet.page.UnreadableFileException;
import io.penstock.model.row.Row;
import io.penstock.model.table.ColumnHistory;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.function.Supplier;

/**
 * A file of rows, changes or commits. Its iterators decode a page at a time, and only the columns asked for. Bytes
 * that are not such a file give an {@link UnreadableFileException}, which can come as late as the damaged page.
 */
public final class ParquetFile {
    private final byte[] bytes;
    private final Footer footer;

    private ParquetFile(byte[] bytes) {
        this.bytes = bytes;
        this.footer = Footer.read(bytes);
    }

    /** Keeps the array, without a copy. */
    public static ParquetFile open(byte[] bytes) {
        return new ParquetFile(bytes);
    }

    /** Returns the labels that were given to the writer. */
    public Map<String, String> labels() {
        return footer.labels();
    }

    public long rows() {
        return footer.rows();
    }

    /** Returns the table's own columns, of which a file of commits has none. */
    public List<String> columnNames() {
        return footer.layout().columns().stream().map(StoredColumn::name).toList();
    }

    /** A column that the file lacks is NULL. */
    public Iterator<Row> readRows(List<String> columns) {
        return readRows(columns, ColumnHistory.NONE);
    }

    /** Reads columns that may have been altered since the file was written. */
    public Iterator<Row> readRows(List<String> columns, ColumnHistory since) {
        requireKind(FileKind.ROWS);
        CellsReader cells = new CellsReader(footer.layout(), this::chunk, columns, since);
        return iterate(() -> new Row(cells.next(true, Row.NULL)));
    }

    /** A column that the file lacks is NULL, but absent in a delete or a truncate. */
    public Iterator<StoredChange> readChanges(List<String> columns) {
        return readChanges(columns, ColumnHistory.NONE);
    }

    /** Reads columns that may have been altered since the file was written. */
    public Iterator<StoredChange> readChanges(List<String> columns, ColumnHistory since) {
        requireKind(FileKind.CHANGES);
        return iterate(new ChangesReader(footer.layout(), this::chunk, columns, since)::next);
    }

    public Iterator<StoredCommit> readCommits() {
        requireKind(FileKind.COMMITS);
        ColumnChunkReader numbers = chunk(FileLayout.NUMBER.leaf());
        ColumnChunkReader positions = chunk(FileLayout.POSITION.leaf());
        ColumnChunkReader millis = chunk(FileLayout.COMMITTED_AT.leaf());
        ColumnChunkReader changes = chunk(FileLayout.CHANGES.leaf());
        ColumnChunkReader logEvents = chunk(FileLayout.LOG_EVENTS.leaf());
        ColumnChunkReader live = chunk(FileLayout.LIVE.leaf());
        ColumnChunkReader readBack = chunk(FileLayout.READ_BACK.leaf());
        return iterate(() -> new StoredCommit(
                numbers.nextLong(),
                new String(positions.nextBinary(), UTF_8),
                millis.nextLong(),
                changes.nextLong(),
                logEvents.nextLong(),
                live.nextBoolean(),
                readBack.nextBoolean()));
    }

    private ColumnChunkReader chunk(Leaf leaf) {
        return footer.open(bytes, leaf);
    }

    private void requireKind(FileKind wanted) {
        FileKind kind = footer.layout().kind();
        check(kind == wanted, "holds " + EnumSpelling.of(kind) + ", not " + EnumSpelling.of(wanted));
    }

    private <T> Iterator<T> iterate(Supplier<T> reader) {
        return new Iterator<>() {
            private long remaining = rows();

            @Override
            public boolean hasNext() {
                return remaining > 0;
            }

            @Override
            public T next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                remaining--;
                try {
                    return reader.get();
                } catch (UnreadableFileException e) {
                    throw e;
                } catch (RuntimeException e) {
                    // The cause is left out, since its message could show a value.
                    throw new UnreadableFileException("damaged page");
                }
            }
        };
    }
}
