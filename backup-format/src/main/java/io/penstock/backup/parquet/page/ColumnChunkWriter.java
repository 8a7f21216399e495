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
import org.apache.parquet.format.DictionaryPageHeader;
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
    /** This is just under a power of two, so that the value that fills a page seldom doubles its buffer. */
    private static final int PAGE_BYTES = 120 * 1024;

    private static final int PAGE_ENTRIES = 16 * 1024;
    private static final int ZSTD_LEVEL = 1;
    private static final int OWN_HEAP_BYTES = 500;
    private static final int REPETITION_SHIFT = 2;

    private final Leaf leaf;
    private final PlainValues values = new PlainValues();
    private final Bounds bounds;
    private final ValueDictionary dictionary;
    private final List<ByteBuffer> pieces = new ArrayList<>();
    /** Both levels of each entry in the open page. */
    private byte[] levels = new byte[16];

    private int pageEntries;
    private int pageNulls;
    private int pageRows;
    private boolean inRow;
    private long entries;
    private long nulls;
    private long compressedBytes;
    private long uncompressedBytes;

    public ColumnChunkWriter(Leaf leaf) {
        this.leaf = leaf;
        this.bounds = new Bounds(leaf);
        this.dictionary = new ValueDictionary(leaf);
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
        return OWN_HEAP_BYTES + compressedBytes + values.array().length + levels.length + dictionary.heapBytes();
    }

    /** Closes the open page, and describes the chunk as if it began at the offset. */
    public ColumnMetaData finish(long offset) {
        if (pageEntries > 0) {
            closePage();
        }
        long dictionaryBytes = dictionary.size() == 0 ? 0 : addDictionaryPage();
        ColumnMetaData chunk = new ColumnMetaData(
                leaf.type(),
                dictionaryBytes == 0
                        ? List.of(Encoding.PLAIN, Encoding.RLE)
                        : List.of(Encoding.PLAIN, Encoding.RLE, Encoding.RLE_DICTIONARY),
                leaf.path(),
                CompressionCodec.ZSTD,
                entries,
                uncompressedBytes,
                compressedBytes,
                offset + dictionaryBytes);
        if (dictionaryBytes > 0) {
            chunk.setDictionary_page_offset(offset);
        }
        return leaf.isRepeated() ? chunk : chunk.setStatistics(bounds.statistics(nulls));
    }

    public void copyTo(ByteBuffer file) {
        pieces.forEach(piece -> file.put(piece.duplicate()));
    }

    /** A version 2 page keeps its levels apart, so the values are compressed from where they are. */
    private void closePage() {
        if (leaf.type() == Type.BOOLEAN) {
            values.packBooleans();
        }
        bounds.add(values);
        try {
            byte[] numbered = dictionary.encode(values, pageEntries - pageNulls);
            int plainBytes = numbered == null ? values.size() : numbered.length;
            ByteBuffer compressed = compress(numbered == null ? values.array() : numbered, plainBytes);
            byte[] repetitions = RunLengths.encode(
                    index -> levels[index] >> REPETITION_SHIFT, pageEntries, leaf.isRepeated() ? 1 : 0);
            byte[] definitions = RunLengths.encode(index -> levels[index], pageEntries, leaf.definitionBits());
            PageHeader header = new PageHeader()
                    .setType(PageType.DATA_PAGE_V2)
                    .setData_page_header_v2(new DataPageHeaderV2(
                            pageEntries,
                            pageNulls,
                            pageRows,
                            numbered == null ? Encoding.PLAIN : Encoding.RLE_DICTIONARY,
                            definitions.length,
                            repetitions.length));
            addPage(pieces.size(), header, plainBytes, compressed, repetitions, definitions);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        entries += pageEntries;
        nulls += pageNulls;
        values.clear(4 * PAGE_BYTES);
        pageEntries = 0;
        pageNulls = 0;
        pageRows = 0;
    }

    /** Puts the dictionary's page before the others, and returns its size. */
    private long addDictionaryPage() {
        PlainValues plain = dictionary.values();
        PageHeader header = new PageHeader()
                .setType(PageType.DICTIONARY_PAGE)
                .setDictionary_page_header(new DictionaryPageHeader(dictionary.size(), Encoding.PLAIN));
        return addPage(0, header, plain.size(), compress(plain.array(), plain.size()));
    }

    /** Completes the header, and returns the size of the whole page. */
    private long addPage(int place, PageHeader header, int plainBytes, ByteBuffer compressed, byte[]... encodedLevels) {
        CRC32 crc = new CRC32();
        int levelBytes = 0;
        for (byte[] part : encodedLevels) {
            crc.update(part);
            levelBytes += part.length;
        }
        crc.update(compressed.duplicate());
        header.setUncompressed_page_size(levelBytes + plainBytes)
                .setCompressed_page_size(levelBytes + compressed.remaining())
                .setCrc((int) crc.getValue());
        ByteArrayOutputStream head = new ByteArrayOutputStream();
        try {
            Util.writePageHeader(header, head);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Arrays.stream(encodedLevels).forEach(head::writeBytes);
        pieces.addAll(place, List.of(ByteBuffer.wrap(head.toByteArray()), compressed));
        long pageBytes = (long) head.size() + compressed.remaining();
        compressedBytes += pageBytes;
        uncompressedBytes += (long) head.size() + plainBytes;
        return pageBytes;
    }

    private static ByteBuffer compress(byte[] plain, int length) {
        byte[] out = new byte[Math.toIntExact(Zstd.compressBound(length))];
        int size = (int) Zstd.compressByteArray(out, 0, out.length, plain, 0, length, ZSTD_LEVEL);
        // Trimming is a copy, which a huge value that did not shrink can do without.
        boolean nearlyFull = size > out.length - out.length / 16;
        return ByteBuffer.wrap(nearlyFull ? out : Arrays.copyOf(out, size), 0, size);
    }
}
