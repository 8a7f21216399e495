package io.penstock.sinks.sql.database;

import io.penstock.dialects.Session;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Phase;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.stream.Move;
import io.penstock.model.table.TableName;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.TargetSession;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Calendar;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TimeZone;
import java.util.TreeMap;

/** One pipeline's row in the target's progress table. Each write to it is conditional, which is what fences an older writer. */
public final class ProgressTable {
    private static final int FORMAT = 1;
    private static final String CREATE = """
            CREATE TABLE %1$s (
                name %2$s PRIMARY KEY,
                format integer NOT NULL,
                lineage %3$s NOT NULL,
                definition %3$s NOT NULL,
                epoch bigint NOT NULL DEFAULT 0,
                phase %3$s NOT NULL,
                log_position %3$s,
                horizon %3$s,
                source_time %4$s,
                copied_rows bigint NOT NULL DEFAULT 0,
                moved_in bigint NOT NULL DEFAULT 0,
                moved_out bigint NOT NULL DEFAULT 0,
                updated bigint NOT NULL DEFAULT 0) %5$s
            """;
    private static final String ADVANCE = """
            UPDATE %s SET phase = ?, log_position = ?, horizon = ?, source_time = CAST(? AS %s),
                moved_in = moved_in + ?, moved_out = moved_out + ?, updated = updated + ?, copied_rows = copied_rows + ?
            WHERE name = ? AND lineage = ? AND epoch = ?
            """;

    /**
     * The table in one engine's SQL.
     *
     * @param nameType tells names apart by case
     * @param textType of any length, since a set of GTIDs grows without bound
     */
    public record Layout(String table, String nameType, String textType, String timeType, String options) {}

    private final Session session;
    private final String pipeline;
    private final Layout layout;
    private final Session.Work<Boolean> lookUp;
    private boolean seen;

    public ProgressTable(Session session, String pipeline, Layout layout, Session.Work<Boolean> lookUp) {
        this.session = session;
        this.pipeline = pipeline;
        this.layout = layout;
        this.lookUp = lookUp;
    }

    /** Returns the {@linkplain ScopeDefinition#targetNames names} of the tables that other pipelines keep in this database, by pipeline. */
    public Map<String, Set<TableName>> tablesOfOthers() throws SQLException {
        Map<String, Set<TableName>> others = new TreeMap<>();
        all().forEach((name, progress) ->
                others.put(name, ScopeDefinition.parse(progress.definition()).targetNames()));
        others.remove(pipeline);
        return others;
    }

    /** Returns the progress of every pipeline that writes to this database, by name. */
    public Map<String, Progress> all() throws SQLException {
        Map<String, Progress> all = new TreeMap<>();
        if (exists()) {
            session.query(
                            sql("SELECT * FROM %s WHERE format = ?"),
                            row -> Map.entry(row.getString("name"), toProgress(row)),
                            FORMAT)
                    .forEach(row -> all.put(row.getKey(), row.getValue()));
        }
        return all;
    }

    public String pipeline() {
        return pipeline;
    }

    public Layout layout() {
        return layout;
    }

    public void createIfMissing() throws SQLException {
        if (!exists()) {
            session.execute(CREATE.formatted(
                    layout.table(), layout.nameType(), layout.textType(), layout.timeType(), layout.options()));
            seen = true;
        }
    }

    public Optional<Progress> read() throws SQLException {
        return select("");
    }

    /** Waits for a writer that is committing, and keeps the next one out until this transaction ends. */
    public Optional<Progress> lock() throws SQLException {
        return select(" FOR UPDATE");
    }

    /** Locks as {@link #lock} does, for a writer that must still be the newest. */
    public void hold(String lineage, long epoch) throws SQLException {
        requireHeld(session.texts(
                        sql("SELECT epoch FROM %s WHERE name = ? AND lineage = ? AND epoch = ? FOR UPDATE"),
                        pipeline,
                        lineage,
                        epoch)
                .size());
    }

    public void setHorizon(String horizon) throws SQLException {
        session.update(sql("UPDATE %s SET horizon = ? WHERE name = ?"), horizon, pipeline);
    }

    public void insert(String lineage, ScopeDefinition definition) throws SQLException {
        session.update(
                sql("INSERT INTO %s (name, format, lineage, definition, phase) VALUES (?, ?, ?, ?, ?)"),
                pipeline,
                FORMAT,
                lineage,
                definition.text(),
                Phase.COPYING.label());
    }

    public void delete() throws SQLException {
        if (exists()) {
            session.update(sql("DELETE FROM %s WHERE name = ?"), pipeline);
        }
    }

