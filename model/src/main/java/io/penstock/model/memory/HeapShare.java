package io.penstock.model.memory;

/**
 * The one budget from which every buffer and cache takes its bound. Each has so many parts of 512, which in a heap of 512 MB are
 * megabytes. A smaller heap makes all of them smaller. A larger one gives more only to caches and rows, since larger batches are no quicker.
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
    VERDICTS(16, true),
    KEY_PAGES(32, true),
    LINKS(32, true),
    /** One row, which a stream of such rows holds up to ten times over. */
    ROW(32, true);

    private static final int PARTS = 512;
    private static final long USUAL_HEAP_BYTES = 512L << 20;
    /** A row must fit in an array twice, and no cache is worth more. */
    private static final long MAX_BYTES = 512L << 20;

    private final long bytes;

    HeapShare(int parts) {
        this(parts, false);
    }

    HeapShare(int parts, boolean grows) {
        long heap = Runtime.getRuntime().maxMemory();
        this.bytes = Math.min((grows ? heap : Math.min(heap, USUAL_HEAP_BYTES)) / PARTS * parts, MAX_BYTES);
    }

    public long bytes() {
        return bytes;
    }
}
