package io.penstock.sinks.dispatch;

import io.penstock.model.codec.Binary;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.ScopeId;
import io.penstock.model.stream.ElementCodec;
import io.penstock.sinks.destination.DestinationState;
import java.io.DataInput;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a checkpoint holds of one scope's sinks.
 *
 * @param needsCopy whether they are behind the checkpoint by more than it holds
 * @param destinations by their kinds
 * @param backlog null unless they are behind it, and it holds what they lack
 */
public record ScopeCheckpoint(
        ScopeId id,
        boolean paused,
        boolean needsCopy,
        Map<String, DestinationState> destinations,
        @Nullable StoredBacklog backlog) {
    private static final int VERSION = 1;

    /**
     * Whole transactions, up to the checkpoint's position.
     *
     * @param position where they begin, and the destinations stand
     * @param notes the engine's, as of there
     * @param elements as {@link ElementCodec} writes them
     */
    record StoredBacklog(String position, String notes, byte[] elements) {}

    public byte[] toBytes() throws IOException {
        return Binary.toBytes(this, (scope, out) -> {
            out.writeByte(VERSION);
            Binary.writeText(id.key(), out);
            out.writeBoolean(paused);
            out.writeBoolean(needsCopy);
            Binary.writeMap(destinations, Binary::writeText, DestinationState::write, out);
            Binary.writeOptional(
                    backlog,
                    (stored, to) -> {
                        to.writeByte(ElementCodec.VERSION);
                        Binary.writeText(stored.position(), to);
                        Binary.writeText(stored.notes(), to);
                        Binary.writeBytes(stored.elements(), to);
                    },
                    out);
        });
    }

    public static ScopeCheckpoint fromBytes(byte[] bytes) throws IOException {
        return Binary.fromBytes(bytes, in -> {
            requireVersion(in, VERSION);
            return new ScopeCheckpoint(
                    ScopeId.of(Binary.readText(in)),
                    in.readBoolean(),
                    in.readBoolean(),
                    Binary.readMap(Binary::readText, DestinationState::read, in),
                    Binary.readOptional(
                            from -> {
                                requireVersion(from, ElementCodec.VERSION);
                                return new StoredBacklog(
                                        Binary.readText(from), Binary.readText(from), Binary.readBytes(from));
                            },
                            in));
        });
    }

    static void requireVersion(DataInput in, int known) throws IOException {
        int version = in.readByte();
        if (version != known) {
            throw new PenstockException(
                    ErrorCode.UNREADABLE_STATE,
                    "Cannot read the state of the targets and backups from the checkpoint: it has version %d. Use the release that wrote it."
                            .formatted(version));
        }
    }
}
