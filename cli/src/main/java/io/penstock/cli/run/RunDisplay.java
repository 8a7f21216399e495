package io.penstock.cli.run;

import static java.util.Objects.requireNonNull;

import io.penstock.cli.common.Logging;
import io.penstock.cli.common.ProgressDisplay;
import io.penstock.cli.common.ScopeWords;
import io.penstock.job.mask.MaskAdvice;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.job.plan.Preflight;
import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.sinks.control.ScopeStatus;
import io.penstock.sinks.engine.BuildStatus;
import io.penstock.sinks.engine.Progress;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@link ProgressDisplay} that also says what a pipeline starts with. */
final class RunDisplay extends ProgressDisplay {
    private final Pipeline pipeline;
    private final StateDirectory state;
    private final Set<String> notesSaid = ConcurrentHashMap.newKeySet();
    private final Map<String, PipelineScope> byName = new HashMap<>();
    private final Map<String, String> lastSaid = new HashMap<>();
    private String activity = "";
    private String definition = "";

    RunDisplay(Pipeline pipeline, StateDirectory state, PrintWriter out) {
        // A line that is rewritten would run into the events.
        super(out, isTerminal() && !pipeline.printsEvents());
        this.pipeline = pipeline;
        this.state = state;
    }

    @Override
    public void building(BuildStatus status) {
        status.notes().stream().filter(notesSaid::add).forEach(this::say);
        String now = status.isDone() ? "" : status.activity();
        if (!now.equals(activity)) {
            activity = now;
            say(status.isDone() ? "Target: the indexes and constraints are built" : "Target: " + now);
        }
    }

    @Override
    public synchronized void progress(Progress progress) {
        if (!pipeline.namesScopes() && !progress.definition().equals(definition)) {
            definition = progress.definition();
            ScopeDefinition tables = ScopeDefinition.parse(definition);
            Stream.concat(
                            tables.staleTables().entrySet().stream()
                                    .map(table -> ScopeDefinition.describeCopy(table.getKey(), table.getValue())),
                            MaskAdvice.heldBack(tables).stream())
                    .filter(notesSaid::add)
                    .forEach(this::say);
        }
        super.progress(progress);
    }

    @Override
    public void scope(ScopeStatus status) {
        String line = ScopeWords.sentence(requireNonNull(byName.get(status.scope())), status);
        if (!line.equals(lastSaid.put(status.scope(), line))) {
            say(line);
        }
    }

    @Override
    public void unsynced(String scope, String sentence) {
        String label = requireNonNull(byName.get(scope)).label();
        String line = label == null ? sentence : label + ": " + sentence;
        if (notesSaid.add(line)) {
            say(line);
        }
    }

    @Override
    public void leftOut(ScopeStatus status) {
        say("Left out %s, which is %s."
                .formatted(
                        requireNonNull(byName.get(status.scope())).describe(),
                        status.code() == ErrorCode.CUT_OVER ? "cut over" : "paused"));
    }

    @Override
    public void starting(Preflight preflight, @Nullable Path snapshot) {
        Logging.toFile(state.log());
        preflight.parts().forEach(part -> byName.put(part.block().name(), part.block()));
        expect(preflight.parts().stream()
                .flatMap(part -> part.estimatedRows().values().stream())
                .mapToLong(Long::longValue)
                .sum());
        say("%s %s: %s to %s"
                .formatted(
                        snapshot == null ? "Starting" : "Resuming",
                        pipeline.name(),
                        pipeline.source(),
                        pipeline.destinations()));
        say("State and log: " + state.root());
        preflight.absences().forEach(this::say);
        notesSaid.addAll(preflight.findings().notes());
        if (snapshot == null
                || preflight.intent().turnBack()
                || !preflight.scopes().isWhole()
                || preflight.parts().stream().anyMatch(part -> !part.leftOut().isEmpty())) {
            preflight.findings().notes().forEach(note -> say("  " + note));
        }
    }
}
