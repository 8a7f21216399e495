package io.penstock.cli.cutover;

import io.penstock.cli.common.Screen;
import io.penstock.cli.verify.TableReport;
import io.penstock.cli.verify.VerifyCommand;
import io.penstock.job.link.LinkText;
import io.penstock.model.structure.SchemaDifference;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Prints a cutover's steps for people, and reads their confirmation. */
final class CutoverDisplay implements Cutover.Listener {
    private final PrintWriter out;
    private final @Nullable PrintWriter besideJson;
    private final Duration quiet;
    private @Nullable InputStream unconfirmed;

    /**
     * @param besideJson if the output is JSON, where to ask that writes be stopped; else null
     * @param confirmation where the user presses Enter; null if that is not waited for
     */
    CutoverDisplay(
            PrintWriter out, @Nullable PrintWriter besideJson, Duration quiet, @Nullable InputStream confirmation) {
        this.out = besideJson == null ? out : new PrintWriter(Writer.nullWriter());
        this.besideJson = besideJson;
        this.quiet = quiet;
        this.unconfirmed = confirmation;
    }

    @Override
    public void step(String what) {
        out.println(what);
        out.flush();
    }

    @Override
    public void verified(TableReport table) {
        VerifyCommand.print(table, out);
    }

    @Override
    public void askToStopWrites(boolean areGoingOn) {
        PrintWriter reader = besideJson != null && (areGoingOn || unconfirmed != null) ? besideJson : out;
        // A key that was pressed during the long first check says nothing of writes.
        if (unconfirmed != null && Screen.hasTerminal()) {
            skipTyped(unconfirmed);
        }
        reader.printf(
                "Stop the application's writes now%s. Waiting until no row in scope has changed for %s s.%n",
                unconfirmed != null ? ", and then press Enter" : areGoingOn ? "" : ", if you have not yet",
                BigDecimal.valueOf(quiet.toMillis(), 3).stripTrailingZeros().toPlainString());
        reader.flush();
    }

    @Override
    public boolean hasConfirmed() {
        if (unconfirmed != null && skipTyped(unconfirmed)) {
            unconfirmed = null;
        }
        return unconfirmed == null;
    }

    void print(Cutover.Report report, boolean hasOthers, boolean createsAll) {
        Cutover.Pause pause = report.pause();
        if (pause != null && pause.changedRows() > 0 && report.verification().sum(TableReport::repaired) == 0) {
            out.println("The target equals the source, also in the rows that have changed meanwhile.");
        } else {
            VerifyCommand.printSummary(report.verification(), out);
        }
        report.unsynced().forEach(out::println);
        for (SchemaDifference difference : report.schema()) {
            out.println("Schema: " + difference.what());
            if (difference.sql() != null) {
                difference.sql().lines().forEach(line -> out.println("  " + line));
            }
        }
        report.grantsToCompareCode()
                .forEach(grant -> out.println(
                        "Not compared: the views, routines, triggers and events that the source's account cannot see. On the source: "
                                + grant));
        report.dangling().forEach(this::print);
        if (pause == null) {
            printRefusal(report, createsAll);
            return;
        }
        report.counters().forEach(this::print);
        if (report.savepoint() != null) {
            out.println("Stopped the job, with the savepoint " + report.savepoint());
        }
        out.printf(Locale.ROOT, "Writes had to be stopped for %.1f s.%n", pause.millis() / 1000.0);
        out.println("The target is ready for the application's writes. Once you are sure of it, "
                + (hasOthers ? "take the scope out of the file." : "run `penstock remove FILE`."));
    }

    private void printRefusal(Cutover.Report report, boolean createsAll) {
        StringBuilder line = new StringBuilder("Nothing was cut over.");
        if (!report.verification().ok() || !report.verification().staleCopies().isEmpty()) {
            line.append(" To mend those rows first, run `penstock ... --repair`.");
        }
        if (report.refused().contains(Cutover.Flaw.SCHEMA)) {
            line.append(
                    report.unsynced().isEmpty()
                            ? " Give the target what it lacks, with the statements above where there are any%s, or go on without that with `penstock ... --accept schema`."
                                    .formatted(createsAll ? "" : " or with `create: full`")
                            : " Have each table synced or give it `skip: true`, and give the target what it lacks; or go on without all that with `penstock ... --accept schema`.");
        }
        if (report.refused().contains(Cutover.Flaw.DANGLING)) {
            Dangling first = report.dangling().get(0);
            line.append(
                    " For the dangling rows, have the file take their parents too, as with `referenced-by: %s` in the entry of %s, or go on with `penstock ... --accept dangling`."
                            .formatted(LinkText.scalar(first.table()), first.parent()));
        }
        out.println(line);
    }

    private void print(Counters.Setting counter) {
        out.printf(
                "%s %s%n",
                counter.column() == null ? "The sequence " + counter.table() : counter.table() + "." + counter.column(),
                counter.next() == null
                        ? "has no sequence or AUTO_INCREMENT on the target, so inserts must give its value."
                        : "goes on from " + counter.next() + ".");
    }

    private void print(Dangling dangling) {
        out.printf(
                Locale.ROOT,
                "Dangling: %s (%s) refers to no row of %s in %,d %s%s. The foreign key %s is %s.%n",
                dangling.table(),
                String.join(", ", dangling.columns()),
                dangling.parent(),
                dangling.rows(),
                dangling.rows() == 1 ? "row" : "rows",
                dangling.keys().isEmpty() ? "" : ", such as " + String.join(", ", dangling.keys()),
                dangling.foreignKey(),
                dangling.declared() ? "on the target" : "only on the source");
    }

    /** Returns whether anything had been typed. */
    private static boolean skipTyped(InputStream input) {
        try {
            return input.readNBytes(input.available()).length > 0;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
