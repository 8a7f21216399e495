package io.penstock.sources;

import io.penstock.model.Binary;
import io.penstock.model.table.Row;
import io.penstock.model.table.Scope;
import io.penstock.model.table.ScopeDefinition;
import io.penstock.model.table.Scopes;
import io.penstock.model.table.TablePlan;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.jspecify.annotations.Nullable;

/**
 * The enumerator's checkpoint.
 *
 * @param definition the scope's, as text
 * @param begun whether the log's start has been noted
 * @param tablesLeft those not yet cut into chunks to their end
 * @param cursor where the first of them has been cut to
 * @param unassigned chunks, and the log until its turn comes
 * @param uncovered the chunks that no completed checkpoint is known to cover
 */
public record CopyState(
        String lineage,
        String definition,
        boolean begun,
        List<Long> tablesLeft,
        @Nullable Row cursor,
        long nextChunkId,
        List<Split> unassigned,
        List<Long> uncovered) {

    public static CopyState read(int version, byte[] bytes) throws IOException {
        return new Serializer().deserialize(version, bytes);
    }

    static CopyState initial(String lineage, Scope scope) {
        List<Long> tables = scope.tables().stream().map(TablePlan::id).toList();
        return new CopyState(lineage, ScopeDefinition.of(scope).text(), false, tables, null, 0, List.of(), List.of());
    }

    /** Nothing is left to cut: the seed's files are the chunks. */
    static CopyState seeded(String lineage, Scope scope, Seed seed) {
        List<Split> splits = new ArrayList<>();
        seed.files().forEach(file -> splits.add(new Split.StoredChunk(splits.size(), file.table(), file.entry())));
        List<Long> uncovered = LongStream.range(0, splits.size()).boxed().toList();
        splits.add(Split.Log.of(lineage, seed.start(), seed.horizon(), Scopes.of(scope)));
        return new CopyState(
                lineage, ScopeDefinition.of(scope).text(), true, List.of(), null, uncovered.size(), splits, uncovered);
    }

    static final class Serializer implements SimpleVersionedSerializer<CopyState> {
        /** It covers the splits inside too. */
        private static final int VERSION = SplitSerializer.VERSION;

        @Override
        public int getVersion() {
            return VERSION;
        }

        @Override
        public byte[] serialize(CopyState copy) throws IOException {
            return Binary.toBytes(copy, (state, out) -> {
                Binary.writeText(state.lineage(), out);
                Binary.writeText(state.definition(), out);
                out.writeBoolean(state.begun());
                Binary.writeList(state.tablesLeft(), Binary::writeVarLong, out);
                Binary.writeOptional(state.cursor(), Row::write, out);
                out.writeLong(state.nextChunkId());
                Binary.writeList(state.unassigned(), SplitSerializer::write, out);
                Binary.writeList(state.uncovered(), Binary::writeVarLong, out);
            });
        }

        @Override
        public CopyState deserialize(int version, byte[] bytes) throws IOException {
            if (version < 1 || version > VERSION) {
                throw Failures.unknownVersion("the copy's state", version);
            }
            return Binary.fromBytes(
                    bytes,
                    in -> new CopyState(
                            Binary.readText(in),
                            Binary.readText(in),
                            in.readBoolean(),
                            Binary.readList(Binary::readVarLong, in),
                            Binary.readOptional(Row::read, in),
                            in.readLong(),
                            Binary.readList(split -> SplitSerializer.read(version, split), in),
                            Binary.readList(Binary::readVarLong, in)));
        }
    }
}
