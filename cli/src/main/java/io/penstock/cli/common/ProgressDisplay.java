package io.penstock.cli.common;

import io.penstock.job.run.RunListener;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Phase;
import io.penstock.model.time.Deadline;
import io.penstock.sinks.engine.Progress;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Shows a run's progress: one line that is rewritten on a terminal, and now and then a plain line elsewhere. */
public class ProgressDisplay implements RunListener {
    private static final String CLEAR_LINE = "\r\u001b[K";
    private static final Duration BUSY_INTERVAL = Duration.ofSeconds(3);
    private static final long NOTABLE_LAG_SECONDS = 10;
    private static final Duration LIVE_INTERVAL = Duration.ofSeconds(30);

    private final PrintWriter out;
    private final boolean terminal;

    private long estimatedRows;
    private boolean lineIsOpen;
    private @Nullable Phase furthestPhase;
    private String latest = "";
    private String shown = "";
    private String lastObstacle = "";
    private Deadline nextPlainLine = Deadline.after(Duration.ZERO);

    public ProgressDisplay(PrintWriter out, boolean terminal) {
        this.out = out;
        this.terminal = terminal;
    }

    @SuppressWarnings("SystemConsoleNull") // The launcher asks for the console that is null without a terminal.
    public static boolean isTerminal() {
        return System.console() != null;
    }

    /** False for work whose rows are old by nature. */
    public boolean tellsLag() {
        return true;
    }

    public synchronized void expect(long rows) {
        estimatedRows = rows;
    }

    @Override
    public synchronized void progress(Progress progress) {
        Instant current = progress.sourceTime();
        long lagSeconds = current == null || !tellsLag()
                ? 0
                : Duration.between(current, Instant.now()).toSeconds();
        String behind =
                lagSeconds < NOTABLE_LAG_SECONDS ? "" : String.format(Locale.ROOT, "; %,d s behind", lagSeconds);
        latest = progress.phase() == Phase.COPYING
                ? String.format(
                        Locale.ROOT,
                        "copying: %,d of about %,d rows",
                        progress.copiedRows(),
                        Math.max(estimatedRows, progress.copiedRows()))
                : progress.phase().label() + ": " + counts(progress) + behind;
        // Each read-back makes a live scope catch up for a moment, which is not worth a line of its own.
        boolean further = furthestPhase == null || progress.phase().compareTo(furthestPhase) > 0;
        if (further) {
            furthestPhase = progress.phase();
        }
        if (!latest.equals(shown) && (terminal || further || nextPlainLine.hasPassed())) {
            show();
            nextPlainLine =
                    Deadline.after(furthestPhase == Phase.LIVE && behind.isEmpty() ? LIVE_INTERVAL : BUSY_INTERVAL);
        }
    }

    @Override
    public void waiting(String obstacle) {
        if (!obstacle.equals(lastObstacle)) {
            lastObstacle = obstacle;
            say("Waiting: " + obstacle + ".");
        }
    }

    @Override
    public void retrying(PenstockException failure) {
        say("Retrying after " + failure.sentence());
    }

    @Override
    public synchronized void stopped(@Nullable String savepoint) {
        showLatest();
        say(
                savepoint == null
                        ? "Stopped without a savepoint. The next run resumes from the newest checkpoint."
                        : "Stopped with the savepoint " + savepoint.replaceFirst("^file:", ""));
    }

    public synchronized void showLatest() {
        if (!latest.equals(shown)) {
            show();
        }
    }

    public synchronized void say(String line) {
        endLine();
        out.println(line);
    }

    public synchronized void endLine() {
        if (lineIsOpen) {
            out.println();
            lineIsOpen = false;
        }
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

    private void show() {
        shown = latest;
        lineIsOpen = terminal;
        out.print(terminal ? CLEAR_LINE + latest : latest + System.lineSeparator());
        out.flush();
    }
}
