package io.penstock.sources;

import io.penstock.model.table.Row;
import io.penstock.sources.engine.LogStart;
import java.util.Map;
import org.apache.flink.api.connector.source.SourceSplit;
import org.jspecify.annotations.Nullable;

/** A reader's work, as checkpoints hold it. */
public sealed interface Split extends SourceSplit {
    /** The keys above {@code after} and up to {@code upTo}; null is the table's end. */
    record Chunk(
            long id,
            long table,
            @Nullable Row after,
            @Nullable Row upTo) implements Split {
        @Override
        public String splitId() {
            return "chunk-" + id;
        }
    }

    /** A chunk that has been emitted. It stays until the enumerator has heard that a checkpoint covers it. */
    record EmittedChunk(long id) implements Split {
        @Override
        public String splitId() {
            return "chunk-" + id;
        }
    }

    /**
     * The log, from a position on.
     *
     * @param horizon the copy's; null until the log is first opened
     * @param generations by table, for those that have been truncated
     */
    record Log(String lineage, LogStart start, @Nullable String horizon, Map<Long, Integer> generations)
            implements Split {
        public Log {
            generations = Map.copyOf(generations);
        }

        @Override
        public String splitId() {
            return "log";
        }
    }
}
