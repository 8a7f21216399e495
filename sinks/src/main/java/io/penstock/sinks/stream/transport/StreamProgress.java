package io.penstock.sinks.stream.transport;

import io.penstock.model.position.Phase;
import io.penstock.sinks.engine.Progress;
import java.time.Instant;

/**
 * How far a stream is. It is stored as JSON with each commit.
 *
 * @param pipeline the scope's stored name
 * @param position empty until the log has begun, as is the horizon
 * @param sourceMillis by the source's clock, when the stream was last known to be current; zero if it never was
 * @param writtenMillis by the writer's clock
 */
public record StreamProgress(
        int format,
        String pipeline,
        String lineage,
        long epoch,
        String phase,
        String position,
        String horizon,
        long sourceMillis,
        long writtenMillis,
        Counts counts,
        Commit commit,
        Releases releases) {
    public static final int FORMAT = 1;

    /** The counts of rows since the first start. */
    public record Counts(long copied, long movedIn, long movedOut, long updated) {}

    /**
     * The last commit that a log's writer has made.
     *
     * @param stream random, and the same for as long as the numbers go on
     * @param number rises by one
     * @param transactions how many source transactions have had events
     */
    public record Commit(String stream, long number, long place, long transactions) {}

    /**
     * The linker's releases.
     *
     * @param last the number of the newest, or zero
     * @param place the events of every release whose number is higher than {@code before} come after it
     */
    public record Releases(long last, long before, long place) {}

    /** Returns the progress that a claim stores. */
    public static StreamProgress blank(String pipeline, String lineage, Commit commit) {
        return new StreamProgress(
                FORMAT,
                pipeline,
                lineage,
                0,
                Phase.COPYING.label(),
                "",
                "",
                0,
                0,
                new Counts(0, 0, 0, 0),
                commit,
                new Releases(0, 0, commit.place()));
    }

    /** The stream is not live until the new owner says so, since that may have tables to copy. */
    public StreamProgress ownedBy(String newLineage, long newEpoch) {
        String now = phase.equals(Phase.LIVE.label()) ? Phase.CATCHING_UP.label() : phase;
        return new StreamProgress(
                FORMAT,
                pipeline,
                newLineage,
                newEpoch,
                now,
                position,
                horizon,
                sourceMillis,
                writtenMillis,
                counts,
                commit,
                releases);
    }

    /** Returns the progress as a database's progress row would have it. */
    public Progress with(String definition) {
        return new Progress(
                lineage,
                definition,
                epoch,
                Phase.ofLabel(phase),
                position.isEmpty() ? null : position,
                horizon.isEmpty() ? null : horizon,
                sourceMillis == 0 ? null : Instant.ofEpochMilli(sourceMillis),
                counts.copied(),
                counts.movedIn(),
                counts.movedOut(),
                counts.updated());
    }
}
