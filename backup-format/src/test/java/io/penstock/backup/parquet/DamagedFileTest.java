package io.penstock.backup.parquet;

import static io.penstock.backup.parquet.Fixtures.ABSENT;
import static io.penstock.backup.parquet.Fixtures.BIGINT;
import static io.penstock.backup.parquet.Fixtures.TEXT;
import static io.penstock.backup.parquet.Fixtures.all;
import static io.penstock.backup.parquet.Fixtures.changesFile;
import static io.penstock.backup.parquet.Fixtures.column;
import static io.penstock.backup.parquet.Fixtures.names;
import static io.penstock.backup.parquet.Fixtures.row;
import static io.penstock.backup.parquet.Fixtures.rowsFile;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.backup.parquet.layout.Footer;
import io.penstock.backup.parquet.page.UnreadableFileException;
import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.PortableType.Family;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class DamagedFileTest {
    private static final List<Column> COLUMNS =
            List.of(column("id", BIGINT), column("paid", PortableType.of(Family.BOOLEAN)), column("note", TEXT));
    private static final List<StoredChange> CHANGES = List.of(
            new StoredChange(1, 1, Operation.INSERT, row("1", "maybe", "secret")),
            new StoredChange(2, 1, Operation.UPDATE, row("1", "t", ABSENT)),
            new StoredChange(3, 2, Operation.DELETE, row("1", ABSENT, ABSENT)));
    private static final byte[] FILE = changesFile(COLUMNS, CHANGES);

    @Test
    void everyCutIsRefused() {
        for (int length = 0; length < FILE.length; length++) {
            assertRefused(Arrays.copyOf(FILE, length), length < 4 ? "not a parquet file" : "cut short");
        }
    }

    @Test
    void aChangedByteIsRefusedOrChangesNoRow() {
        Random random = new Random(1);
        int refusals = 0;
        for (int at = 0; at < FILE.length; at++) {
            for (int flipped : new int[] {1, 2, 0x80, 1 + random.nextInt(255)}) {
                byte[] damaged = FILE.clone();
                damaged[at] ^= (byte) flipped;
                try {
                    assertThat(read(damaged)).as("byte %d ^ %d", at, flipped).isEqualTo(CHANGES);
                } catch (UnreadableFileException e) {
                    assertThat(e.getMessage()).matches("[a-z' ,]+").doesNotContain("secret");
                    refusals++;
                }
            }
        }
        assertThat(refusals).isGreaterThan(3 * FILE.length);
    }

    @Test
    void aFooterOfGarbageIsRefused() {
        Random random = new Random(1);
        for (int count = 0; count < 500; count++) {
            byte[] footer = new byte[1 + random.nextInt(200)];
            random.nextBytes(footer);
            assertRefused(withFooter(footer), "damaged footer");
        }
    }

    @Test
    void aFooterThatClaimsAHugeListOrEndlessNestingIsRefused() {
        byte[] nesting = new byte[200_000];
        Arrays.fill(nesting, (byte) 0xfc);

        assertRefused(withFooter(HexFormat.of().parseHex("150429fcffffffff07")), "damaged footer");
        assertRefused(withFooter(nesting), "damaged footer");
    }

    @Test
    void anotherVersionIsRefused() {
        assertRefused(replaced("parquet.version\030\0012", "parquet.version\030\0013"), "unknown format version");
    }

    @Test
    void someoneElsesParquetFileIsRefused() {
        assertRefused(replaced("penstock.", "millrace."), "not a backup's file");
    }

    @Test
    void anotherKindIsRefused() {
        assertRefused(rowsFile(COLUMNS, List.of()), "holds rows, not changes");
        assertThatThrownBy(() -> ParquetFile.open(FILE).readRows(List.of())).hasMessage("holds changes, not rows");
        assertThatThrownBy(() -> ParquetFile.open(FILE).readCommits()).hasMessage("holds changes, not commits");
    }

    @Test
    void aColumnThatIsNotAskedForIsNotDecoded() {
        byte[] damaged = replaced("secret", "sacred");

        assertRefused(damaged, "page fails its checksum");
        assertThat(all(ParquetFile.open(damaged).readChanges(List.of("id"))))
                .extracting(StoredChange::row)
                .containsExactly(row("1"), row("1"), row("1"));
    }

    private static List<StoredChange> read(byte[] bytes) {
        return all(ParquetFile.open(bytes).readChanges(names(COLUMNS)));
    }

    private static void assertRefused(byte[] bytes, String reason) {
        assertThatThrownBy(() -> read(bytes))
                .isInstanceOf(UnreadableFileException.class)
                .hasMessage(reason);
    }

    private static byte[] replaced(String text, String replacement) {
        return new String(FILE, ISO_8859_1).replace(text, replacement).getBytes(ISO_8859_1);
    }

    private static byte[] withFooter(byte[] footer) {
        return ByteBuffer.allocate(footer.length + 12)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(Footer.MAGIC)
                .put(footer)
                .putInt(footer.length)
                .putInt(Footer.MAGIC)
                .array();
    }
}
