package io.penstock.sources;

import io.penstock.model.table.Row;
import io.penstock.model.table.TableShape;
import io.penstock.sources.engine.LogStart;
import java.util.Map;
import org.apache.flink.api.connector.source.SourceSplit;
import org.jspecify.annotations.Nullable;

/** A reader's work, as checkpoints hold it. */
public sealed interface Split extends SourceSplit {
    /** A part of the copy. */
    sealed interface Rows extends Split {
        long id();

        long table();

        @Override
        default String splitId() {
            return "chunk-" + id();
        }
    }

    /** The keys above {@code after} and up to {@code upTo}; null is the table's end. */
    record Chunk(
            long id,
            long table,
            @Nullable Row after,
            @Nullable Row upTo) implements Rows {}

    /** A chunk that is read from a file of the backup. */
    record StoredChunk(long id, long table, String file) implements Rows {}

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
     * @param shapes by table, as of the position; a table that has none is as it was copied
     */
    record Log(
            String lineage,
            LogStart start,
            @Nullable String horizon,
            Map<Long, Integer> generations,
            Map<Long, TableShape> shapes)
            implements Split {
        public Log {
            generations = Map.copyOf(generations);
            shapes = Map.copyOf(shapes);
        }

        @Override
        public String splitId() {
            return "log";
        }
    }
}
