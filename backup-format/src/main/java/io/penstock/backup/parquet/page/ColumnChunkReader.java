package io.penstock.backup.parquet.page;

import static io.penstock.backup.parquet.page.UnreadableFileException.check;

import com.github.luben.zstd.Zstd;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.zip.CRC32;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Type;

/** Gives one leaf's entries, and holds one page of them at a time. */
public final class ColumnChunkReader {
    private static final String DAMAGED = "damaged page";
    private static final int MAX_HEADER_BYTES = 256;
    private static final int MAX_PAGE_ENTRIES = 1 << 20;

    private final Leaf leaf;
    private final byte[] file;
    private final int end;
    private int offset;
    private byte[] repetitions = new byte[0];
    private byte[] definitions = new byte[0];
    private ByteBuffer values = ByteBuffer.allocate(0);
    private List<byte[]> dictionary = List.of();
    private int entry;

    public ColumnChunkReader(Leaf leaf, byte[] file, int offset, int length) {
        this.leaf = leaf;
        this.file = file;
        this.offset = offset;
        this.end = offset + length;
    }

    /** Moves to the next entry and gives its definition level. The caller takes its value, if it has one. */
    public int nextLevel() {
        if (entry == definitions.length) {
            openPage();
        }
        return definitions[entry++];
    }

    /** Returns whether the next entry is in the same row. No row spans pages. */
    public boolean rowContinues() {
        return entry < repetitions.length && repetitions[entry] != 0;
    }

    public ByteBuffer values() {
        return values;
    }

    public long nextLong() {
        nextLevel();
        return values.getLong();
    }

    public boolean nextBoolean() {
        nextLevel();
        return values.get() != 0;
    }

    public byte[] nextBinary() {
        nextLevel();
        return PlainValues.getBinary(values);
    }

    private void openPage() {
        check(offset < end && !values.hasRemaining(), DAMAGED);
        int headerLimit = Math.min(end - offset, MAX_HEADER_BYTES);
        ByteArrayInputStream in = new ByteArrayInputStream(file, offset, headerLimit);
        PageHeader header = Thrift.read(new PageHeader(), in, DAMAGED);
        int start = offset + headerLimit - in.available();
        verifyChecksum(header, start);
        offset = start + header.getCompressed_page_size();
        if (header.isSetDictionary_page_header()) {
            check(dictionary.isEmpty(), DAMAGED);
            dictionary = ValueDictionary.read(littleEndian(decompress(start, header.getUncompressed_page_size())));
            check(!dictionary.isEmpty(), DAMAGED);
            openPage();
            return;
        }
        verifySizes(header);

        DataPageHeaderV2 page = header.getData_page_header_v2();
        int count = page.getNum_values();
        int repetitionBytes = page.getRepetition_levels_byte_length();
        int definitionBytes = page.getDefinition_levels_byte_length();
        int levelBytes = repetitionBytes + definitionBytes;
        // Lets go of the last page first, as both may be huge.
        values = ByteBuffer.allocate(0);
        byte[] plain = decompress(start + levelBytes, header.getUncompressed_page_size() - levelBytes);
        if (leaf.type() == Type.BOOLEAN) {
            plain = PlainValues.unpackBooleans(plain, count - page.getNum_nulls());
        }
        try {
            values = page.getEncoding() == Encoding.RLE_DICTIONARY
                    ? ValueDictionary.decode(plain, count - page.getNum_nulls(), dictionary)
                    : littleEndian(plain);
            if (leaf.isRepeated()) {
                repetitions = RunLengths.decodeLevels(file, start, repetitionBytes, count, 1);
            }
            definitions = RunLengths.decodeLevels(
                    file, start + repetitionBytes, definitionBytes, count, leaf.definitionBits());
        } catch (IOException e) {
            throw new UnreadableFileException(DAMAGED, e);
        }
        entry = 0;
    }

    private static ByteBuffer littleEndian(byte[] plain) {
        return ByteBuffer.wrap(plain).order(ByteOrder.LITTLE_ENDIAN);
    }

    private void verifyChecksum(PageHeader header, int start) {
        int size = header.getCompressed_page_size();
        check(size > 0 && size <= end - start, DAMAGED);
        CRC32 crc = new CRC32();
        crc.update(file, start, size);
        check((int) crc.getValue() == header.getCrc(), "page fails its checksum");
    }

    /** The checksum does not cover the header, so no size in it is believed unchecked. */
    private void verifySizes(PageHeader header) {
        int size = header.getCompressed_page_size();
        check(header.isSetData_page_header_v2(), DAMAGED);
        DataPageHeaderV2 page = header.getData_page_header_v2();
        int repetitionBytes = page.getRepetition_levels_byte_length();
        int definitionBytes = page.getDefinition_levels_byte_length();
        check(repetitionBytes >= 0 && definitionBytes >= 0 && (long) repetitionBytes + definitionBytes < size, DAMAGED);
        check(page.getNum_values() > 0 && page.getNum_values() <= MAX_PAGE_ENTRIES, DAMAGED);
        check(page.getNum_nulls() >= 0 && page.getNum_nulls() <= page.getNum_values(), DAMAGED);
        check(page.getEncoding() == Encoding.PLAIN || !dictionary.isEmpty(), DAMAGED);
        check(leaf.isRepeated() || page.getNum_rows() == page.getNum_values(), DAMAGED);
    }

    private byte[] decompress(int start, int plainBytes) {
        check(plainBytes >= 0 && Zstd.getFrameContentSize(file, start, offset - start) == plainBytes, DAMAGED);
        byte[] plain = new byte[plainBytes];
        check(Zstd.decompressByteArray(plain, 0, plainBytes, file, start, offset - start) == plainBytes, DAMAGED);
        return plain;
    }
}
