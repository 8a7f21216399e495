package io.penstock.sources;

import io.penstock.model.table.Row;
import io.penstock.model.table.ScopeDefinition;
import io.penstock.model.table.Scopes;
import io.penstock.model.table.TableShape;
import io.penstock.sources.engine.LogStart;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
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
     * @param generations by slot, for the tables that have been truncated or copied again
     * @param shapes by slot, as of the position; a table that has none is as it was copied
     * @param definitions by the scopes' keys, as text. A scope that has none is new to the log. Null from an earlier release
     */
    record Log(
            String lineage,
            LogStart start,
            @Nullable String horizon,
            Map<Long, Integer> generations,
            Map<Long, TableShape> shapes,
            @Nullable Map<String, String> definitions)
            implements Split {
        /** For the scopes' first position. */
        static Log of(String lineage, LogStart start, @Nullable String horizon, Scopes scopes) {
            return new Log(
                    lineage,
                    start,
                    horizon,
                    Map.of(),
                    scopes.shapes(),
                    IntStream.range(0, scopes.size())
                            .boxed()
                            .collect(Collectors.toMap(
                                    scopes::key,
                                    place -> ScopeDefinition.of(scopes.get(place))
                                            .text())));
        }

        Log withDefinitions(Map<String, String> others) {
            return new Log(lineage, start, horizon, generations, shapes, others);
        }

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
