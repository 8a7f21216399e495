package io.penstock.model.memory;

/**
 * The one budget from which every buffer and cache takes its bound. Each has so many parts of 512, which in a heap of 512 MB are
 * megabytes. A smaller heap makes all of them smaller. A larger one gives more only to keys and rows, since larger batches are no quicker.
 */
public enum HeapShare {
    /** One batch of the log or one chunk, of which a few can wait at a time. */
    BATCH(16),
    /** Changes or rows that wait for their verdicts, or a part of a chunk. */
    STEP(4),
    /** The log's messages that another reader could be given again. */
    REWIND(8),
    /** Changes that wait for read-backs, or the answer to one query. */
    READ_BACK(8),
    /** What waits for its turn or its scope's worker, and what a checkpoint keeps of that. */
    WAITING(32),
    /** One transaction of a target. Another is gathered while it is written. */
    TARGET_BATCH(32),
    /** The first copy's rows, for all scopes and subtasks. */
    COPY_SINKS(48),
    BACKUP_FILES(16),
    /** Rows that are paired with others by key. */
    COMPARISON(32),
    /** The changes that a compaction or a restore holds by key. */
    FOLD(96),
    VERDICTS(16),
    KEY_PAGES(32, 4),
    LINKS(32),
    /** One row, which a stream of such rows holds up to ten times over. */
    ROW(32, 16);

    private static final int PARTS = 512;
    private static final long USUAL_HEAP_BYTES = 512L << 20;

    private final long bytes;
    private final long mostBytes;

    HeapShare(int parts) {
        this(parts, 1);
    }

    /** @param growth up to how many times the usual heap it grows with the heap */
    HeapShare(int parts, int growth) {
        this.mostBytes = growth * USUAL_HEAP_BYTES / PARTS * parts;
        this.bytes = Math.min(Runtime.getRuntime().maxMemory() / PARTS * parts, mostBytes);
    }

    /** Returns the share in the largest heap. */
    public long mostBytes() {
        return mostBytes;
    }

    public long bytes() {
        return bytes;
    }
}
