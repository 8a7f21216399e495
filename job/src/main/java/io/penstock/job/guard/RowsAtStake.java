package io.penstock.job.guard;

import static java.util.stream.Collectors.joining;

import io.penstock.job.engines.Streams;
import io.penstock.model.access.Endpoint;
import io.penstock.model.error.Counts;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.DatabaseAdmin;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.Replacement;
import io.penstock.sinks.engine.TargetAdmin;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** The rows that a command would have to delete before it could write its own. */
public final class RowsAtStake {
    /** An installer seeds at most about this many rows. More than that is somebody's data. */
    private static final long MAX_UNFORCED_ROWS = 1000;

    private static final long MAX_COUNTED_ROWS = 10_000_000;
    private static final int MAX_NAMED_TABLES = 5;

    private final Endpoint endpoint;
    private final Map<TableName, Long> byTable;
    private final long foreign;

    private RowsAtStake(Endpoint endpoint, Map<TableName, Long> byTable, long foreign) {
        this.endpoint = endpoint;
        this.byTable = byTable;
        this.foreign = foreign;
    }

    /** The progress is that of the run whose rows count as Penstock's own, if there is one. With {@code ownsAll}, so does every other row of its tables. */
    static RowsAtStake count(
            TargetAdmin target, Endpoint endpoint, Scope tables, Optional<Progress> own, boolean ownsAll) {
        ScopeDefinition written = own.map(progress -> ScopeDefinition.parse(progress.definition()))
                .orElse(ScopeDefinition.EMPTY);
        Map<TableName, Long> byTable = new LinkedHashMap<>();
        long inOwnTables = 0;
        long asRestored = 0;
        for (TablePlan table : tables.tables()) {
            // The target's own check reports a table that cannot be read, with the grant that it needs.
            long rows = new Findings()
                    .find(() -> target.countRows(table, MAX_COUNTED_ROWS))
                    .orElse(0L);
            if (rows > 0) {
                byTable.put(table.targetName(), rows);
                if (written.hasPlaced(table)) {
                    inOwnTables += rows;
                } else if (target instanceof DatabaseAdmin database
                        && new Findings()
                                .find(() -> database.isAsRestored(table))
                                .orElse(false)) {
                    asRestored += rows;
                }
            }
        }
        // Beyond all that the run has ever inserted, the rows in its tables are someone else's too.
        long inserted = ownsAll
                ? inOwnTables
                : own.map(progress -> progress.copiedRows() + progress.movedIn())
                        .orElse(0L);
        return new RowsAtStake(endpoint, byTable, sum(byTable) - asRestored - Math.min(inOwnTables, inserted));
    }

    public boolean isEmpty() {
        return byTable.isEmpty();
    }

    /** Notes what is about to go, table by table, or reports that the consent does not cover it. */
    public Replacement agree(Consent consent, Findings findings) {
        if (!isEmpty() && !consent.replaces()) {
            findings.problem(
                    ErrorCode.TARGET_NOT_EMPTY,
                    "Cannot write to the target %s: it already holds rows (%s). Check that it is the right %s. %s"
                            .formatted(endpoint, summary(), kind(), advice()));
            return Replacement.NONE;
        }
        byTable.forEach((table, rows) -> findings.note("Target: delete %s of %s".formatted(describe(rows), table)));
        if (consent == Consent.OWN_ROWS && foreign > 0) {
            findings.problem(
                    ErrorCode.TARGET_NOT_EMPTY,
                    "Cannot write to the target %s: it holds %s that Penstock has no record of writing. Empty its tables yourself (%s), or choose another database."
                            .formatted(endpoint, describe(foreign), summary()));
        } else if (consent == Consent.REPLACE && foreign > MAX_UNFORCED_ROWS) {
            findings.problem(
                    ErrorCode.NEEDS_CONSENT,
                    "Cannot replace the rows of the target %s (%s): that would delete %s that Penstock has no record of writing. Make sure that this is not the source, nor any %s in use. Then run `penstock ... --replace --force`."
                            .formatted(endpoint, summary(), describe(foreign), kind()));
        }
        return new Replacement(consent.replaces(), byTable.keySet());
    }

    /** Returns the only sentence that advises {@code --replace} for a target's rows. */
    public String advice() {
        return "With %s, Penstock deletes %s there%s."
                .formatted(
                        foreign > MAX_UNFORCED_ROWS ? "`penstock ... --replace --force`" : "`penstock ... --replace`",
                        describe(sum(byTable)),
                        foreign == 0
                                ? ""
                                : ", and it has no record of writing "
                                        + (foreign == sum(byTable) ? "any of them" : describe(foreign)));
    }

    private String kind() {
        return Streams.isStream(endpoint) ? "stream" : "database";
    }

    boolean hasForeign() {
        return foreign > 0;
    }

    /** The largest tables come first. */
    private String summary() {
        return byTable.entrySet().stream()
                        .sorted(Map.Entry.<TableName, Long>comparingByValue().reversed())
                        .limit(MAX_NAMED_TABLES)
                        .map(table -> describe(table.getValue()) + " in " + table.getKey())
                        .collect(joining(", "))
                + (byTable.size() > MAX_NAMED_TABLES ? ", and more in other tables" : "");
    }

    private static String describe(long rows) {
        return (rows >= MAX_COUNTED_ROWS ? "at least " : "") + Counts.of(rows, "row");
    }

    private static long sum(Map<TableName, Long> byTable) {
        return byTable.values().stream().mapToLong(Long::longValue).sum();
    }
}
