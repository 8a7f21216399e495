package io.penstock.job.run.embedded;

import io.penstock.job.migration.FirstReleaseSplits;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.sources.split.EnumeratorState;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.util.function.FunctionWithException;

/** Reads what Flink has written about a checkpoint or a savepoint. It refuses anything else. */
final class SnapshotMetadata {
    static final String METADATA = "_metadata";

    private SnapshotMetadata() {}

    static long idOf(Path snapshot) {
        return read(snapshot, CheckpointMetadata::getCheckpointId);
    }

    /** Only the source's coordinator has any state. Flink puts a version of its own, ours and the length before our bytes. */
    static String lineageOf(Path snapshot) {
        return read(snapshot, metadata -> {
            DataInputStream in = new DataInputStream(metadata.getOperatorStates().stream()
                    .map(OperatorState::getCoordinatorState)
                    .filter(state -> state != null && state.getStateSize() > 0)
                    .findFirst()
                    .orElseThrow()
                    .openInputStream());
            in.readInt();
            int version = in.readInt();
            return new EnumeratorState.Serializer(new FirstReleaseSplits())
                    .deserialize(version, in.readNBytes(in.readInt()))
                    .lineage();
        });
    }

    private static <T> T read(Path snapshot, FunctionWithException<CheckpointMetadata, T, IOException> reader) {
        try (DataInputStream in =
                new DataInputStream(new BufferedInputStream(Files.newInputStream(snapshot.resolve(METADATA))))) {
            return reader.apply(Checkpoints.loadCheckpointMetadata(
                    in, SnapshotMetadata.class.getClassLoader(), StateDirectory.flinkPath(snapshot)));
        } catch (IOException | RuntimeException e) {
            throw new PenstockException(
                    ErrorCode.UNREADABLE_STATE,
                    "Cannot read a checkpoint or savepoint in %s (%s). Put back an intact copy. %s"
                            .formatted(snapshot, e, PenstockException.START_OVER),
                    e);
        }
    }
}