    /** The copy writes in epoch zero. */
    public long countCopied(String lineage, long rows) throws SQLException {
        List<Long> counted = session.query(
                sql(
                        "UPDATE %1$s SET copied_rows = copied_rows + ? WHERE name = ? AND lineage = ? AND epoch = 0; SELECT copied_rows FROM %1$s WHERE name = ? AND lineage = ? AND epoch = 0"),
                row -> row.getLong(1),
                rows,
                pipeline,
                lineage,
                pipeline,
                lineage);
        requireHeld(counted.size());
        return counted.get(0);
    }

    /** Whether the target is still live is for the new writer to say: its tables may be others. */
    public void setEpoch(long epoch) throws SQLException {
        session.update(
                sql("UPDATE %s SET epoch = ?, phase = CASE WHEN phase = ? THEN ? ELSE phase END WHERE name = ?"),
                epoch,
                Phase.LIVE.label(),
                Phase.CATCHING_UP.label(),
                pipeline);
    }

    public void setLineage(String lineage) throws SQLException {
        session.update(sql("UPDATE %s SET lineage = ? WHERE name = ?"), lineage, pipeline);
    }

    /** Locks as {@link #hold} does, and returns the stored definition. */
    public ScopeDefinition lockDefinition(String lineage, long epoch) throws SQLException {
        Optional<Progress> progress =
                lock().filter(stored -> stored.lineage().equals(lineage) && stored.epoch() == epoch);
        requireHeld(progress.isPresent() ? 1 : 0);
        return ScopeDefinition.parse(progress.orElseThrow().definition());
    }

    public void setDefinition(ScopeDefinition definition) throws SQLException {
        session.update(sql("UPDATE %s SET definition = ? WHERE name = ?"), definition.text(), pipeline);
    }

    /** Every session is in UTC. */
    public void advance(String lineage, long epoch, TargetSession.Advance advance, Phase phase, long copiedRows)
            throws SQLException {
        Instant time = advance.sourceTime();
        requireHeld(session.update(
                ADVANCE.formatted(layout.table(), layout.timeType()),
                phase.label(),
                advance.position(),
                advance.horizon(),
                time == null
                        ? null
                        : DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(LocalDateTime.ofInstant(time, ZoneOffset.UTC)),
                advance.moves().getOrDefault(Move.IN, 0L),
                advance.moves().getOrDefault(Move.OUT, 0L),
                advance.moves().getOrDefault(Move.STAYS, 0L),
                copiedRows,
                pipeline,
                lineage,
                epoch));
    }

    private String sql(String template) {
        return template.formatted(layout.table());
    }

    /** Once the table has been found it is not looked for again, since Penstock never drops it. */
    private boolean exists() throws SQLException {
        seen = seen || lookUp.run();
        return seen;
    }

    private Optional<Progress> select(String locking) throws SQLException {
        try {
            return exists()
                    ? session.queryFirst(sql("SELECT * FROM %s WHERE name = ?") + locking, this::toProgress, pipeline)
                    : Optional.empty();
        } catch (SQLException e) {
            // Someone else may have dropped the table. Inside a transaction that has failed, nothing can be asked.
            seen = false;
            if (session.connection().isClosed() || !session.connection().getAutoCommit() || exists()) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private void requireHeld(long updatedRows) {
        if (updatedRows == 0) {
            throw new PenstockException(
                    ErrorCode.FENCED,
                    "Cannot write to the target %s: a newer job has taken the pipeline %s over, or it was removed. Leave this one stopped."
                            .formatted(session.endpoint(), pipeline));
        }
    }

    private Progress toProgress(ResultSet row) throws SQLException {
        if (row.getInt("format") != FORMAT) {
            throw new PenstockException(
                    ErrorCode.UNREADABLE_STATE,
                    "Cannot read the progress row of %s: it has format %d. Use the release that wrote it."
                            .formatted(pipeline, row.getInt("format")));
        }
        Timestamp sourceTime = row.getTimestamp(
                "source_time", Calendar.getInstance(TimeZone.getTimeZone(ZoneOffset.UTC), Locale.ROOT));
        return new Progress(
                row.getString("lineage"),
                row.getString("definition"),
                row.getLong("epoch"),
                Phase.ofLabel(row.getString("phase")),
                row.getString("log_position"),
                row.getString("horizon"),
                sourceTime == null ? null : sourceTime.toInstant(),
                row.getLong("copied_rows"),
                row.getLong("moved_in"),
                row.getLong("moved_out"),
                row.getLong("updated"));
    }
}
