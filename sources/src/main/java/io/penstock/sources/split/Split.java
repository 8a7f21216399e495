package io.penstock.sources.split;

import io.penstock.model.error.PenstockException;
import io.penstock.model.row.Row;
import io.penstock.sources.state.StoredLog;
import java.io.Serializable;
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

    /**
     * A chunk that is read from a file of a scope's backup.
     *
     * @param scope its {@link ScopeId#key}
     */
    record StoredChunk(long id, long table, String file, String scope) implements Rows {}

    /**
     * A chunk that has been emitted. It stays until the enumerator has heard that a checkpoint covers it.
     *
     * @param outdated null unless it could not be read, because DDL has changed its table
     */
    record EmittedChunk(long id, PenstockException.@Nullable Outdated outdated) implements Split, Serializable {
        @Override
        public String splitId() {
            return "chunk-" + id;
        }
    }

    /** The log. Only one reader has it, once the first copy is over. */
    record Log(StoredLog stored) implements Split {
        @Override
        public String splitId() {
            return "log";
        }
    }
}
