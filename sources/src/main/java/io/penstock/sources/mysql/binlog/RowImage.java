package io.penstock.sources.mysql.binlog;

import io.penstock.sources.mysql.binlog.value.Bytes;
import io.penstock.sources.mysql.binlog.value.ColumnFormat;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** Where the values of one row lie in its event. It is filled anew for each row. */
public final class RowImage {
    private static final int NULL = -1;
    private static final int ABSENT = -2;
    private static final int LEFT_OUT = -3;

    private final ColumnFormat[] fields;
    private final int[] starts;
    private final int[] lengths;
    private final boolean[] diffs;
    private byte[] array = new byte[0];

    RowImage(List<ColumnFormat> fields) {
        this.fields = fields.toArray(ColumnFormat[]::new);
        this.starts = new int[this.fields.length];
        this.lengths = new int[this.fields.length];
        this.diffs = new boolean[this.fields.length];
    }

    public boolean isAbsent(int place) {
        return starts[place] == ABSENT;
    }

    public boolean isNull(int place) {
        return starts[place] == NULL;
    }

    /** Returns whether the value was too large to take in, or is a list of edits to a JSON document, and not the document. */
    public boolean isUntold(int place) {
        return starts[place] == LEFT_OUT || diffs[place];
    }

    public Bytes value(int place) {
        return new Bytes(array, starts[place], starts[place] + lengths[place]);
    }

    /** Returns false also if either image lacks the column. */
    public boolean hasSameValue(RowImage other, int place) {
        if (starts[place] < 0 || other.starts[place] < 0) {
            return isNull(place) && other.isNull(place);
        }
        return Arrays.equals(
                array,
                starts[place],
                starts[place] + lengths[place],
                other.array,
                other.starts[place],
                other.starts[place] + other.lengths[place]);
    }

    /** The bitmap has a bit for each JSON column of the table, whether or not the image has that column. */
    void readDiffMarks(Bytes rows) {
        boolean any = (rows.packed() & 1) != 0;
        int bitmap = rows.skipBitmap(any ? jsonColumnsOf(List.of(fields)) : 0);
        int index = 0;
        for (int place = 0; place < fields.length; place++) {
            diffs[place] = any && fields[place].type() == ColumnFormat.Type.JSON && rows.bit(bitmap, index++);
        }
    }

    static int jsonColumnsOf(List<ColumnFormat> fields) {
        return (int) fields.stream()
                .filter(field -> field.type() == ColumnFormat.Type.JSON)
                .count();
    }

    /** The bitmap of NULLs counts only the columns that are present. */
    void read(Bytes rows, BitSet present) {
        array = rows.array();
        int nulls = rows.skipBitmap(present.cardinality());
        int index = 0;
        for (int place = 0; place < fields.length; place++) {
            if (!present.get(place)) {
                starts[place] = ABSENT;
            } else if (rows.bit(nulls, index++)) {
                starts[place] = NULL;
            } else {
                lengths[place] = fields[place].readLength(rows);
                starts[place] = lengths[place] == OversizedRows.LEFT_OUT ? LEFT_OUT : rows.skip(lengths[place]);
            }
        }
    }
}
