package io.penstock.sinks.destination;

import io.penstock.model.error.PenstockException;
import io.penstock.model.feedback.SinkProgress;
import io.penstock.model.time.WaitMeter;
import java.io.Serializable;
import java.util.Map;
import java.util.function.Consumer;

/**
 * A place that one scope's rows go to, such as a database or a backup. It stores its progress with its rows, and refuses a writer that has been fenced.
 * Skipping what it already has, the horizon, the check against the checkpoint, retries and backlogs are done for it.
 */
public interface Destination extends Serializable {
    /** Returns the name that tells this destination from the scope's others, in checkpoints too. */
    String kind();

    WaitMeter.Party party();

    /** Returns whether it must hear of every transaction. If not, a run of those without rows for its scope reaches it as one commit. */
    default boolean needsEveryTransaction() {
        return false;
    }

    /** Returns the names of the {@linkplain LogSink#gauges figures} that it publishes, each with its value for when there is none. */
    default Map<String, Long> gauges() {
        return Map.of();
    }

    /** Returns what claims the destination, fences it, and says how far it is. */
    SinkProgress progress();

    /** Returns the epoch of its newest writer, or zero if it has none. It shuts nobody out, and throws if the destination is away. */
    long epoch();

    /**
     * Opens a sink for the first copy, on any subtask. It connects only when it has rows.
     *
     * @param rowsSeen what {@link CopySink#checkpoint} last returned; a destination that counts fewer has lost some
     * @param notes reach the {@link LogSink} ahead of the next checkpoint. They must be given on the caller's thread
     */
    CopySink openCopy(SinkContext context, String lineage, long rowsSeen, Consumer<byte[]> notes);

    /**
     * Opens the sink for the log, in one subtask. It connects only when it is used.
     *
     * @param state what {@link LogSink#checkpoint} last returned; empty if there has been no such call
     */
    LogSink openLog(SinkContext context, byte[] state);

    /** Returns the refusal of a destination that is not as the checkpoint saw it. */
    PenstockException diverged(String evidence);
}
