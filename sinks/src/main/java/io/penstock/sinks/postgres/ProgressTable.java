package io.penstock.sinks.postgres;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresCatalog;
import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import io.penstock.model.Phase;
import io.penstock.model.stream.Move;
import io.penstock.model.table.ScopeDefinition;
import io.penstock.model.table.TableName;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.TargetSession;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/** One pipeline's row in {@code penstock.progress}. Each write to it is conditional, which is what fences an older writer. */
final class ProgressTable {
    static final TableName NAME = new TableName(PostgresTarget.SCHEMA, "progress");

    private static final int FORMAT = 1;

    private static final String CREATE = """
            CREATE TABLE penstock.progress (
                name text COLLATE "C" PRIMARY KEY,
                format integer NOT NULL,
                lineage text NOT NULL,
                definition text NOT NULL,
                epoch bigint NOT NULL DEFAULT 0,
                phase text NOT NULL,
                log_position text,
                horizon text,
                source_time timestamptz,
                copied_rows bigint NOT NULL DEFAULT 0,
                moved_in bigint NOT NULL DEFAULT 0,
                moved_out bigint NOT NULL DEFAULT 0,
                updated bigint NOT NULL DEFAULT 0)
            """;

    private static final String ADVANCE = """
            UPDATE penstock.progress SET phase = ?, log_position = ?, horizon = ?, source_time = ?::timestamptz,
                moved_in = moved_in + ?, moved_out = moved_out + ?, updated = updated + ?
            WHERE name = ? AND lineage = ? AND epoch = ?
            """;

    private final Session session;
    private final String pipeline;

    ProgressTable(Session session, String pipeline) {
        this.session = session;
        this.pipeline = pipeline;
    }

    boolean exists() throws SQLException {
        return PostgresCatalog.findOid(session, NAME).isPresent();
    }

    void create() throws SQLException {
        session.execute(CREATE);
    }

    Optional<Progress> read() throws SQLException {
        return exists()
                ? session.queryFirst("SELECT * FROM penstock.progress WHERE name = ?", this::toProgress, pipeline)
                : Optional.empty();
    }

    /** Waits for a writer that is committing, and keeps the next one out until this transaction ends. */
    Optional<Progress> lock() throws SQLException {
        return exists()
                ? session.queryFirst(
                        "SELECT * FROM penstock.progress WHERE name = ? FOR UPDATE", this::toProgress, pipeline)
                : Optional.empty();
    }

    /** The definitions of the other pipelines that write to this database, by name. */
    Map<String, ScopeDefinition> others() throws SQLException {
        Map<String, ScopeDefinition> others = new TreeMap<>();
        if (exists()) {
            session.query(
                            "SELECT name, definition FROM penstock.progress WHERE name <> ? AND format = ?",
                            row -> Map.entry(row.getString(1), ScopeDefinition.parse(row.getString(2))),
                            pipeline,
                            FORMAT)
                    .forEach(other -> others.put(other.getKey(), other.getValue()));
        }
        return others;
    }

    void insert(String lineage, ScopeDefinition definition) throws SQLException {
        session.update(
                "INSERT INTO penstock.progress (name, format, lineage, definition, phase) VALUES (?, ?, ?, ?, ?)",
                pipeline,
                FORMAT,
                lineage,
                definition.text(),
                Phase.COPYING.label());
    }

    boolean delete() throws SQLException {
        return exists() && session.update("DELETE FROM penstock.progress WHERE name = ?", pipeline) > 0;
    }

    /** The copy writes in epoch zero. */
    long countCopied(String lineage, long rows) throws SQLException {
        return session.queryFirst(
                        "UPDATE penstock.progress SET copied_rows = copied_rows + ? WHERE name = ? AND lineage = ? AND epoch = 0 RETURNING copied_rows",
                        row -> row.getLong(1),
                        rows,
                        pipeline,
                        lineage)
                .orElseThrow(this::fenced);
    }

    void setEpoch(long epoch) throws SQLException {
        session.update("UPDATE penstock.progress SET epoch = ? WHERE name = ?", epoch, pipeline);
    }

    void advance(String lineage, long epoch, TargetSession.Advance advance) throws SQLException {
        long rows = session.update(
                ADVANCE,
                advance.phase().label(),
                advance.position(),
                advance.horizon(),
                Objects.toString(advance.sourceTime(), null),
                advance.moves().getOrDefault(Move.IN, 0L),
                advance.moves().getOrDefault(Move.OUT, 0L),
                advance.moves().getOrDefault(Move.STAYS, 0L),
                pipeline,
                lineage,
                epoch);
        if (rows == 0) {
            throw fenced();
        }
    }

    private PenstockException fenced() {
        return new PenstockException(
                ErrorCode.FENCED,
                "Cannot write to the target %s: a newer job has taken the pipeline %s over, or it was removed. Leave this one stopped."
                        .formatted(session.endpoint(), pipeline));
    }

    private Progress toProgress(ResultSet row) throws SQLException {
        if (row.getInt("format") != FORMAT) {
            throw new PenstockException(
                    ErrorCode.UNREADABLE_STATE,
                    "Cannot read the progress row of %s: it has format %d. Use the release that wrote it."
                            .formatted(pipeline, row.getInt("format")));
        }
        Timestamp sourceTime = row.getTimestamp("source_time");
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
