package io.penstock.sinks.dispatch;

import io.penstock.model.codec.Binary;
import io.penstock.model.scope.ScopeId;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/**
 * What a checkpoint holds of one subtask's part in the first copy.
 *
 * @param rowsSeen each destination's own count of copied rows, by {@link #keyOf}
 */
public record CopyCheckpoint(String lineage, Map<String, Long> rowsSeen) {
    private static final int VERSION = 1;

    public static String keyOf(ScopeId scope, String destinationKind) {
        return destinationKind + " " + scope.key();
    }

    /** Keeps the higher of two subtasks' counts. */
    CopyCheckpoint merge(CopyCheckpoint other) {
        Map<String, Long> both = new HashMap<>(rowsSeen);
        other.rowsSeen.forEach((key, rows) -> both.merge(key, rows, Math::max));
        return new CopyCheckpoint(other.lineage, both);
    }

    public byte[] toBytes() throws IOException {
        return Binary.toBytes(this, (copy, out) -> {
            out.writeByte(VERSION);
            Binary.writeText(lineage, out);
            Binary.writeMap(rowsSeen, Binary::writeText, Binary::writeVarLong, out);
        });
    }

    public static CopyCheckpoint fromBytes(byte[] bytes) throws IOException {
        return Binary.fromBytes(bytes, in -> {
            ScopeCheckpoint.requireVersion(in, VERSION);
            return new CopyCheckpoint(Binary.readText(in), Binary.readMap(Binary::readText, Binary::readVarLong, in));
        });
    }
}
