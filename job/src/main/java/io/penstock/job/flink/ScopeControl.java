package io.penstock.job.flink;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.time.Deadline;
import io.penstock.sinks.control.ScopeCommand;
import io.penstock.sinks.control.ScopeStatus;
import io.penstock.sinks.control.ScopeStatuses;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.util.InstantiationUtil;

/** Looks at, pauses and resumes the scopes of a running job, from another process. Scopes go by their stored names. */
public record ScopeControl(FlinkRest flink, String job) {
    /** The answer comes from the network, and may build nothing but statuses. */
    private static final ObjectInputFilter ONLY_STATUSES = ObjectInputFilter.Config.createFilter(
            "maxdepth=10;maxarray=100000;%s.*;%s;java.util.CollSer;java.util.ImmutableCollections$*;java.lang.Enum;java.lang.Object;java.lang.String;!*"
                    .formatted(ScopeStatus.class.getPackageName(), ErrorCode.class.getName()));

    /** How long a scope that has failed is given to try again. */
    private static final Duration ANOTHER_TRY = Duration.ofSeconds(5);

    public static ScopeControl of(FlinkRest flink, String pipeline) {
        return new ScopeControl(flink, flink.findJob(FlinkSettings.jobName(pipeline)));
    }

    /** The error of a scope that has failed. */
    public static Optional<PenstockException> failureOf(ScopeStatus status) {
        return Optional.ofNullable(status.code())
                .map(code -> new PenstockException(code, String.valueOf(status.error())));
    }

    /** Returns none while the job starts or restarts. */
    public List<ScopeStatus> look() {
        return send(ScopeCommand.LOOK);
    }

    /** Waits for a job that is starting. */
    public List<ScopeStatus> awaitStatuses(Deadline deadline) {
        List<ScopeStatus> statuses = look();
        for (; statuses.isEmpty(); statuses = look()) {
            waitOn(deadline, "say how its scopes are");
        }
        return statuses;
    }

    /** Returns once the scope's destinations are closed, and a checkpoint says so. */
    public ScopeStatus pause(String scope, Deadline deadline) {
        while (true) {
            ScopeStatus status = send(ScopeCommand.Kind.PAUSE, scope, deadline);
            if (status.state() == ScopeStatus.State.PAUSED) {
                return status;
            }
            if (status.state() == ScopeStatus.State.PAUSING) {
                tryCheckpoint();
            }
            waitOn(deadline, "pause " + scope);
        }
    }

    /** Returns once a checkpoint says that the scope is not paused. It may have failed again by then. */
    public ScopeStatus resume(String scope, Deadline deadline) {
        while (isPaused(send(ScopeCommand.Kind.RESUME, scope, deadline))
                || !tryCheckpoint()
                || isPaused(send(ScopeCommand.Kind.LOOK, scope, deadline))) {
            waitOn(deadline, "resume " + scope);
        }
        Deadline patience = Deadline.after(ANOTHER_TRY);
        ScopeStatus status;
        do {
            status = send(ScopeCommand.Kind.LOOK, scope, deadline);
        } while (status.code() != null && status.code() != ErrorCode.CUT_OVER && patience.pause());
        return status;
    }

    public static boolean isPaused(ScopeStatus status) {
        return status.state() == ScopeStatus.State.PAUSED || status.state() == ScopeStatus.State.PAUSING;
    }

    private ScopeStatus send(ScopeCommand.Kind kind, String scope, Deadline deadline) {
        while (true) {
            for (ScopeStatus status : send(new ScopeCommand(kind, scope))) {
                if (status.scope().equals(scope)) {
                    return status;
                }
            }
            waitOn(deadline, "say how %s is".formatted(scope));
        }
    }

    private List<ScopeStatus> send(ScopeCommand command) {
        try {
            byte[] answer =
                    flink.coordinate(job, ScopeCommand.OPERATOR_UID, InstantiationUtil.serializeObject(command));
            try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(answer))) {
                in.setObjectInputFilter(ONLY_STATUSES);
                return ((ScopeStatuses) in.readObject()).scopes();
            }
        } catch (IOException | ClassNotFoundException e) {
            throw new PenstockException(
                    ErrorCode.BAD_COMMAND,
                    "Cannot read the job's answer from %s (%s). Use the release that the job runs.".formatted(flink, e),
                    e);
        } catch (PenstockException e) {
            // Flink answers with an error for as long as the job has no coordinator.
            if (e.code().retryable()
                    && !Set.of("FINISHED", "CANCELED", "FAILED")
                            .contains(flink.get("jobs/%s/status".formatted(job))
                                    .path("status")
                                    .asText())) {
                return List.of();
            }
            throw e;
        }
    }

    /** None can be taken while the job restarts. */
    private boolean tryCheckpoint() {
        try {
            flink.checkpoint(job);
            return true;
        } catch (PenstockException e) {
            if (!e.code().retryable()) {
                throw e;
            }
            return false;
        }
    }

    private static void waitOn(Deadline deadline, String what) {
        if (!deadline.pause()) {
            throw new PenstockException(
                    ErrorCode.NOT_SETTLED,
                    "Cannot get the job to %s in time: it is restarting, or waits on a server. See `penstock status FILE`, and run again."
                            .formatted(what));
        }
    }
}
