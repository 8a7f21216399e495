package io.penstock.dialects;

import static java.util.stream.Collectors.joining;

import io.penstock.model.access.Endpoint;
import io.penstock.model.error.PenstockException;
import io.penstock.model.row.Row;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A connection to a source or target, with the few shapes of query that we use. One thread at a time uses it. */
public final class Session implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Session.class);

    private final Connection connection;
    private final Endpoint endpoint;
    private final ErrorTranslator errors;
    private final UnaryOperator<String> hints;
    private final Map<String, String> fixedTexts = new HashMap<>();
    private @Nullable Pooling pooling;

    @FunctionalInterface
    public interface ErrorTranslator {
        PenstockException translate(Endpoint endpoint, String action, SQLException failure);
    }

    @FunctionalInterface
    public interface RowMapper<T> {
        T map(ResultSet row) throws SQLException;
    }

    @FunctionalInterface
    public interface Work<T> {
        T run() throws SQLException;
    }

    @FunctionalInterface
    public interface Step {
        void run() throws SQLException;
    }

    public Session(Connection connection, Endpoint endpoint, ErrorTranslator errors) {
        this(connection, endpoint, errors, sql -> sql);
    }

    /** The hints are added to the text of every query. */
    public Session(Connection connection, Endpoint endpoint, ErrorTranslator errors, UnaryOperator<String> hints) {
        this.hints = hints;
        this.connection = connection;
        this.endpoint = endpoint;
        this.errors = errors;
    }

    /** This must be called before the session's first setting. */
    public void useThroughPooler(Pooling how) {
        pooling = how;
    }

    public boolean isPooled() {
        return pooling != null;
    }

    /**
     * Changes a setting for the rest of the session. A plain SET would reach the other clients of a pooler, and not our next
     * transaction.
     *
     * @param value as SQL; {@code DEFAULT} resets it
     */
    public void set(String name, String value) throws SQLException {
        if (pooling != null) {
            pooling.set(name, value);
        } else {
            execute("SET %s = %s".formatted(name, value));
        }
    }

    /** Works like {@link #set(String, String)} for each, in one round trip where it can. */
    public void set(Map<String, String> values) throws SQLException {
        if (pooling == null) {
            execute(values.entrySet().stream()
                    .map(value -> "SET %s = %s".formatted(value.getKey(), value.getValue()))
                    .collect(joining("; ")));
            return;
        }
        for (Map.Entry<String, String> value : values.entrySet()) {
            pooling.set(value.getKey(), value.getValue());
        }
    }

    /** A statement that is sent on the connection directly belongs inside {@link #withSettings}. */
    public Connection connection() {
        return connection;
    }

    /** Behind a pooler, the work is all in one transaction. */
    public <T> T withSettings(Work<T> work) throws SQLException {
        return pooling == null ? work.run() : pooling.withSettings(work);
    }

    /** Returns the connection, with the session's settings in force. Autocommit must be off. */
    public Connection transaction() throws SQLException {
        return withSettings(() -> connection);
    }

    /** Adds the hints to a query that its user sends by itself. */
    public String withHints(String sql) {
        return hints.apply(sql);
    }

    public Endpoint endpoint() {
        return endpoint;
    }

    /** Runs the work, and turns its failure into a sentence that begins "Cannot {@code action}". */
    public <T> T call(String action, Work<T> work) {
        try {
            return work.run();
        } catch (SQLException e) {
            throw failure(action, e);
        }
    }

    /** Builds what is to own this session, and closes the session if that fails. */
    public <T> T handTo(String action, Work<T> owner) {
        try {
            return call(action, owner);
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    public void run(String action, Step step) {
        try {
            step.run();
        } catch (SQLException e) {
            throw failure(action, e);
        }
    }

    public PenstockException failure(String action, SQLException cause) {
        return errors.translate(endpoint, action, cause);
    }

    /** Sends the text as it is. */
    public void execute(String sql) throws SQLException {
        withSettings(() -> {
            executeBare(sql);
            return true;
        });
    }

    /** Runs a statement that cannot be in a transaction. Behind a pooler, none of the session's settings holds for it. */
    public void executeBare(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(sql);
        }
    }

    public long update(String sql, @Nullable Object... parameters) throws SQLException {
        return withSettings(() -> {
            try (PreparedStatement statement = connection.prepareStatement(sql)) {
                bind(statement, parameters);
                return statement.executeLargeUpdate();
            }
        });
    }

    /** Of several statements in one text, which travel together, the first that gives rows is read. */
    public <T> List<T> query(String sql, RowMapper<T> mapper, @Nullable Object... parameters) throws SQLException {
        return withSettings(() -> {
            try (PreparedStatement statement = connection.prepareStatement(withHints(sql))) {
                bind(statement, parameters);
                boolean hasRows = statement.execute();
                while (!hasRows && statement.getUpdateCount() != -1) {
                    hasRows = statement.getMoreResults();
                }
                return readAll(statement.getResultSet(), mapper);
            }
        });
    }

    /** Sends the text as it is, so that a user's own SQL may stand in it. */
    public <T> List<T> queryAsIs(String sql, RowMapper<T> mapper) throws SQLException {
        return withSettings(() -> {
            try (Statement statement = connection.createStatement()) {
                statement.setEscapeProcessing(false);
                return readAll(statement.executeQuery(withHints(sql)), mapper);
            }
        });
    }

    public <T> Optional<T> queryFirst(String sql, RowMapper<T> mapper, @Nullable Object... parameters)
            throws SQLException {
        return query(sql, mapper, parameters).stream().findFirst();
    }

    /** The query must always give a row. */
    public <T> T queryOne(String sql, RowMapper<T> mapper, @Nullable Object... parameters) throws SQLException {
        return queryFirst(sql, mapper, parameters).orElseThrow();
    }

    public List<String> texts(String sql, @Nullable Object... parameters) throws SQLException {
        return query(sql, row -> row.getString(1), parameters);
    }

    public String text(String sql, @Nullable Object... parameters) throws SQLException {
        return queryOne(sql, row -> row.getString(1), parameters);
    }

    /** Asks the server only once, for what stays the same while a connection lasts. */
    public String fixedText(String sql) throws SQLException {
        String text = fixedTexts.get(sql);
        if (text == null) {
            text = text(sql);
            fixedTexts.put(sql, text);
        }
        return text;
    }

    public boolean holds(String sql, @Nullable Object... parameters) throws SQLException {
        return queryOne(sql, row -> row.getBoolean(1), parameters);
    }

    /** Returns the result's current row, as the server's own text. */
    public static Row toRow(ResultSet result) throws SQLException {
        byte[][] cells = new byte[result.getMetaData().getColumnCount()][];
        for (int place = 0; place < cells.length; place++) {
            cells[place] = Row.cellOf(result.getString(place + 1));
        }
        return new Row(cells);
    }

    /** Ends the connection, and whatever it is waiting for. Any thread may call this. */
    public void abort() {
        try {
            connection.abort(Runnable::run);
        } catch (SQLException e) {
            LOG.debug("Cannot abort the connection to {}", endpoint, e);
        }
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            LOG.debug("Cannot close the connection to {}", endpoint, e);
        }
    }

    private static <T> List<T> readAll(ResultSet rows, RowMapper<T> mapper) throws SQLException {
        try (rows) {
            List<T> results = new ArrayList<>();
            while (rows.next()) {
                results.add(mapper.map(rows));
            }
            return results;
        }
    }

    private static void bind(PreparedStatement statement, @Nullable Object[] parameters) throws SQLException {
        for (int index = 0; index < parameters.length; index++) {
            statement.setObject(index + 1, parameters[index]);
        }
    }
}
