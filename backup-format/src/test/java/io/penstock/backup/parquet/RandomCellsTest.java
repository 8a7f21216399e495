package io.penstock.backup.parquet;

import static io.penstock.backup.parquet.Fixtures.all;
import static io.penstock.backup.parquet.Fixtures.changesFile;
import static io.penstock.backup.parquet.Fixtures.column;
import static io.penstock.backup.parquet.Fixtures.decimal;
import static io.penstock.backup.parquet.Fixtures.names;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.backup.parquet.codec.CellCodec;
import io.penstock.backup.parquet.codec.CellCodecs;
import io.penstock.backup.parquet.page.PlainValues;
import io.penstock.model.row.Row;
import io.penstock.model.table.Column;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RandomCellsTest {
    private static final byte[] SYMBOLS = "0123456789-+.:eE xfF\\".getBytes(UTF_8);

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4})
    void mangledCellsOfEveryFamilyComeBack(long seed) {
        Random random = new Random(seed);
        List<EdgeValues> families = EdgeValues.all();
        List<Column> columns = IntStream.range(0, families.size())
                .mapToObj(place -> column("c" + place, families.get(place).type()))
                .toList();
        List<StoredChange> changes = new ArrayList<>();
        for (int ordinal = 1; ordinal <= 3000; ordinal++) {
            boolean partial = random.nextBoolean();
            byte[][] cells = families.stream()
                    .map(values -> partial && random.nextBoolean() ? Row.ABSENT : mangled(values, random))
                    .toArray(byte[][]::new);
            changes.add(new StoredChange(ordinal, ordinal / 3, Operation.values()[random.nextInt(4)], new Row(cells)));
        }
        ParquetFile file = ParquetFile.open(changesFile(columns, changes));
        int[] places = random.ints(5, 0, columns.size()).toArray();

        assertThat(all(file.readChanges(names(columns)))).isEqualTo(changes);
        assertThat(all(file.readChanges(
                        Arrays.stream(places).mapToObj(place -> "c" + place).toList())))
                .extracting(StoredChange::row)
                .isEqualTo(changes.stream()
                        .map(change -> change.row().select(places))
                        .toList());
    }

    @Test
    void decimalsOfEveryPrecisionAreStoredAsTheirUnscaledValue() {
        Random random = new Random(1);
        for (int count = 0; count < 20_000; count++) {
            int precision = 1 + random.nextInt(38);
            int scale = random.nextInt(precision + 1);
            BigInteger magnitude = new BigInteger(1 + random.nextInt(128), random).mod(BigInteger.TEN.pow(precision));
            BigInteger unscaled = random.nextBoolean() ? magnitude : magnitude.negate();
            String text = new BigDecimal(unscaled, scale).toPlainString();
            PlainValues out = new PlainValues();

            assertThat(CellCodecs.of(decimal(precision, scale)).write(Row.cellOf(text), out))
                    .as(text)
                    .isEqualTo(CellCodec.Fit.EXACT);
            byte[] bigEndian = new byte[out.size()];
            for (int index = 0; index < bigEndian.length; index++) {
                bigEndian[index] = out.array()[precision > 18 ? index : bigEndian.length - 1 - index];
            }
            assertThat(new BigInteger(bigEndian)).as(text).isEqualTo(unscaled);
        }
    }

    private static byte[] mangled(EdgeValues values, Random random) {
        byte[] cell =
                Row.cellOf(values.cells().get(random.nextInt(values.cells().size())));
        while (cell.length > 0 && random.nextBoolean()) {
            int at = random.nextInt(cell.length);
            switch (random.nextInt(8)) {
                case 0 -> cell = Arrays.copyOf(cell, at);
                case 1 -> cell[at] = (byte) random.nextInt(256);
                default -> cell[at] = SYMBOLS[random.nextInt(SYMBOLS.length)];
            }
        }
        return cell;
    }
}
