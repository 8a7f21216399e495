package io.penstock.model.row;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class LineTest {
    private static final byte[] AWKWARD = {
        '\\', '\t', '\n', '\r', '\b', 11, 12, 14, 0, 'N', '.', '[', ']', (byte) 0xDC, (byte) 0x89
    };

    @Test
    void aPackedRowHasTheSameCells() {
        Random random = new Random(1);
        for (int done = 0; done < 20_000; done++) {
            byte[][] cells = new byte[2 + random.nextInt(4)][];
            Arrays.setAll(cells, place -> random.nextInt(6) == 0 ? Row.NULL : cell(random));
            Row row = new Row(cells);
            int[] places = random.ints(random.nextInt(4), 0, cells.length).toArray();

            Row packed = row.packed();
            assertThat(packed.select(places)).isEqualTo(row.select(places));
            assertThat(packed.line()).isNotNull().doesNotContain((byte) '\r');
            assertThat(packed).isEqualTo(row);
        }
    }

    @Test
    void aPartialRowKeepsItsAbsentCells() {
        assertThat(new Row(new byte[][] {Row.cellOf("1"), Row.ABSENT}).packed().isAbsent(1))
                .isTrue();
    }

    private static byte[] cell(Random random) {
        byte[] cell = new byte[random.nextInt(1 << random.nextInt(6))];
        for (int at = 0; at < cell.length; at++) {
            cell[at] = random.nextInt(8) < 8 - 16 / (cell.length + 1) - 1
                    ? (byte) 'a'
                    : AWKWARD[random.nextInt(AWKWARD.length)];
        }
        return cell;
    }
}
