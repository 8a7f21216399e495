package io.penstock.cli.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.backup.manifest.Json;
import io.penstock.job.history.ChangeHistory;
import io.penstock.job.history.ChangeQuery;
import io.penstock.job.history.RowChange;
import io.penstock.model.error.Counts;
import io.penstock.model.error.Shell;
import java.io.PrintWriter;
import java.time.Instant;

/** Prints the changes as they are found. For people it ends with what the list cannot hold, and with how to undo its largest delete. */
final class ChangeListing {
    private final PrintWriter out;
    private final PrintWriter rows;
    private final boolean json;
    private long changes;
    private String commit = "";
    private long deletes;
    private String worstCommit = "";
    private long mostDeletes;

    ChangeListing(PrintWriter out, PrintWriter rows, boolean json) {
        this.rows = rows;
        this.out = out;
        this.json = json;
    }

    /** Rows are JSON for people too, so that no value can pass for a line of ours. */
    void print(RowChange change) {
        if (json) {
            rows.print((changes == 0 ? "[\n" : ",\n") + text(change));
        } else {
            rows.print("%s  commit %s  %s  %s\n%s%s"
                    .formatted(
                            change.time(),
                            change.commit(),
                            change.op(),
                            text(change.key()),
                            change.before() == null ? "" : "  before " + text(change.before()) + "\n",
                            change.after() == null ? "" : "  after  " + text(change.after()) + "\n"));
        }
        changes++;
        deletes = (change.commit().equals(commit) ? deletes : 0) + (change.after() == null ? 1 : 0);
        commit = change.commit();
        if (deletes > 0 && deletes >= mostDeletes) {
            mostDeletes = deletes;
            worstCommit = commit;
        }
    }

    void end(ChangeHistory history, ChangeQuery query) {
        if (json) {
            out.println(changes == 0 ? "[]" : "\n]");
            return;
        }
        out.printf("Found %s of %s.%n", Counts.of(changes, "change"), history.table());
        if (history.first().times().firstCommit() > query.sinceMillis()) {
            out.printf(
                    "The backup begins at %s.%n",
                    Instant.ofEpochMilli(history.first().times().firstCommit()));
        }
        long endMillis = Math.max(
                history.last().times().lastCommit(), history.last().times().currentAsOf());
        if (endMillis < query.untilMillis()) {
            out.println(
                    "It is whole up to %s. Later changes are in the open window, which `penstock savepoint FILE` closes, with the pipeline file as FILE."
                            .formatted(Instant.ofEpochMilli(endMillis)));
        }
        if (mostDeletes > 0) {
            out.printf(
                    "Commit %s removed the most: %s. A changed key counts as removed too, and a delete that cascaded needs its other tables in --tables.%n",
                    worstCommit, Counts.of(mostDeletes, "row"));
            out.println(
                    "To put back every row that the table had before it and lacks now, run `penstock restore BACKUP --missing-only --tables %s --before-commit %s --target URL` with the source's URL."
                            .formatted(Shell.word(history.table()), worstCommit));
        }
    }

    private static String text(Object value) {
        return new String(Json.write(value), UTF_8);
    }
}
