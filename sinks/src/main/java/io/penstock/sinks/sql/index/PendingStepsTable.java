package io.penstock.sinks.sql.index;

import io.penstock.dialects.Session;
import io.penstock.model.position.Phase;
import io.penstock.model.table.TableName;
import io.penstock.sinks.engine.BuildStatus;
import io.penstock.sinks.sql.database.BuildStep;
import io.penstock.sinks.sql.database.OwnTable;
import io.penstock.sinks.sql.database.ProgressTable;
import io.penstock.sinks.sql.database.TargetDatabase;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one pipeline has yet to build on the target, and what it has left out. It is written with the tables, so it knows after
 * any crash which of them are ours. No other role can write to it, which matters because it holds statements.
 */
public final class PendingStepsTable {
    private static final int FORMAT = 1;
    private static final int ROWS_TO_A_STATEMENT = 200;
    private static final String COLUMNS = """
            place integer PRIMARY KEY,
            format integer NOT NULL,
            table_id bigint NOT NULL,
            table_schema %1$s NOT NULL,
            table_name %1$s NOT NULL,
            what %1$s NOT NULL,
            kind %1$s NOT NULL,
            object_name %1$s NOT NULL,
            statement %1$s NOT NULL,
            at_once boolean NOT NULL,
            refutation %1$s,
            reason %1$s
            """;

    private final Session session;
    private final OwnTable table;
    private final ProgressTable progress;

    public PendingStepsTable(TargetDatabase database) {
        this.session = database.session();
        this.table = new OwnTable(database, "build", FORMAT);
        this.progress = database.progress();
    }

    /** By place, in order. A step that is done has no row. */
    Map<Integer, BuildStep> read() throws SQLException {
        Map<Integer, BuildStep> steps = new TreeMap<>();
        if (table.exists()) {
            session.query(table.sql("SELECT * FROM %s"), row -> Map.entry(row.getInt("place"), toStep(row)))
                    .forEach(step -> steps.put(step.getKey(), step.getValue()));
        }
        return steps;
    }

    public BuildStatus status() throws SQLException {
        Collection<BuildStep> steps = read().values();
        return new BuildStatus(
                steps.stream()
                        .filter(BuildStep::isPending)
                        .map(BuildStep::what)
                        .distinct()
                        .toList(),
                steps.stream()
                        .filter(BuildStep::isPending)
                        .findFirst()
                        .map(BuildStep::reason)
                        .orElse(null),
                steps.stream()
                        .filter(step -> !step.isPending())
                        .map(BuildStep::withReason)
                        .toList());
    }

    void replace(List<BuildStep> steps) throws SQLException {
        if (table.exists()) {
            session.execute(table.sql("DELETE FROM %s"));
        } else if (!steps.isEmpty()) {
            table.createIfMissing(COLUMNS);
        }
        for (int first = 0; first < steps.size(); first += ROWS_TO_A_STATEMENT) {
            int end = Math.min(first + ROWS_TO_A_STATEMENT, steps.size());
            session.update(
                    table.sql("INSERT INTO %s VALUES ")
                            + String.join(
                                    ", ", Collections.nCopies(end - first, "(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")),
                    IntStream.range(first, end)
                            .boxed()
                            .flatMap(place -> cells(place, steps.get(place)))
                            .toArray());
        }
    }

    void done(int place) throws SQLException {
        session.update(table.sql("DELETE FROM %s WHERE place = ?"), place);
    }

    void noteObstacle(int place, String reason) throws SQLException {
        session.update(table.sql("UPDATE %s SET reason = ? WHERE place = ?"), reason, place);
    }

    /** The steps that rest on it go first, so that a crash in between leaves none of them to run. */
    void leaveOut(int place, BuildStep step, String reason) throws SQLException {
        session.update(
                table.sql("DELETE FROM %s WHERE place > ? AND table_id = ? AND what = ?"),
                place,
                step.tableId(),
                step.what());
        session.update(
                table.sql("UPDATE %s SET kind = ?, reason = ? WHERE place = ?"),
                BuildStep.Kind.LEFT_OUT.name(),
                reason,
                place);
    }

    /** The pipeline's phase in the very snapshot in which the query gives a row; empty if it gives none. */
    Optional<Phase> phaseIfAny(String query) throws SQLException {
        return session.queryFirst(
                "SELECT phase FROM %s WHERE name = ? AND EXISTS (%s)"
                        .formatted(progress.layout().table(), query),
                row -> Phase.ofLabel(row.getString(1)),
                progress.pipeline());
    }

    void drop() throws SQLException {
        table.drop();
    }

    private static Stream<@Nullable Object> cells(int place, BuildStep step) {
        return Arrays.stream(new @Nullable Object[] {
            place,
            FORMAT,
            step.tableId(),
            step.table().schema(),
            step.table().name(),
            step.what(),
            step.kind().name(),
            step.name(),
            step.sql(),
            step.atOnce(),
            step.refutation(),
            step.reason()
        });
    }

    private BuildStep toStep(ResultSet row) throws SQLException {
        table.requireFormat(row);
        return new BuildStep(
                row.getLong("table_id"),
                new TableName(row.getString("table_schema"), row.getString("table_name")),
                row.getString("what"),
                BuildStep.Kind.valueOf(row.getString("kind")),
                row.getString("object_name"),
                row.getString("statement"),
                row.getBoolean("at_once"),
                row.getString("refutation"),
                row.getString("reason"));
    }
}
