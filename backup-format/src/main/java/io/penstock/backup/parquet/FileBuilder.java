package io.penstock.backup.parquet;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.parquet.layout.FileLayout;
import io.penstock.backup.parquet.layout.Footer;
import io.penstock.backup.parquet.page.ColumnChunkWriter;
import io.penstock.backup.parquet.page.Leaf;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;

/** Holds a file's column chunks, and puts them together with a footer. */
final class FileBuilder implements ParquetBuffer {
    private static final int PARQUET_VERSION = 2;

    private final FileLayout layout;
    private final Map<String, String> labels;
    private final Map<Leaf, ColumnChunkWriter> chunksByLeaf = new HashMap<>();
    private final ColumnChunkWriter[] chunks;
    private long rows;

    FileBuilder(FileLayout layout, Map<String, String> labels) {
        for (String key : labels.keySet()) {
            if (key.startsWith(FileLayout.KEY_PREFIX)) {
                throw new IllegalArgumentException("Cannot use the reserved label " + key);
            }
        }
        this.layout = layout;
        this.labels = new TreeMap<>(labels);
        this.chunks = layout.leaves().stream()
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

    @Override
    public long rows() {
        return rows;
    }

    @Override
    public long bufferedBytes() {
        long bytes = 0;
        for (ColumnChunkWriter chunk : chunks) {
            bytes += chunk.heapBytes();
        }
        return bytes;
    }

    @Override
    public byte[] finish() {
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
        FileMetaData footer =
                new FileMetaData(PARQUET_VERSION, layout.schema(), rows, rowGroups).setCreated_by("penstock");
        for (Map<String, String> entries : List.of(layout.metadata(), labels)) {
            entries.forEach((key, value) -> footer.addToKey_value_metadata(new KeyValue(key).setValue(value)));
        }
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try {
            Util.writeFileMetaData(footer, out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return out.toByteArray();
    }
}
