package io.penstock.model.feedback;

import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.TablePlan;
import java.util.Arrays;
import java.util.Base64;
import java.util.BitSet;
import java.util.UUID;

/**
 * The keys whose rows `verify --repair` may have written behind the job's back. It is a set of hashes, so it is bounded, and
 * covers some other keys too. The hash and the text are stored, and must never change.
 */
public final class RepairMarks {
    private static final int BITS = 20;

    private final BitSet buckets;

    /** The marks as they are now, for a job. */
    public interface Watch extends AutoCloseable {
        Watch NONE = new Watch() {
            @Override
            public boolean covers(TablePlan table, RowKey key) {
                return false;
            }

            @Override
            public boolean coversAny() {
                return false;
            }
        };

        boolean covers(TablePlan table, RowKey key);

        boolean coversAny();

        /** Has the watch read the marks again soon. Any thread may call it, and it never blocks. */
        default void refresh() {}

        @Override
        default void close() {}
    }

    private RepairMarks(BitSet buckets) {
        this.buckets = buckets;
    }

    /** Empty text has no marks. */
    public static RepairMarks parse(String text) {
        return new RepairMarks(BitSet.valueOf(Base64.getDecoder().decode(text)));
    }

    public String text() {
        return Base64.getEncoder().encodeToString(buckets.toByteArray());
    }

    public boolean isEmpty() {
        return buckets.isEmpty();
    }

    public void add(TablePlan table, RowKey key) {
        buckets.set(bucketOf(table, key));
    }

    public boolean covers(TablePlan table, RowKey key) {
        return buckets.get(bucketOf(table, key));
    }

    private static int bucketOf(TablePlan table, RowKey key) {
        Row values = key.values();
        long hash = table.id();
        for (int index = 0; index < values.size(); index++) {
            if (hasOneSpelling(table.output()
                    .columns()
                    .get(table.output().key().get(index))
                    .portable())) {
                for (byte next : withoutLeadingZeros(values.cell(index))) {
                    hash = (hash ^ next) * 0x9E37_79B9_7F4A_7C15L;
                    hash ^= hash >>> Integer.SIZE;
                }
            }
        }
        return (int) (hash >>> (Long.SIZE - BITS));
    }

    /** The log and a query can spell values of the other types differently, so they are left out of the hash. */
    private static boolean hasOneSpelling(PortableType type) {
        return switch (type.family()) {
            case INTEGER, TEXT, BYTES, DATE, UUID -> true;
            case DECIMAL -> type.isBounded() && type.scale() == 0;
            default -> false;
        };
    }

    /** MySQL's year zero is printed with four zeros. */
    private static byte[] withoutLeadingZeros(byte[] cell) {
        int start = 0;
        while (start < cell.length && cell[start] == '0') {
            start++;
        }
        return Arrays.copyOfRange(cell, start, cell.length);
    }
}
