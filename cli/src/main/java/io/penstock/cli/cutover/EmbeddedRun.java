package io.penstock.cli.cutover;

import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.time.Deadline;
import java.nio.file.Path;
import java.util.Optional;

/** The job of a `penstock run`, which is found, and asked to stop, through its state directory. */
public record EmbeddedRun(StateDirectory state) implements Cutover.Job {
    @Override
    public boolean isRunning() {
        return state.restAddress().isPresent();
    }

    @Override
    public Optional<String> stop(Deadline deadline) {
        state.requestStop();
        while (isRunning()) {
            if (!deadline.pause()) {
                return Optional.empty();
            }
        }
        // The run goes on tidying its directory for a moment.
        do {
            try {
                state.lock().close();
                return state.newestSnapshot().map(Path::toString);
            } catch (PenstockException e) {
                if (e.code() != ErrorCode.ALREADY_RUNNING) {
                    throw e;
                }
            }
        } while (deadline.pause());
        return Optional.empty();
    }
}
