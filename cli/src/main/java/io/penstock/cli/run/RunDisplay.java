package io.penstock.cli.run;

import static java.util.Objects.requireNonNull;

import io.penstock.cli.common.Logging;
import io.penstock.cli.common.Message;
import io.penstock.cli.common.ProgressDisplay;
import io.penstock.cli.common.ScopeWords;
import io.penstock.cli.common.Screen;
import io.penstock.job.mask.MaskAdvice;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.job.plan.Preflight;
import io.penstock.job.run.RunView;
import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.position.Phase;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Deadline;
import io.penstock.sinks.control.ScopeStatus;
import io.penstock.sinks.engine.BuildStatus;
import io.penstock.sinks.engine.Progress;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@link ProgressDisplay} that also says what a pipeline starts with. */
final class RunDisplay extends ProgressDisplay {
    private static final int MAX_NAMED = 5;

    private final Pipeline pipeline;
    private final StateDirectory state;
    private final Set<String> notesSaid = ConcurrentHashMap.newKeySet();
    private final Map<String, PipelineScope> byName = new HashMap<>();
    private final Map<String, String> lastSaid = new HashMap<>();
    private String activity = "";
    private String definition = "";

    private Deadline nextReminder = Deadline.after(REMINDER_INTERVAL);
    private boolean copiesBesideLog;
    private boolean estimatesAll;
    private Map<String, Long> estimates = Map.of();
    private Consumer<Preflight> onStart = preflight -> {};
    private volatile RunView view = RunView.starting();

    RunDisplay(Pipeline pipeline, StateDirectory state, Screen screen, Function<Message, String> format) {
        super(screen, format);
        this.pipeline = pipeline;
        this.state = state;
    }

    void onStart(Consumer<Preflight> action) {
        onStart = action;
    }

    /** Any thread may call this. */
    RunView view() {
        return view;
    }

    @Override
    public synchronized void looked(RunView now) {
        view = now;
        super.looked(now);
        remindOfFailedScopes(now);
    }

    @Override
    protected boolean isCopying(Progress progress) {
        return copiesBesideLog || super.isCopying(progress);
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
            Set<String> stale = tables.staleTables().keySet();
            if (!copiesBesideLog && !stale.isEmpty() && progress.phase() != Phase.COPYING) {
                expect(estimateOf(stale), progress.copiedRows());
            }
            copiesBesideLog = !stale.isEmpty();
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
            sayOf(status, line);
        }
    }

    /** A table that was never analysed is nearly always small, but nothing is known of a linked one. */
    private @Nullable Long estimateOf(Set<String> tables) {
        return estimatesAll
                ? tables.stream()
                        .mapToLong(table -> estimates.getOrDefault(table, 0L))
                        .sum()
                : null;
    }

    private void sayOf(ScopeStatus status, String line) {
        PipelineScope scope = requireNonNull(byName.get(status.scope()));
        Message message = (hasFailed(status) ? Message.warning(line) : Message.info(line))
                .with("scope", Objects.requireNonNullElse(scope.label(), pipeline.name()));
        say(status.code() == null ? message : message.with("code", status.code()));
    }

    /** The job retries a scope's destinations as it would its source, so that is said as often. */
    private void remindOfFailedScopes(RunView now) {
        List<String> failed = now.scopes().stream()
                .map(RunView.ScopeView::status)
                .filter(RunDisplay::hasFailed)
                .map(status -> requireNonNull(byName.get(status.scope())).describe() + " (" + status.code() + ")")
                .sorted()
                .toList();
        if (failed.isEmpty() || nextReminder.hasPassed()) {
            nextReminder = Deadline.after(REMINDER_INTERVAL);
            if (!failed.isEmpty() && now.state() == RunView.State.RUNNING) {
                say(Message.warning("Still retrying %s%s."
                        .formatted(
                                String.join(", ", failed.subList(0, Math.min(failed.size(), MAX_NAMED))),
                                failed.size() > MAX_NAMED ? " and %d more".formatted(failed.size() - MAX_NAMED) : "")));
            }
        }
    }

    private static boolean hasFailed(ScopeStatus status) {
        return status.state() == ScopeStatus.State.FAILED
                && status.code() != ErrorCode.CUT_OVER
                && status.code() != ErrorCode.FENCED;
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
        onStart.accept(preflight);
        estimates = preflight.parts().stream()
                .flatMap(part -> part.estimatedRows().entrySet().stream())
                .collect(Collectors.toMap(table -> table.getKey().toString(), Map.Entry::getValue, Long::sum));
        estimatesAll = preflight.parts().stream()
                .flatMap(part -> part.scope().tables().stream())
                .noneMatch(TablePlan::isChosenByLinks);
        expect(estimateOf(estimates.keySet()), 0);
        say("%s %s: %s to %s"
                .formatted(
                        snapshot == null ? "Starting" : "Resuming",
                        pipeline.name(),
                        pipeline.source(),
                        pipeline.destinations()));
        say("State and log: " + state.root());
        preflight.absences().forEach(this::say);
        notesSaid.addAll(preflight.findings().notes());
        // A destination that starts over calls its tables new, but the checks have said why they are copied.
        preflight.parts().stream()
                .flatMap(part -> part.scope().awaited().stream())
                .filter(table -> !table.reason().equals(ScopeDefinition.NEW_TABLE))
                .forEach(table ->
                        notesSaid.add(ScopeDefinition.describeCopy(table.plan().name(), ScopeDefinition.NEW_TABLE)));
        if (snapshot == null
                || preflight.intent().turnBack()
                || !preflight.scopes().isWhole()
                || preflight.parts().stream().anyMatch(part -> !part.leftOut().isEmpty())) {
            preflight
                    .findings()
                    .notes()
                    .forEach(note ->
                            say(note.contains("Warning: ") ? Message.warning("  " + note) : Message.info("  " + note)));
        }
    }
}
