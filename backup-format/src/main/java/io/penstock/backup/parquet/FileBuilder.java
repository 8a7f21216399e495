package io.penstock.backup.parquet;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.parquet.layout.FileLayout;
import io.penstock.backup.parquet.layout.Footer;
import io.penstock.backup.parquet.page.ColumnChunkWriter;
import io.penstock.backup.parquet.page.Field;
import io.penstock.backup.parquet.page.Leaf;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.TypeDefinedOrder;
import org.apache.parquet.format.Util;

/** Holds a file's column chunks, and puts them together with a footer. */
final class FileBuilder {
    private static final int PARQUET_VERSION = 2;

    /** Spark trusts the bounds of strings only if this has the usual form. */
    private static final String CREATOR = "penstock version 2";

    private final List<Field> fields;
    private final Supplier<Map<String, String>> metadata;
    private final Map<Leaf, ColumnChunkWriter> chunksByLeaf = new HashMap<>();
    private final ColumnChunkWriter[] chunks;
    private long rows;

    FileBuilder(FileLayout layout, Map<String, String> labels) {
        this(layout.fields(), () -> layout.metadata(labels));
        for (String key : labels.keySet()) {
            if (key.startsWith(FileLayout.KEY_PREFIX)) {
                throw new IllegalArgumentException("Cannot use the reserved label " + key);
            }
        }
    }

    /** The metadata is asked for at the end. */
    FileBuilder(List<Field> fields, Supplier<Map<String, String>> metadata) {
        this.fields = fields;
        this.metadata = metadata;
        this.chunks = Field.leavesOf(fields).stream()
                .map(leaf -> chunksByLeaf.computeIfAbsent(leaf, ColumnChunkWriter::new))
                .toArray(ColumnChunkWriter[]::new);
    }

    ColumnChunkWriter chunk(Leaf leaf) {
        return requireNonNull(chunksByLeaf.get(leaf));
    }

    void endRow() {
        for (ColumnChunkWriter chunk : chunks) {
            chunk.endRow();
        }
        rows++;
    }

    long rows() {
        return rows;
    }

    long bufferedBytes() {
        long bytes = 0;
        for (ColumnChunkWriter chunk : chunks) {
            bytes += chunk.heapBytes();
        }
        return bytes;
    }

    byte[] finish() {
        List<ColumnChunk> described = new ArrayList<>();
        long offset = Integer.BYTES;
        long uncompressedBytes = 0;
        for (ColumnChunkWriter chunk : chunks) {
            ColumnMetaData description = chunk.finish(offset);
            described.add(new ColumnChunk(0).setMeta_data(description));
            offset += description.getTotal_compressed_size();
            uncompressedBytes += description.getTotal_uncompressed_size();
        }
        byte[] footer = footer(rows == 0 ? List.of() : List.of(new RowGroup(described, uncompressedBytes, rows)));
        ByteBuffer file = ByteBuffer.allocate(Math.toIntExact(offset + footer.length + Footer.TAIL_BYTES))
                .order(ByteOrder.LITTLE_ENDIAN);
        file.putInt(Footer.MAGIC);
        for (ColumnChunkWriter chunk : chunks) {
            chunk.copyTo(file);
        }
        return file.put(footer).putInt(footer.length).putInt(Footer.MAGIC).array();
    }

    private byte[] footer(List<RowGroup> rowGroups) {
        FileMetaData footer = new FileMetaData(PARQUET_VERSION, Field.schemaOf(fields), rows, rowGroups)
                .setCreated_by(CREATOR)
                .setColumn_orders(Collections.nCopies(chunks.length, ColumnOrder.TYPE_ORDER(new TypeDefinedOrder())));
        metadata.get().forEach((key, value) -> footer.addToKey_value_metadata(new KeyValue(key).setValue(value)));
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try {
            Util.writeFileMetaData(footer, out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return out.toByteArray();
    }
}
