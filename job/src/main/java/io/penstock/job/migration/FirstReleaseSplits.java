package io.penstock.job.migration;

import io.penstock.model.codec.Binary;
import io.penstock.model.row.Row;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.scope.ScopeId;
import io.penstock.model.stream.ElementCodec;
import io.penstock.model.table.ShapeCodec;
import io.penstock.model.table.TableShape;
import io.penstock.sources.engine.LogStart;
import io.penstock.sources.split.Failures;
import io.penstock.sources.split.Split;
import io.penstock.sources.split.SplitSerializer;
import io.penstock.sources.state.ScopeState;
import io.penstock.sources.state.StoredLog;
import java.io.DataInput;
import java.io.IOException;
import java.util.Map;

/** The first release's splits, of version 3. Its log had one horizon for all scopes, and of each scope only the definition. */
public final class FirstReleaseSplits implements SplitSerializer.Upgrade {
    private static final long serialVersionUID = 1;
    private static final int VERSION = 3;
    private static final int CHUNK = 0;
    private static final int EMITTED_CHUNK = 1;
    private static final int LOG = 2;
    private static final int STORED_CHUNK = 3;

    @Override
    public Split read(int version, DataInput in) throws IOException {
        if (version != VERSION) {
            throw Failures.unknownVersion("the source's state", version);
        }
        int tag = in.readByte();
        return switch (tag) {
            case CHUNK ->
                new Split.Chunk(
                        in.readLong(),
                        in.readLong(),
                        Binary.readOptional(Row::read, in),
                        Binary.readOptional(Row::read, in));
            case STORED_CHUNK ->
                new Split.StoredChunk(in.readLong(), in.readLong(), Binary.readText(in), ScopeId.UNNAMED.key());
            case EMITTED_CHUNK -> new Split.EmittedChunk(in.readLong(), null);
            case LOG -> new Split.Log(readLog(in));
            default -> throw new IOException("Invalid split tag " + tag);
        };
    }

    private static StoredLog readLog(DataInput in) throws IOException {
        String lineage = Binary.readText(in);
        LogStart start = new LogStart(Binary.readText(in), Binary.readText(in));
        String horizon = Binary.readOptional(Binary::readText, in);
        Map<Long, Integer> generations = ElementCodec.readGenerations(in);
        Map<Long, TableShape> shapes = ShapeCodec.read(in);
        if (!in.readBoolean()) {
            throw Failures.unknownVersion("the source's state", VERSION - 1);
        }
        return new StoredLog(
                lineage,
                start,
                generations,
                shapes,
                Binary.readMap(
                        Binary::readText,
                        from -> ScopeState.of(ScopeDefinition.parse(Binary.readText(from)), horizon, null)
                                .withCopyUndone(),
                        in));
    }
}
