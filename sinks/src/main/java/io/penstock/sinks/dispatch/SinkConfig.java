package io.penstock.sinks.dispatch;

import io.penstock.model.feedback.SinkProgress;
import io.penstock.model.feedback.Term;
import io.penstock.model.position.Position;
import io.penstock.model.scope.ScopeId;
import io.penstock.model.time.Timings;
import io.penstock.sinks.destination.AllSinks;
import io.penstock.sinks.destination.Destination;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Where a job's rows go.
 *
 * @param scopes in the order of the source's
 * @param newLineage used only when there is no state to restore
 * @param maxBacklogBytes how much may wait on disk for one scope before it is left to catch up by a copy
 */
public record SinkConfig(
        List<ScopeSinks> scopes, Position.Format positions, String newLineage, Timings timings, long maxBacklogBytes)
        implements Serializable {
    public static final long DEFAULT_BACKLOG_BYTES = 1L << 30;

    /**
     * One scope's destinations.
     *
     * @param name its stored name
     */
    public record ScopeSinks(ScopeId id, String name, List<Destination> destinations, Term term)
            implements Serializable {
        public ScopeSinks(ScopeId id, String name, List<Destination> destinations) {
            this(id, name, destinations, Term.ANY);
        }

        public SinkProgress progress() {
            return new AllSinks(destinations.stream()
                    .map(destination -> destination.progress().within(term))
                    .toList());
        }
    }

    /** Returns whether there are others for whose sake one scope's failure is borne. If not, it fails the job, which then holds the log where it is. */
    boolean isolatesScopes() {
        return scopes.size() > 1;
    }

    /** Returns empty if the job has no such scope. */
    public Optional<Integer> indexOf(ScopeId id) {
        return IntStream.range(0, scopes.size())
                .boxed()
                .filter(index -> scopes.get(index).id().equals(id))
                .findFirst();
    }
}
