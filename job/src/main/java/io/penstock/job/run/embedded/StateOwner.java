package io.penstock.job.run.embedded;

import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.plan.StoredProgress;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Keeps a pipeline from using or deleting the checkpoints of another, which a wrong {@code --state-dir} would give it. */
public final class StateOwner {

    private static final String FORMAT = "pipeline-v1";

    private final Pipeline pipeline;
    private final StateDirectory state;

    public StateOwner(Pipeline pipeline, StateDirectory state) {
        this.pipeline = pipeline;
        this.state = state;
    }

    /** Every command checks this. A directory that has neither checkpoints nor a job is anyone's. */
    public void requireSameName() {
        Optional<String> other = noted().map(lines -> lines.get(1)).filter(name -> !name.equals(pipeline.name()));
        if (other.isPresent() && state.hasRuns()) {
            throw new PenstockException(
                    ErrorCode.NAME_IN_USE,
                    "Cannot use the state in %s for the pipeline %s: it belongs to the pipeline %s. Give the right --state-dir, or put the name back in the file."
                            .formatted(state.root(), pipeline.name(), other.get()));
        }
    }

    /** Before the checkpoints are deleted. Two pipelines can have one name, as those of staging and production do. */
    public void requireOwn() {
        if (!isOwn()) {
            throw new PenstockException(
                    ErrorCode.NAME_IN_USE,
                    "Cannot delete the checkpoints in %s: nothing shows that they are this pipeline's, so they may be another's. Give the right --state-dir. If no pipeline needs them, delete that directory yourself."
                            .formatted(state.root()));
        }
    }

    /** At each start, so that the note follows a source that has moved. */
    void noteIfOwn() {
        if (isOwn() && !isNoted()) {
            state.noteOwner(String.join("\n", lines()));
        }
    }

    private boolean isOwn() {
        return !state.hasRuns() || isNoted() || (noted().isEmpty() && isNamedForPipeline()) || sinksHaveItsLineage();
    }

    private boolean isNoted() {
        return noted().filter(lines()::equals).isPresent();
    }

    private boolean isNamedForPipeline() {
        return state.root().endsWith(Path.of(".penstock", pipeline.name()));
    }

    /** A directory whose runs have no checkpoint has nothing to lose. One that cannot be read shows nothing. */
    private boolean sinksHaveItsLineage() {
        Findings ignored = new Findings();
        return ignored.find(() -> state.newestSnapshot()
                        .map(SnapshotMetadata::lineageOf)
                        .map(lineage -> pipeline.scopes().stream()
                                .flatMap(scope -> ignored.find(() -> StoredProgress.of(scope)).stream())
                                .anyMatch(stored -> stored.hasLineage(lineage)))
                        .orElse(true))
                .orElse(false);
    }

    private List<String> lines() {
        return List.of(FORMAT, pipeline.name(), pipeline.source().toString());
    }

    private Optional<List<String>> noted() {
        return state.owner()
                .map(text -> text.lines().toList())
                .filter(lines -> lines.size() > 1 && lines.get(0).equals(FORMAT));
    }
}
