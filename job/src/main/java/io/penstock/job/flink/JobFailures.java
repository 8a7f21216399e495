package io.penstock.job.flink;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.util.Optional;
import org.apache.flink.runtime.operators.coordination.TaskNotRunningException;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.SerializedThrowable;

/** Says why a Flink job failed, or could not start. */
public final class JobFailures {
    private JobFailures() {}

    /** The hint says where to look for a failure that is not ours to name. */
    public static PenstockException explain(Throwable failure, String hint) {
        Throwable whole = unpack(failure);
        return ours(failure).orElseGet(() -> {
            Throwable root = ExceptionUtils.findThrowable(whole, cause -> cause.getCause() == null)
                    .orElse(whole);
            if (isNewsOfAnother(whole)) {
                return new PenstockException(
                        ErrorCode.UNREACHABLE, "A task failed before it could say why. " + hint, failure);
            }
            if (String.valueOf(root.getMessage()).startsWith("Heartbeat of ")) {
                return new PenstockException(
                        ErrorCode.UNREACHABLE,
                        "A part of the job did not answer in time, as when its process is paused or short of memory. "
                                + hint,
                        failure);
            }
            if (String.valueOf(root.getMessage()).contains("Cannot map checkpoint/savepoint state for operator")) {
                return new PenstockException(
                        ErrorCode.UNREADABLE_STATE,
                        "Cannot resume: the checkpoint or savepoint holds the state of another kind of job. Give one of this pipeline's. "
                                + PenstockException.START_OVER);
            }
            return StateFailures.explain(whole, root, hint)
                    .orElseGet(() -> new PenstockException(
                            ErrorCode.INTERNAL, "The job failed with %s. %s".formatted(root, hint), failure));
        });
    }

    /** Returns whether the failure arose in Flink or on its disks, and not in our dealings with a server or a store. */
    public static boolean isForeign(Throwable failure) {
        return ours(failure).isEmpty() && !isNewsOfAnother(unpack(failure));
    }

    private static Optional<PenstockException> ours(Throwable failure) {
        return PenstockException.findIn(failure).or(() -> PenstockException.findIn(unpack(failure)));
    }

    /** Flink can notice this before the task's own failure, which the next attempt then brings out. */
    private static boolean isNewsOfAnother(Throwable failure) {
        return ExceptionUtils.findThrowable(failure, TaskNotRunningException.class)
                .isPresent();
    }

    private static Throwable unpack(Throwable failure) {
        return ExceptionUtils.findThrowable(failure, SerializedThrowable.class)
                .map(serialized -> serialized.deserializeError(JobFailures.class.getClassLoader()))
                .orElse(failure);
    }
}
