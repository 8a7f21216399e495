package io.penstock.backup.parquet.layout;

import static io.penstock.backup.parquet.page.UnreadableFileException.check;

import io.penstock.backup.parquet.page.ColumnChunkReader;
import io.penstock.backup.parquet.page.Field;
import io.penstock.backup.parquet.page.Leaf;
import io.penstock.backup.parquet.page.Thrift;
import io.penstock.backup.parquet.page.UnreadableFileException;
import java.io.ByteArrayInputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;

/** A file's footer, checked against itself and the file's size. */
public record Footer(FileLayout layout, Map<String, String> labels, long rows, Map<Leaf, ColumnMetaData> chunks) {
    /** "PAR1", read as a little-endian number. */
    public static final int MAGIC = 0x31524150;

    /** The footer's length, and the magic. */
    public static final int TAIL_BYTES = 2 * Integer.BYTES;

    private static final String DAMAGED = "damaged footer";

    public static Footer read(byte[] bytes) {
        ByteBuffer file = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        check(bytes.length >= Integer.BYTES && file.getInt(0) == MAGIC, "not a parquet file");
        int end = bytes.length - TAIL_BYTES;
        check(end >= Integer.BYTES && file.getInt(end + Integer.BYTES) == MAGIC, "cut short");
        int length = file.getInt(end);
        check(length > 0 && length <= end - Integer.BYTES, DAMAGED);
        FileMetaData footer =
                Thrift.read(new FileMetaData(), new ByteArrayInputStream(bytes, end - length, length), DAMAGED);
        try {
            return of(footer, end - length);
        } catch (UnreadableFileException e) {
            throw e;
        } catch (RuntimeException e) {
            throw new UnreadableFileException(DAMAGED, e);
        }
    }

    private static Footer of(FileMetaData footer, int pagesEnd) {
        Map<String, String> metadata = new LinkedHashMap<>();
        if (footer.isSetKey_value_metadata()) {
            footer.getKey_value_metadata()
                    .forEach(entry -> metadata.put(entry.getKey(), entry.isSetValue() ? entry.getValue() : ""));
        }
        FileLayout layout = FileLayout.read(metadata, footer.getSchema());
        metadata.keySet().removeIf(key -> key.startsWith(FileLayout.KEY_PREFIX));
        long rows = footer.getNum_rows();
        check(rows >= 0 && footer.getRow_groupsSize() == (rows == 0 ? 0 : 1), DAMAGED);
        Map<Leaf, ColumnMetaData> chunks = rows == 0
                ? Map.of()
                : chunksOf(footer.getRow_groups().get(0), Field.leavesOf(layout.fields()), rows, pagesEnd);
        return new Footer(layout, Collections.unmodifiableMap(metadata), rows, chunks);
    }

    private static Map<Leaf, ColumnMetaData> chunksOf(RowGroup group, List<Leaf> leaves, long rows, int pagesEnd) {
        check(group.getNum_rows() == rows && group.getColumnsSize() == leaves.size(), DAMAGED);
        Map<Leaf, ColumnMetaData> chunks = new HashMap<>();
        long offset = Integer.BYTES;
        for (int place = 0; place < leaves.size(); place++) {
            Leaf leaf = leaves.get(place);
            ColumnMetaData chunk = group.getColumns().get(place).getMeta_data();
            long size = chunk.getTotal_compressed_size();
            check(chunk.getPath_in_schema().equals(leaf.path()), DAMAGED);
            check(leaf.isRepeated() ? chunk.getNum_values() >= rows : chunk.getNum_values() == rows, DAMAGED);
            check(startOf(chunk) == offset && size > 0 && size <= pagesEnd - offset, DAMAGED);
            chunks.put(leaf, chunk);
            offset += size;
        }
        check(offset == pagesEnd, DAMAGED);
        return chunks;
    }

    public ColumnChunkReader open(byte[] file, Leaf leaf) {
        ColumnMetaData chunk = chunks.get(leaf);
        return chunk == null
                ? new ColumnChunkReader(leaf, file, 0, 0)
                : new ColumnChunkReader(leaf, file, (int) startOf(chunk), (int) chunk.getTotal_compressed_size());
    }

    private static long startOf(ColumnMetaData chunk) {
        return chunk.isSetDictionary_page_offset() ? chunk.getDictionary_page_offset() : chunk.getData_page_offset();
    }
}
