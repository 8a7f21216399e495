package io.penstock.backup.parquet;

import static io.penstock.backup.parquet.Fixtures.ABSENT;
import static io.penstock.backup.parquet.Fixtures.BIGINT;
import static io.penstock.backup.parquet.Fixtures.TEXT;
import static io.penstock.backup.parquet.Fixtures.all;
import static io.penstock.backup.parquet.Fixtures.changesFile;
import static io.penstock.backup.parquet.Fixtures.column;
import static io.penstock.backup.parquet.Fixtures.commitsFile;
import static io.penstock.backup.parquet.Fixtures.decimal;
import static io.penstock.backup.parquet.Fixtures.names;
import static io.penstock.backup.parquet.Fixtures.row;
import static io.penstock.backup.parquet.Fixtures.rowsFile;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.model.row.Row;
import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.PortableType.Family;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ParquetFileTest {
    private static final List<Column> ORDERS =
            List.of(column("id", BIGINT), column("total", decimal(12, 2)), column("note", TEXT));

    @ParameterizedTest
    @MethodSource("io.penstock.backup.parquet.EdgeValues#all")
    void edgeValuesComeBackByteForByte(EdgeValues values) {
        List<Row> rows = all(ParquetFile.open(values.file()).readRows(List.of("v")));

        assertThat(rows).extracting(row -> row.text(0)).isEqualTo(values.cells());
    }

    @Test
    void columnsAreChosenByName() {
        ParquetFile file = ParquetFile.open(rowsFile(ORDERS, List.of(row("x", "NaN", "a"), row("2", "1.00", null))));

        assertThat(file.columnNames()).containsExactly("id", "total", "note");
        assertThat(all(file.readRows(List.of("note", "added", "total", "total"))))
                .containsExactly(row("a", null, "NaN", "NaN"), row(null, null, "1.00", "1.00"));
        assertThat(all(file.readRows(List.of()))).containsExactly(row(), row());
    }

    @Test
    void aColumnThatTheFileLacksIsAbsentOnlyInDeletesAndTruncates() {
        byte[] file = changesFile(
                ORDERS,
                List.of(
                        new StoredChange(1, 1, Operation.UPDATE, row("1", null, ABSENT)),
                        new StoredChange(2, 1, Operation.DELETE, row("1", null, ABSENT)),
                        new StoredChange(3, 2, Operation.TRUNCATE, row())));

        assertThat(all(ParquetFile.open(file).readChanges(List.of("added", "note", "total"))))
                .containsExactly(
                        new StoredChange(1, 1, Operation.UPDATE, row(null, ABSENT, null)),
                        new StoredChange(2, 1, Operation.DELETE, row(ABSENT, ABSENT, null)),
                        new StoredChange(3, 2, Operation.TRUNCATE, row(ABSENT, ABSENT, ABSENT)));
    }

    @Test
    void anyNameCanBeAColumns() {
        List<Column> columns = Stream.of("_penstock_text", "_Penstock_absent", "a", "A", "a.b", "x, \"y\": 🌊")
                .map(name -> column(name, BIGINT))
                .toList();
        List<StoredChange> changes =
                List.of(new StoredChange(1, 1, Operation.UPDATE, row("x", ABSENT, "1", "y", ABSENT, "z")));
        ParquetFile file = ParquetFile.open(changesFile(columns, changes));

        assertThat(file.columnNames()).isEqualTo(names(columns));
        assertThat(all(file.readChanges(names(columns)))).isEqualTo(changes);
    }

    @Test
    void commitsComeBack() {
        Random random = new Random(1);
        List<StoredCommit> commits = IntStream.rangeClosed(1, 20_000)
                .mapToObj(number -> new StoredCommit(
                        number,
                        "é/" + number,
                        random.nextLong(),
                        random.nextInt(9),
                        random.nextLong(),
                        random.nextBoolean(),
                        random.nextBoolean()))
                .toList();

        assertThat(all(ParquetFile.open(commitsFile(commits)).readCommits())).isEqualTo(commits);
    }

    @Test
    void aFileOfNoRowsKeepsItsColumnsAndLabels() {
        Map<String, String> labels = Map.of("table", "shop.🌊", "penstock.empty", "");
        ParquetFile file = ParquetFile.open(new ChangesWriter(ORDERS, labels).finish());

        assertThat(file.labels()).isEqualTo(labels);
        assertThat(file.rows()).isZero();
        assertThat(file.columnNames()).isEqualTo(names(ORDERS));
        assertThat(file.readChanges(names(ORDERS))).isExhausted();
    }

    @Test
    void valuesLargerThanAPageComeBack() {
        byte[] noise = new byte[1 << 20];
        new Random(1).nextBytes(noise);
        List<Column> columns = List.of(column("text", TEXT), column("bytes", PortableType.of(Family.BYTES)));
        Row large =
                new Row(new byte[][] {noise, Row.cellOf("\\x" + HexFormat.of().formatHex(noise))});
        List<Row> rows = List.of(row("a", "\\x01"), large, large, row("b", null));

        assertThat(all(ParquetFile.open(rowsFile(columns, rows)).readRows(names(columns))))
                .isEqualTo(rows);
    }

    @Test
    void bufferedBytesStartSmallAndFollowTheFile() {
        RowsWriter writer = new RowsWriter(ORDERS, Map.of());
        assertThat(writer.bufferedBytes()).isLessThan(4096);

        Random random = new Random(1);
        for (int count = 0; count < 100_000; count++) {
            writer.add(row(Long.toString(random.nextLong()), null, Long.toHexString(random.nextLong())));
        }
        long buffered = writer.bufferedBytes();
        long size = writer.finish().length;

        assertThat(writer.rows()).isEqualTo(100_000);
        assertThat(buffered).isBetween(size, size + 500_000);
    }

    @Test
    void aRefusedRowLeavesNothingBehind() {
        RowsWriter writer = new RowsWriter(ORDERS, Map.of());

        assertThatThrownBy(() -> writer.add(row("1", ABSENT, "a"))).hasMessageContaining("partial row");
        assertThatThrownBy(() -> writer.add(row("1", "2.00"))).hasMessage("Cannot write 2 cells to 3 columns");
        writer.add(row("3", null, "c"));

        assertThat(all(ParquetFile.open(writer.finish()).readRows(names(ORDERS))))
                .containsExactly(row("3", null, "c"));
    }

    @Test
    void aLabelCannotReplaceTheFormatsOwn() {
        assertThatThrownBy(() -> new CommitsWriter(Map.of("penstock.parquet.version", "2")))
                .hasMessageContaining("reserved label");
    }
}
