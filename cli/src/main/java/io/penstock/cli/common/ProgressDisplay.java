package io.penstock.cli.common;

import io.penstock.job.run.RunListener;
import io.penstock.job.run.RunView;
import io.penstock.job.run.RunView.State;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Phase;
import io.penstock.model.time.Durations;
import io.penstock.sinks.engine.Progress;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Shows a job's progress: in a line that is rewritten on a terminal, and elsewhere in a plain line now and then. */
public class ProgressDisplay implements RunListener {
    private static final Duration BUSY_INTERVAL = Duration.ofSeconds(3);
    private static final Duration QUIET_INTERVAL = Duration.ofSeconds(30);
    protected static final Duration REMINDER_INTERVAL = Duration.ofMinutes(1);
    private static final long NOTABLE_LAG_SECONDS = 10;

    private final Screen screen;
    private final Function<Message, String> format;
    private final Set<ErrorCode> codesOfOutage = EnumSet.noneOf(ErrorCode.class);
    private CopyBar bar = new CopyBar(null);
    private long copiedBefore;
    private @Nullable RunView view;
    private @Nullable Phase furthestPhase;
    private @Nullable Progress latest;
    private String shown = "";
    private long shownWrites;
    private Instant shownAt = Instant.EPOCH;
    private String lastObstacle = "";
    private Instant remindedAt = Instant.EPOCH;

    public ProgressDisplay(Screen screen) {
        this(screen, Message::text);
    }

    public ProgressDisplay(Screen screen, Function<Message, String> format) {
        this.screen = screen;
        this.format = format;
    }

    /** Returns false for work whose rows are old by nature. */
    public boolean tellsLag() {
        return true;
    }

    /** Tests of the intervals have a clock of their own. */
    protected Instant now() {
        return Instant.now();
    }

    /** Says that a copy of about that many rows begins, on top of those that the progress counts already. */
    public synchronized void expect(@Nullable Long rows, long alreadyCopied) {
        bar = new CopyBar(rows);
        copiedBefore = alreadyCopied;
    }

    @Override
    public synchronized void looked(RunView now) {
        RunView before = view;
        view = now;
        if (now.state() == State.RUNNING) {
            if (before != null && before.state() == State.RETRYING) {
                say("Running again, after %s.".formatted(timeSince(before.since())));
                furthestPhase = null;
                shown = "";
            }
            codesOfOutage.clear();
            return;
        }
        RunView.Failure failure = now.state() == State.RETRYING ? now.failure() : null;
        screen.showBelow((failure == null ? "starting" : "retrying") + " for " + timeSince(now.since()));
        if (hasPassed(REMINDER_INTERVAL, now.since()) && hasPassed(REMINDER_INTERVAL, remindedAt)) {
            remindedAt = now();
            say(
                    failure == null
                            ? Message.warning(
                                    "Still starting after %s. `penstock status FILE` says what the job waits on."
                                            .formatted(timeSince(now.since())))
                            : warning("Still retrying after %s. ".formatted(timeSince(now.since())), failure.error()));
        }
    }

    @Override
    public synchronized void progress(Progress progress) {
        latest = progress;
        if (view != null && view.state() != State.RUNNING) {
            return;
        }
        Instant current = progress.sourceTime();
        Duration lag = current == null || !tellsLag() ? Duration.ZERO : Duration.between(current, now());
        boolean behind = lag.toSeconds() >= NOTABLE_LAG_SECONDS;
        bar.record(now(), Math.max(0, progress.copiedRows() - copiedBefore));
        boolean standsStill =
                behind && view != null && hasPassed(Duration.ofSeconds(NOTABLE_LAG_SECONDS), view.movedAt());
        String word = standsStill ? "waiting" : progress.phase().label();
        String line = progress.phase() == Phase.COPYING
                ? "copying: " + bar.figures()
                : word + ": " + counts(progress)
                        + (behind ? String.format(Locale.ROOT, "; %,d s behind", lag.toSeconds()) : "");
        // Each read-back makes a live scope catch up for a moment, which is not worth a line of its own.
        boolean further = furthestPhase == null || progress.phase().compareTo(furthestPhase) > 0;
        furthestPhase = further ? progress.phase() : furthestPhase;
        boolean busy = (furthestPhase != Phase.LIVE || behind) && progress.writes() != shownWrites;
        if (screen.isTerminal()) {
            screen.showBelow(isCopying(progress) ? "copying: " + bar.draw() : line);
        } else if (further || (!line.equals(shown) && hasPassed(busy ? BUSY_INTERVAL : QUIET_INTERVAL, shownAt))) {
            say(withCounts(line, word, progress).with("lagMillis", Math.max(0, lag.toMillis())));
            shown = line;
            shownWrites = progress.writes();
            shownAt = now();
        }
    }

    /** Returns whether the bar is worth more than the counts. */
    protected boolean isCopying(Progress progress) {
        return progress.phase() == Phase.COPYING;
    }

    @Override
    public synchronized void waiting(String obstacle) {
        if (!obstacle.equals(lastObstacle)) {
            lastObstacle = obstacle;
            say("Waiting: " + obstacle + ".");
        }
    }

    /** The attempts of one outage are many, so a kind of failure is told at once only the first time. */
    @Override
    public synchronized void retrying(PenstockException failure) {
        if (codesOfOutage.add(failure.code())) {
            remindedAt = now();
            say(warning("Retrying after ", failure));
        }
    }

    @Override
    public synchronized void stopped(@Nullable String savepoint) {
        end("stopped");
        say(
                savepoint == null
                        ? "Stopped without a savepoint. The next run resumes from the newest checkpoint."
                        : "Stopped with the savepoint " + savepoint.replaceFirst("^file:", ""));
    }

    /** Prints the last counts under that word, since the job has no phase any more. */
    public synchronized void end(String word) {
        clear();
        if (latest != null) {
            say(withCounts(word + ": " + counts(latest), word, latest));
            latest = null;
        }
    }

    /** Takes the rewritten line away, so that a job which has failed does not go on looking live. */
    public void clear() {
        screen.showBelow("");
    }

    public void say(String line) {
        say(Message.info(line));
    }

    public void say(Message message) {
        screen.print(format.apply(message));
    }

    public static String counts(Progress progress) {
        return String.format(
                Locale.ROOT,
                "%,d copied, %,d in, %,d out, %,d updated",
                progress.copiedRows(),
                progress.movedIn(),
                progress.movedOut(),
                progress.updated());
    }

    private static Message withCounts(String line, String phase, Progress progress) {
        return Message.info(line)
                .with("phase", phase)
                .with("copiedRows", progress.copiedRows())
                .with("movedIn", progress.movedIn())
                .with("movedOut", progress.movedOut())
                .with("updated", progress.updated());
    }

    private static Message warning(String opening, PenstockException failure) {
        return Message.warning(opening + failure.sentence()).with("code", failure.code());
    }

    private boolean hasPassed(Duration time, Instant since) {
        return !now().isBefore(since.plus(time));
    }

    private String timeSince(Instant start) {
        return Durations.brief(Duration.between(start, now()));
    }
}
