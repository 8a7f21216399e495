package io.penstock.sources.split;

import io.penstock.model.codec.Binary;
import io.penstock.model.position.Position;
import io.penstock.model.row.Row;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.scope.Scopes;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.LogStart;
import io.penstock.sources.plan.Seed;
import io.penstock.sources.plan.SourceConfig;
import io.penstock.sources.state.ScopeState;
import io.penstock.sources.state.StoredLog;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.jspecify.annotations.Nullable;

/**
 * The enumerator's checkpoint.
 *
 * @param definition the first scope's, as text, for a job whose plans cannot change
 * @param begun whether the log's start has been noted
 * @param tablesLeft those not yet cut into chunks to their end
 * @param cursor where the first of them has been cut to
 * @param unassigned chunks, and the log until its turn comes
 * @param uncovered the chunks that no completed checkpoint is known to cover
 */
public record EnumeratorState(
        String lineage,
        String definition,
        boolean begun,
        List<Long> tablesLeft,
        @Nullable Row cursor,
        long nextChunkId,
        List<Split> unassigned,
        List<Long> uncovered) {

    /** Returns the state before anything has been copied. */
    public static EnumeratorState initial(String lineage, SourceConfig config) {
        Scopes scopes = config.scopes();
        String definition = ScopeDefinition.of(scopes.get(0)).text();
        SortedMap<Integer, Seed> seeds = config.seeds();
        if (seeds.isEmpty()) {
            List<Long> tables = scopes.all().stream()
                    .flatMap(scope -> scope.tables().stream())
                    .filter(table -> !table.isLinked())
                    .map(TablePlan::id)
                    .distinct()
                    .toList();
            return new EnumeratorState(lineage, definition, false, tables, null, 0, List.of(), List.of());
        }
        // Nothing is left to cut: the seeds' files are the chunks.
        List<Split> splits = new ArrayList<>();
        seeds.forEach((scope, seed) -> seed.files()
                .forEach(file -> splits.add(new Split.StoredChunk(
                        splits.size(),
                        file.table(),
                        file.entry(),
                        scopes.id(scope).key()))));
        List<Long> uncovered = LongStream.range(0, splits.size()).boxed().toList();
        splits.add(new Split.Log(seededLog(lineage, config, seeds)));
        return new EnumeratorState(lineage, definition, true, List.of(), null, uncovered.size(), splits, uncovered);
    }

    /** The log starts where the oldest backup ends. A scope without a seed is new to it. */
    private static StoredLog seededLog(String lineage, SourceConfig config, SortedMap<Integer, Seed> seeds) {
        Function<LogStart, Position> position = start -> config.positions().parse(start.position());
        LogStart oldest = seeds.values().stream()
                .map(Seed::start)
                .reduce((one, other) -> position.apply(other).contains(position.apply(one)) ? one : other)
                .orElseThrow();
        Map<String, ScopeState> states = new HashMap<>();
        seeds.forEach((scope, seed) -> states.put(
                config.scopes().id(scope).key(),
                ScopeState.of(
                        ScopeDefinition.of(config.scopes().get(scope)),
                        seed.horizon(),
                        seed.start().position().equals(oldest.position())
                                ? null
                                : seed.start().position())));
        return new StoredLog(lineage, oldest, Map.of(), config.scopes().shapes(), states);
    }

    public static final class Serializer implements SimpleVersionedSerializer<EnumeratorState> {
        /** The version covers the splits inside too. */
        private static final int VERSION = SplitSerializer.VERSION;

        /** The state's own fields have been the same since this version. */
        private static final int FIRST_VERSION = 3;

        private final SplitSerializer splits;

        public Serializer(SplitSerializer.Upgrade upgrade) {
            this.splits = new SplitSerializer(upgrade);
        }

        @Override
        public int getVersion() {
            return VERSION;
        }

        @Override
        public byte[] serialize(EnumeratorState copy) throws IOException {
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
        public EnumeratorState deserialize(int version, byte[] bytes) throws IOException {
            if (version < FIRST_VERSION || version > VERSION) {
                throw Failures.unknownVersion("the copy's state", version);
            }
            return Binary.fromBytes(
                    bytes,
                    in -> new EnumeratorState(
                            Binary.readText(in),
                            Binary.readText(in),
                            in.readBoolean(),
                            Binary.readList(Binary::readVarLong, in),
                            Binary.readOptional(Row::read, in),
                            in.readLong(),
                            Binary.readList(split -> splits.read(version, split), in),
                            Binary.readList(Binary::readVarLong, in)));
        }
    }
}
