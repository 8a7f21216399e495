package io.penstock.sinks.mysql.write;

import io.penstock.dialects.mysql.MysqlType;
import io.penstock.dialects.mysql.MysqlType.Family;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/**
 * Makes room for a table's fullest row. The server limits the sum of its columns' lengths, and refuses such a table. InnoDB limits
 * what it keeps in a page, but refuses only such a row. It can move a value out of the page if the column is over 255 bytes long.
 *
 * @param maxBytes of one value
 */
record RowRoom(long pageBytes, ToLongFunction<MysqlType> maxBytes) {
    // The server allows 65,535, of which the columns of other types need some.
    private static final int MAX_VARCHAR_BYTES = 56_000;
    private static final int MAX_HALF_PAGE_BYTES = 16_384;
    // This is room for the page's header and the row's, and the flags of its NULLs.
    private static final int OVERHEAD_BYTES = 200;
    private static final int MAX_UNMOVABLE_BYTES = 255;
    // A shorter value stays in the page, and a longer one leaves a shorter pointer there.
    private static final int KEPT_BYTES = 40;
    private static final String MOVABLE = "varchar(64)";

    /**
     * Returns the types that some columns must have instead, by their places. The last columns give way first.
     *
     * @param changeable for those that are the {@code varchar} of UTF-8 which Penstock gives another engine's text
     */
    Map<Integer, String> changes(List<MysqlType> columns, Set<Integer> key, IntPredicate changeable) {
        List<MysqlType> types = new ArrayList<>(columns);
        Map<Integer, String> changes = new TreeMap<>();
        List<Integer> candidates = IntStream.iterate(types.size() - 1, place -> place >= 0, place -> place - 1)
                .filter(place -> !key.contains(place))
                .filter(changeable)
                .boxed()
                .toList();
        long excess = IntStream.range(0, types.size())
                        .mapToLong(place -> inPage(types.get(place), key.contains(place)))
                        .sum()
                - (Math.min(pageBytes / 2, MAX_HALF_PAGE_BYTES) - OVERHEAD_BYTES);
        for (int place : candidates) {
            MysqlType movable = MysqlType.parse(MOVABLE, types.get(place).collation());
            long saved = inPage(types.get(place), false) - inPage(movable, false);
            if (excess > 0 && saved > 0) {
                excess -= saved;
                types.set(place, movable);
                changes.put(place, MOVABLE);
            }
        }
        excess = types.stream()
                        .filter(type -> type.name().equals("varchar"))
                        .mapToLong(maxBytes)
                        .sum()
                - MAX_VARCHAR_BYTES;
        for (int place : candidates) {
            if (excess > 0 && maxBytes.applyAsLong(types.get(place)) > MAX_UNMOVABLE_BYTES) {
                excess -= maxBytes.applyAsLong(types.get(place));
                changes.put(place, "longtext");
            }
        }
        return changes;
    }

    /** Counts a value's bytes in the page, with the byte or two that say how long it is. */
    private long inPage(MysqlType type, boolean isKey) {
        long bytes = maxBytes.applyAsLong(type);
        if (type.family() == Family.GEOMETRY || (!isKey && (bytes > MAX_UNMOVABLE_BYTES || type.blobBytes() > 0))) {
            return KEPT_BYTES + 1;
        }
        return bytes + 2;
    }
}
