package io.penstock.dialects.postgres.connect;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Pooling;
import io.penstock.dialects.Session;
import io.penstock.model.access.Endpoint;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.postgresql.PGConnection;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;

/** Begins each transaction with SET LOCAL, for a connection that goes through a pooler such as PgBouncer. */
final class PostgresPooling implements Pooling {
    /** The URL's parameter by which the user vouches for a proxy. */
    static final String PARAMETER = "pool_mode";

    private final Session session;
    private final BaseConnection connection;
    private final Map<String, String> settings = new LinkedHashMap<>();

    PostgresPooling(Session session, Map<String, String> firstSettings) throws SQLException {
        this.session = session;
        this.connection = session.connection().unwrap(BaseConnection.class);
        // A default comes too late for the transaction that sets it.
        firstSettings.forEach(
                (name, value) -> settings.put(name.replace("default_transaction_", "transaction_"), value));
        // A prepared statement would stay behind on the server's connection.
        connection.setPrepareThreshold(0);
    }

    /**
     * A pooler logs a client in before it has a server's connection for it, and so makes up the process id. Whether it then keeps
     * one connection for the client, nothing shows.
     */
    static boolean isNeeded(Session session) throws SQLException {
        String mode = session.endpoint().parameters().get(PARAMETER);
        if (mode != null && !mode.equals("session") && !mode.equals("transaction")) {
            throw new PenstockException(
                    ErrorCode.BAD_PIPELINE_FILE,
                    "Cannot use the %s %s: %s must be session or transaction. Correct its URL."
                            .formatted(session.endpoint().role(), session.endpoint(), PARAMETER));
        }
        return mode != null
                ? mode.equals("transaction")
                : session.queryOne("SELECT pg_catalog.pg_backend_pid()", row -> row.getInt(1))
                        != session.connection().unwrap(PGConnection.class).getBackendPID();
    }

    static PenstockException refusalOfSource(Endpoint source) {
        return new PenstockException(
                ErrorCode.SERVER_SETTING,
                ("Cannot use the source %s: a connection pooler or proxy answers there, and reading the log takes sessions of its own."
                                + " Give the server's own host and port. For a proxy that passes replication on, and never shares a"
                                + " server's connection between clients, add %s=session to the URL.")
                        .formatted(source, PARAMETER));
    }

    @Override
    public void set(String name, String value) throws SQLException {
        session.execute(setLocal(name, value));
        settings.put(name, value);
    }

    @Override
    public <T> T withSettings(Session.Work<T> statement) throws SQLException {
        if (connection.getTransactionState() != TransactionState.IDLE) {
            return statement.run();
        }
        String all = settings.entrySet().stream()
                .map(setting -> setLocal(setting.getKey(), setting.getValue()))
                .collect(joining("; "));
        if (!connection.getAutoCommit()) {
            session.executeBare(all);
            return statement.run();
        }
        try (Transaction transaction = new Transaction()) {
            session.executeBare("BEGIN; " + all);
            return transaction.commitAfter(statement);
        }
    }

    private static String setLocal(String name, String value) {
        return "SET LOCAL %s = %s".formatted(name, value);
    }

    /** Stands in for autocommit. */
    private final class Transaction implements AutoCloseable {
        <T> T commitAfter(Session.Work<T> statement) throws SQLException {
            T result = statement.run();
            session.executeBare("COMMIT");
            return result;
        }

        @Override
        public void close() throws SQLException {
            if (connection.getTransactionState() != TransactionState.IDLE) {
                session.executeBare("ROLLBACK");
            }
        }
    }
}
