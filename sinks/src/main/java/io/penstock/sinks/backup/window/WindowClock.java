package io.penstock.sinks.backup.window;

/** The times of the open window: the source's, and its age by this machine's clock. */
final class WindowClock {
    private long lastCommitMillis;
    private long currentAsOfMillis;
    private volatile long firstAdvanceMillis;

    WindowClock(Draft draft) {
        this.lastCommitMillis = draft.manifest().times().lastCommit();
        this.currentAsOfMillis = draft.manifest().times().currentAsOf();
        this.firstAdvanceMillis = draft.firstAdvanceMillis();
    }

    /** Times never run backwards, so that those up to any moment are a prefix of the chain. */
    void noteCommit(long millis) {
        lastCommitMillis = Math.max(lastCommitMillis, millis);
        noteAdvance();
    }

    void noteCurrentAsOf(long millis) {
        currentAsOfMillis = Math.max(currentAsOfMillis, millis);
    }

    /** The window holds something from now on. */
    void noteAdvance() {
        if (firstAdvanceMillis == 0) {
            firstAdvanceMillis = System.currentTimeMillis();
        }
    }

    void notePublished() {
        firstAdvanceMillis = 0;
    }

    boolean hasAdvanced() {
        return firstAdvanceMillis != 0;
    }

    long firstAdvanceMillis() {
        return firstAdvanceMillis;
    }

    /** Any thread may call this. */
    long openMillis() {
        long since = firstAdvanceMillis;
        return since == 0 ? 0 : System.currentTimeMillis() - since;
    }

    /** Returns zero until the log has told a time. */
    long lastCommitMillis() {
        return lastCommitMillis;
    }

    /** Returns the time for a commit. A copy of a quiet source can end before the log has told any time. */
    long knownMillis() {
        if (lastCommitMillis == 0) {
            lastCommitMillis = currentAsOfMillis != 0 ? currentAsOfMillis : System.currentTimeMillis();
        }
        return lastCommitMillis;
    }

    long currentAsOfMillis() {
        return currentAsOfMillis;
    }
}
