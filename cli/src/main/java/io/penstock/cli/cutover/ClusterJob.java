package io.penstock.cli.cutover;

import io.penstock.job.flink.FlinkRest;
import io.penstock.model.time.Deadline;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The job of that name on a cluster. Without a directory, its savepoint goes to the cluster's default one. */
public record ClusterJob(
        FlinkRest flink, String name, @Nullable String directory) implements Cutover.Job {
    @Override
    public boolean isRunning() {
        return flink.runs(name);
    }

    @Override
    public Optional<String> stop(Deadline deadline) {
        return Optional.of(flink.stop(flink.findJob(name), directory).replaceFirst("^file:", ""));
    }
}
