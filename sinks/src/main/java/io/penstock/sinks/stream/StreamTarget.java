package io.penstock.sinks.stream;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.feedback.SinkProgress;
import io.penstock.model.feedback.Term;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.destination.Destination;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.Target;
import io.penstock.sinks.engine.TargetSettings;
import io.penstock.sinks.stream.event.EventSource;
import io.penstock.sinks.stream.transport.EventStream;
import io.penstock.sinks.stream.transport.StreamState;
import java.io.Serializable;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One scope's stream of events.
 *
 * @param folder where the job keeps its mirror from run to run; null on a cluster, which lends a temporary one
 */
public record StreamTarget(
        TargetSettings settings,
        EventSource source,
        Opener opener,
        @Nullable String folder) implements Target {
    /** Connects to the stream. */
    public interface Opener extends Serializable {
        EventStream open();
    }

    @Override
    public SinkProgress progress(Scope scope, Blueprint blueprint) {
        return new StreamClaim(this, scope, Term.ANY);
    }

    @Override
    public StreamAdmin openAdmin() {
        return new StreamAdmin(this, opener.open());
    }

    public Destination destination(Scope scope) {
        return new StreamDestination(this, scope);
    }

    TableName nameOf(TablePlan table) {
        return source.nameOf(table.targetName());
    }

    /** Returns empty if the stream has no progress, or that of another pipeline. */
    Optional<StreamState> own(Optional<StreamState> stored) {
        return stored.filter(found -> found.progress().pipeline().equals(settings.pipeline()));
    }

    /** Returns what is stored, if it is what the lineage's checkpoints speak of. */
    StreamState require(Optional<StreamState> stored, String lineage) {
        Progress.require(own(stored).map(StreamTarget::progressIn), lineage);
        return stored.orElseThrow();
    }

    void requireNoOtherPipeline(Optional<StreamState> stored) {
        if (stored.isPresent() && own(stored).isEmpty()) {
            throw new PenstockException(
                    ErrorCode.NAME_IN_USE,
                    "Cannot write to the target %s: the pipeline %s writes there. Choose another target, or remove that pipeline first."
                            .formatted(
                                    settings.endpoint(), stored.get().progress().pipeline()));
        }
    }

    static Progress progressIn(StreamState stored) {
        return stored.progress().with(stored.tables().definition());
    }
}
