package io.penstock.job;

import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import org.apache.flink.runtime.operators.coordination.TaskNotRunningException;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.SerializedThrowable;

/** Says why a Flink job failed, or could not start. */
public final class JobFailures {
    private JobFailures() {}

    /** The hint says where to look for a failure that is not ours to name. */
    public static PenstockException explain(Throwable failure, String hint) {
        Throwable whole = ExceptionUtils.findThrowable(failure, SerializedThrowable.class)
                .map(serialized -> serialized.deserializeError(JobFailures.class.getClassLoader()))
                .orElse(failure);
        return PenstockException.findIn(failure)
                .or(() -> PenstockException.findIn(whole))
                .orElseGet(() -> {
                    Throwable root = ExceptionUtils.findThrowable(whole, cause -> cause.getCause() == null)
                            .orElse(whole);
                    if (ExceptionUtils.findThrowable(whole, TaskNotRunningException.class)
                            .isPresent()) {
                        // Flink can notice this before the task's own failure, which the next attempt then brings out.
                        return new PenstockException(
                                ErrorCode.UNREACHABLE, "A task failed before it could say why. " + hint, failure);
                    }
                    return String.valueOf(root.getMessage())
                                    .contains("Cannot map checkpoint/savepoint state for operator")
                            ? new PenstockException(
                                    ErrorCode.PIPELINE_CHANGED,
                                    "Cannot go on: the file no longer has its target or its backup, or has gained or lost `scopes`. Undo the edit. "
                                            + PenstockException.START_OVER)
                            : new PenstockException(
                                    ErrorCode.INTERNAL, "The job failed with %s. %s".formatted(root, hint), failure);
                });
    }
}
