package io.penstock.flinkcdc;

import io.penstock.model.codec.Binary;
import io.penstock.model.codec.Digest;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.filter.Filter;
import io.penstock.model.scope.Scope;
import io.penstock.model.stream.ElementCodec;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableSchema;
import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.jspecify.annotations.Nullable;

/** What the scope meant when it was copied, how often each table was truncated, and how far the source was watched. Any subtask can get the log after a restart, so each restores all. */
final class JudgeState {
    static final String START_OVER = "To start over, empty what the job has written, and run it without its state.";

    private final ListState<byte[]> stored;
    private final ListState<String> watchNotes;
    private final String definition;
    private final Map<Long, Integer> generations = new HashMap<>();

    JudgeState(OperatorStateStore store, Scope scope) throws Exception {
        // The name carries the format's version.
        this.stored = store.getUnionListState(
                new ListStateDescriptor<>("flink-cdc-judge-v1", BytePrimitiveArraySerializer.INSTANCE));
        this.watchNotes =
                store.getUnionListState(new ListStateDescriptor<>("flink-cdc-watch-v1", StringSerializer.INSTANCE));
        this.definition = Digest.hex(
                scope.tables().stream().map(JudgeState::definitionOf).sorted().toList());
        for (byte[] bytes : stored.get()) {
            DataInput in = new DataInputStream(new ByteArrayInputStream(bytes));
            if (!Binary.readText(in).equals(definition)) {
                throw new PenstockException(
                        ErrorCode.PIPELINE_CHANGED,
                        "Cannot resume %s: its tables, filters or columns differ from when they were copied. Undo the edit; if a table has a new column, list the older ones. %s"
                                .formatted(scope.name(), START_OVER));
            }
            ElementCodec.readGenerations(in)
                    .forEach((table, generation) -> generations.merge(table, generation, Math::max));
        }
    }

    int generation(long table) {
        return generations.getOrDefault(table, 0);
    }

    int raiseGeneration(long table) {
        return generations.merge(table, 1, Integer::sum);
    }

    /** Returns the notes as they were restored, which are empty at a first start. */
    Optional<String> watchNotes() throws Exception {
        return StreamSupport.stream(watchNotes.get().spliterator(), false).findFirst();
    }

    /** The notes are null in a subtask that has no watch. */
    void store(@Nullable String notes) throws Exception {
        watchNotes.update(notes == null ? List.of() : List.of(notes));
        stored.update(List.of(Binary.toBytes(generations, (raised, out) -> {
            Binary.writeText(definition, out);
            ElementCodec.writeGenerations(raised, out);
        })));
    }

    /** A column that is neither delivered nor read by the filter may come and go. */
    private static String definitionOf(TablePlan table) {
        List<String> parts =
                new ArrayList<>(List.of(table.name().toString(), table.output().digest()));
        Filter filter = table.filter();
        if (filter != null) {
            parts.add(filter.sql());
            parts.add(new TableSchema(table.name(), table.source().columnsAt(filter.inputs()), List.of()).digest());
        }
        return Digest.hex(parts);
    }
}
