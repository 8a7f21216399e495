package io.penstock.cli.copy;

import static java.util.Objects.requireNonNull;

import io.penstock.cli.common.CopyBar;
import io.penstock.cli.common.Screen;
import io.penstock.job.copy.CopyPlan;
import io.penstock.job.copy.OneOffCopy;
import io.penstock.model.error.Counts;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.table.TableName;
import io.penstock.model.time.Deadline;
import io.penstock.sinks.engine.BuildStatus;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Function;

/** Says how a copy goes. */
final class CopyDisplay implements OneOffCopy.Listener {
    private static final Duration INTERVAL = Duration.ofSeconds(10);

    private final Screen screen;
    private final Function<CopyPlan, OptionalLong> estimates;
    private final List<String> notes;
    private final Function<CopyPlan, List<String>> lastStep;
    private Deadline nextLine = Deadline.after(INTERVAL);
    private String summary = "";
    private final Map<String, CopyBar> bars = new HashMap<>();

    /** The last step is taken for each scope once it has its structure, and says what it has done. What the plan's notes have said is not said again. */
    CopyDisplay(
            Screen screen,
            Function<CopyPlan, OptionalLong> estimates,
            List<String> notes,
            Function<CopyPlan, List<String>> lastStep) {
        this.notes = notes;
        this.lastStep = lastStep;
        this.screen = screen;
        this.estimates = estimates;
    }

    @Override
    public void copying(CopyPlan plan, long rows) {
        CopyBar bar = bars.computeIfAbsent(
                plan.block().name(),
                absent -> new CopyBar(
                        estimates.apply(plan).stream().boxed().findFirst().orElse(null)));
        bar.record(Instant.now(), rows);
        screen.showBelow("copying: " + bar.draw());
        if (!screen.isTerminal() && nextLine.hasPassed()) {
            say(plan, "Copying: " + bar.figures());
            nextLine = Deadline.after(INTERVAL);
        }
    }

    @Override
    public void published(CopyPlan plan, Map<TableName, Long> rows, Instant time) {
        screen.showBelow("");
        plan.scope()
                .wanted()
                .tables()
                .forEach(table -> say(
                        plan,
                        "%s: %s".formatted(table.name(), Counts.of(requireNonNull(rows.get(table.name())), "row"))));
        summary = "Copied %s of %s, as of %s."
                .formatted(
                        Counts.of(
                                rows.values().stream()
                                        .mapToLong(Long::longValue)
                                        .sum(),
                                "row"),
                        Counts.of(rows.size(), "table"),
                        time.truncatedTo(ChronoUnit.SECONDS));
    }

    @Override
    public void built(CopyPlan plan, BuildStatus status) {
        lastStep.apply(plan).forEach(line -> say(plan, line));
        status.leftOut().stream()
                .filter(what -> notes.stream().noneMatch(note -> note.endsWith(what)))
                .forEach(what -> say(plan, "Left out " + what));
        if (!status.isDone()) {
            throw new PenstockException(
                    ErrorCode.UNREACHABLE,
                    "Cannot finish the target's structure: it is still %s. The rows are in place. Copy again with `penstock ... --replace`."
                            .formatted(status.activity()));
        }
        say(plan, summary);
    }

    private void say(CopyPlan plan, String line) {
        screen.print(plan.block().label() == null ? line : plan.block().label() + ": " + line);
    }
}
