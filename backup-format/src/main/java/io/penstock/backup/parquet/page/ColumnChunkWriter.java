package io.penstock.backup.parquet.page;

import com.github.luben.zstd.Zstd;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;

/**
 * Collects one leaf's entries into compressed pages. Parquet's own column writers copy a value several times and
 * start with large buffers, which suits neither huge values nor hundreds of open files.
 */
public final class ColumnChunkWriter {
    /** Just under a power of two, so that the value that fills a page seldom doubles its buffer. */
    private static final int PAGE_BYTES = 120 * 1024;

    private static final int PAGE_ENTRIES = 16 * 1024;
    private static final int ZSTD_LEVEL = 1;
    private static final int OWN_HEAP_BYTES = 500;
    private static final int REPETITION_SHIFT = 2;

    private final Leaf leaf;
    private final PlainValues values = new PlainValues();
    private final List<ByteBuffer> pieces = new ArrayList<>();
    /** Both levels of each entry in the open page. */
    private byte[] levels = new byte[16];

    private int pageEntries;
    private int pageNulls;
    private int pageRows;
    private boolean inRow;
    private long entries;
    private long compressedBytes;
    private long uncompressedBytes;

    public ColumnChunkWriter(Leaf leaf) {
        this.leaf = leaf;
    }

    /** Whoever puts a value here calls {@link #valueAdded} next. */
    public PlainValues values() {
        return values;
    }

    public void valueAdded() {
        addEntry(leaf.valueLevel());
    }

    public void addLong(long value) {
        values.room(Long.BYTES).putLong(value);
        valueAdded();
    }

    public void addBoolean(boolean value) {
        values.room(1).put((byte) (value ? 1 : 0));
        valueAdded();
    }

    public void addBinary(byte[] value) {
        values.putBinary(value);
        valueAdded();
    }

    /** Makes this row's list empty, where it would be null. */
    public void addEmptyList() {
        addEntry(Leaf.EMPTY_LEVEL);
    }

    /** A row that was given nothing is null. */
    public void endRow() {
        if (!inRow) {
            addEntry(Leaf.NULL_LEVEL);
        }
        inRow = false;
        pageRows++;
        if (values.size() >= PAGE_BYTES || pageEntries >= PAGE_ENTRIES) {
            closePage();
        }
    }

    private void addEntry(int level) {
        if (pageEntries == levels.length) {
            levels = Arrays.copyOf(levels, 2 * pageEntries);
        }
        levels[pageEntries++] = (byte) (inRow ? level | 1 << REPETITION_SHIFT : level);
        pageNulls += level == leaf.valueLevel() ? 0 : 1;
        inRow = true;
    }

    public long heapBytes() {
        return OWN_HEAP_BYTES + compressedBytes + values.array().length + levels.length;
    }

    /** Closes the open page, and describes the chunk as if it began at the offset. */
    public ColumnMetaData finish(long offset) {
        if (pageEntries > 0) {
            closePage();
        }
        return new ColumnMetaData(
                leaf.type(),
                List.of(Encoding.PLAIN, Encoding.RLE),
                leaf.path(),
                CompressionCodec.ZSTD,
                entries,
                uncompressedBytes,
                compressedBytes,
                offset);
    }

    public void copyTo(ByteBuffer file) {
        pieces.forEach(piece -> file.put(piece.duplicate()));
    }

    /** A version 2 page keeps its levels apart, so the values are compressed from where they are. */
    private void closePage() {
        if (leaf.type() == Type.BOOLEAN) {
            values.packBooleans();
        }
        ByteBuffer compressed = compressValues();
        ByteArrayOutputStream head = new ByteArrayOutputStream();
        try {
            byte[] repetitions = Levels.encode(levels, pageEntries, REPETITION_SHIFT, leaf.isRepeated() ? 1 : 0);
            byte[] definitions = Levels.encode(levels, pageEntries, 0, leaf.definitionBits());
            Util.writePageHeader(header(repetitions, definitions, compressed), head);
            head.writeBytes(repetitions);
            head.writeBytes(definitions);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        pieces.add(ByteBuffer.wrap(head.toByteArray()));
        pieces.add(compressed);
        entries += pageEntries;
        compressedBytes += (long) head.size() + compressed.remaining();
        uncompressedBytes += (long) head.size() + values.size();
        values.clear(4 * PAGE_BYTES);
        pageEntries = 0;
        pageNulls = 0;
        pageRows = 0;
    }

    private PageHeader header(byte[] repetitions, byte[] definitions, ByteBuffer compressed) {
        CRC32 crc = new CRC32();
        crc.update(repetitions);
        crc.update(definitions);
        crc.update(compressed.duplicate());
        int levelBytes = repetitions.length + definitions.length;
        return new PageHeader(PageType.DATA_PAGE_V2, levelBytes + values.size(), levelBytes + compressed.remaining())
                .setCrc((int) crc.getValue())
                .setData_page_header_v2(new DataPageHeaderV2(
                        pageEntries, pageNulls, pageRows, Encoding.PLAIN, definitions.length, repetitions.length));
    }

    private ByteBuffer compressValues() {
        byte[] out = new byte[Math.toIntExact(Zstd.compressBound(values.size()))];
        int size = (int) Zstd.compressByteArray(out, 0, out.length, values.array(), 0, values.size(), ZSTD_LEVEL);
        // Trimming is a copy, which a huge value that did not shrink can do without.
        boolean nearlyFull = size > out.length - out.length / 16;
        return ByteBuffer.wrap(nearlyFull ? out : Arrays.copyOf(out, size), 0, size);
    }
}
