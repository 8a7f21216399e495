package io.penstock.functions.link;

import io.penstock.model.memory.HeapShare;
import java.io.Serializable;
import java.time.Duration;

/**
 * The sizes that bound the linker's work. A simulation makes them tiny.
 *
 * @param slice for how long it works before the log and the checkpoints have their turn
 * @param readRows the most that one query gives
 * @param readValues the most values, or keys, that one query asks for
 * @param wholeRelease the most rows that are held back so that readers see them all at once
 * @param pageKeys in one stored page of an index or a queue
 * @param rowsPerSecond the most that a first copy or a large entry reads; zero for no limit
 */
public record Limits(
        Duration slice,
        int readRows,
        int readValues,
        int wholeRelease,
        int pageKeys,
        long cacheBytes,
        long rowsPerSecond)
        implements Serializable {
    private static final int READ_ROWS = 20_000;

    /** Under a limit, a query gives a quarter of a second's rows. */
    public static Limits of(long rowsPerSecond) {
        int readRows = rowsPerSecond == 0 ? READ_ROWS : (int) Math.min(READ_ROWS, Math.max(100, rowsPerSecond / 4));
        return new Limits(Duration.ofMillis(100), readRows, 2000, 200_000, 128, HeapShare.LINKS.bytes(), rowsPerSecond);
    }
}
