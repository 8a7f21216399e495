package io.penstock.job.flink;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.Optional;
import org.apache.flink.runtime.checkpoint.CheckpointFailureManager;
import org.apache.flink.runtime.state.BackendBuildingException;
import org.apache.flink.util.ExceptionUtils;
import org.rocksdb.RocksDBException;
import org.rocksdb.Status;

/**
 * Tells a damaged checkpoint from a disk that is full, gone or closed to us. We name our own errors of input and output
 * where they arise, so one that reaches here is from the files of Flink or RocksDB.
 */
final class StateFailures {
    private StateFailures() {}

    static Optional<PenstockException> explain(Throwable failure, Throwable root, String hint) {
        boolean restoring = ExceptionUtils.findThrowable(failure, BackendBuildingException.class)
                .isPresent();
        if (isCorruption(root) || (restoring && (isMissingFile(root) || isGarbled(root)))) {
            return Optional.of(new PenstockException(
                    ErrorCode.UNREADABLE_STATE,
                    "Cannot read the job's state: a file of its checkpoint or savepoint is missing or damaged (%s). Put back an intact copy, or go on from a backup with `penstock run FILE --from-backup`. %s"
                            .formatted(root, PenstockException.START_OVER),
                    failure));
        }
        if (isOfDisk(root) || isFailedCheckpoint(root)) {
            return Optional.of(new PenstockException(
                    ErrorCode.UNREACHABLE,
                    "Cannot store the job's state (%s). Check the free space and the permissions of the state directory and of io.tmp.dirs, and run again. %s"
                            .formatted(isOfDisk(root) ? root.getMessage() : "a checkpoint has failed", hint),
                    failure));
        }
        return Optional.empty();
    }

    private static boolean isCorruption(Throwable root) {
        return root instanceof RocksDBException rocks
                && rocks.getStatus() != null
                && rocks.getStatus().getCode() == Status.Code.Corruption;
    }

    private static boolean isMissingFile(Throwable root) {
        return root instanceof NoSuchFileException
                || String.valueOf(root.getMessage()).contains("No such file or directory");
    }

    /** Bytes that are wrong can make a reader throw anything. */
    private static boolean isGarbled(Throwable root) {
        return root instanceof Exception && !isOfDisk(root) && !(root instanceof InterruptedException);
    }

    /** Java gives most errors of the system no class of their own. */
    private static boolean isOfDisk(Throwable root) {
        return root.getClass() == IOException.class
                || root instanceof FileSystemException
                || root instanceof FileNotFoundException
                || root instanceof RocksDBException;
    }

    /** Flink passes on nothing of the cause. */
    private static boolean isFailedCheckpoint(Throwable root) {
        return String.valueOf(root.getMessage())
                .startsWith(CheckpointFailureManager.EXCEEDED_CHECKPOINT_TOLERABLE_FAILURE_MESSAGE);
    }
}
