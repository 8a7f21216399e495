package io.penstock.backup.parquet;

/**
 * One row of a commits file.
 *
 * @param number its place in the window, from one
 * @param position the source's, just after it
 * @param millis by the source's clock
 * @param changes how many rows of the window's changes files are its own
 * @param logEvents the source transaction's, in the log's own unit
 * @param live whether the rows then equal the source's, which makes it a restore point
 * @param readBack whether some of its rows were read back from the source
 */
public record StoredCommit(
        long number, String position, long millis, long changes, long logEvents, boolean live, boolean readBack) {
    public StoredCommit notLive() {
        return new StoredCommit(number, position, millis, changes, logEvents, false, readBack);
    }
}
