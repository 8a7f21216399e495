package io.penstock.backup.parquet;

import static io.penstock.backup.parquet.Fixtures.BIGINT;
import static io.penstock.backup.parquet.Fixtures.TEXT;
import static io.penstock.backup.parquet.Fixtures.changesFile;
import static io.penstock.backup.parquet.Fixtures.column;
import static io.penstock.backup.parquet.Fixtures.decimal;
import static io.penstock.backup.parquet.Fixtures.names;
import static io.penstock.backup.parquet.Fixtures.row;
import static io.penstock.backup.parquet.Fixtures.rowsFile;

import io.penstock.backup.parquet.codec.Digits;
import io.penstock.model.row.Row;
import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.PortableType.Family;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Prints the figures in docs/benchmark.md. Run by hand. */
public final class ParquetSpeed {
    private static final int ROWS = 500_000;
    private static final int ROUNDS = 8;
    private static final int HUGE_BYTES = 70 << 20;
    private static final List<Column> COLUMNS = List.of(
            column("id", BIGINT),
            column("quantity", PortableType.of(Family.INTEGER, 32)),
            column("region", TEXT),
            column("total", decimal(12, 2)),
            column("placed", PortableType.of(Family.TIMESTAMP, 6)),
            column("note", TEXT));

    private ParquetSpeed() {}

    public static void main(String[] arguments) {
        Random random = new Random(1);
        hugeValue(Family.TEXT, random);
        hugeValue(Family.BYTES, random);
        List<Row> rows =
                IntStream.range(0, ROWS).mapToObj(id -> order(id, random)).toList();
        List<StoredChange> changes = IntStream.range(0, ROWS)
                .mapToObj(id -> new StoredChange(id + 1, id / 10 + 1, Operation.UPDATE, rows.get(id)))
                .toList();
        byte[] rowsFile = rowsFile(COLUMNS, rows);
        byte[] changesFile = changesFile(COLUMNS, changes);
        System.out.printf("%d bytes a row, %d a change%n", rowsFile.length / ROWS, changesFile.length / ROWS);
        time("write rows", () -> rowsFile(COLUMNS, rows));
        time("read rows", () -> drain(ParquetFile.open(rowsFile).readRows(names(COLUMNS))));
        time("write changes", () -> changesFile(COLUMNS, changes));
        time("read changes", () -> drain(ParquetFile.open(changesFile).readChanges(names(COLUMNS))));
        time(
                "read changes, no columns",
                () -> drain(ParquetFile.open(changesFile).readChanges(List.of())));
    }

    private static void hugeValue(Family family, Random random) {
        byte[] cell = new byte[HUGE_BYTES];
        random.nextBytes(cell);
        if (family == Family.BYTES) {
            for (int at = 2; at < cell.length; at += 2) {
                Digits.putHex(cell[at], cell, at);
            }
            cell[0] = '\\';
            cell[1] = 'x';
        }
        Row row = new Row(new byte[][] {cell});
        byte[] file = rowsFile(List.of(column("v", PortableType.of(family))), List.of(row));
        boolean same = ParquetFile.open(file).readRows(List.of("v")).next().equals(row);
        System.out.printf("70 MB of %s: a file of %d MB, read back the same: %s%n", family, file.length >> 20, same);
    }

    private static Row order(int id, Random random) {
        StringBuilder note = new StringBuilder();
        random.ints(60, 'a', 'z' + 1).forEach(note::appendCodePoint);
        String placed = LocalDateTime.ofEpochSecond(1_750_000_000L + id, 0, ZoneOffset.UTC)
                .format(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
                .replace('T', ' ');
        return row(
                Integer.toString(1_000_000 + id),
                Integer.toString(random.nextInt(1000)),
                "region-" + random.nextInt(8),
                BigDecimal.valueOf(random.nextInt(10_000_000), 2).toPlainString(),
                placed + "." + (10_000 + random.nextInt(90_000)) + (1 + random.nextInt(9)),
                note.toString());
    }

    /** Keeps what it reads, so that the compiler cannot skip making it. */
    private static Object[] drain(Iterator<?> iterator) {
        Object[] recent = new Object[64];
        for (int count = 0; iterator.hasNext(); count++) {
            recent[count % recent.length] = iterator.next();
        }
        return recent;
    }

    private static void time(String name, Runnable work) {
        long[] nanos = new long[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            long start = System.nanoTime();
            work.run();
            nanos[round] = System.nanoTime() - start;
        }
        Arrays.sort(nanos);
        System.out.printf("%s: %.1f million a second%n", name, ROWS * 1e3 / nanos[ROUNDS / 2]);
    }
}
