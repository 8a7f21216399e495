package io.penstock.flinkcdc.jdbc;

import io.penstock.model.access.Password;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientException;
import java.util.Properties;
import java.util.ServiceLoader;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A database that is known only through the driver in the user's jar. Its URL can hold a password, and is never printed. */
public record JdbcLogin(String url, String user, @Nullable Password password) implements Serializable {
    /** The classes of SQLSTATE for a lost connection, a deadlock, and a server that shuts down. */
    private static final Pattern PASSING = Pattern.compile("(08|40|57P).*");

    /** DriverManager would not see a driver in the job's class loader. */
    Connection connect() throws SQLException {
        Properties login = new Properties();
        login.setProperty("user", user);
        if (password != null) {
            login.setProperty("password", password.resolve());
        }
        for (Driver driver : ServiceLoader.load(Driver.class)) {
            if (driver.acceptsURL(url)) {
                Connection connection = driver.connect(url, login);
                connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
                return connection;
            }
        }
        throw new PenstockException(
                ErrorCode.BAD_OPTION,
                "Cannot use the source: no JDBC driver takes its URL. Correct the URL, or put the driver in the job's jar.");
    }

    /** The driver's own message is left out, since it can quote a value or the URL. */
    static PenstockException failure(String action, SQLException cause) {
        String state = String.valueOf(cause.getSQLState());
        boolean passing = cause instanceof SQLRecoverableException
                || cause instanceof SQLTransientException
                || PASSING.matcher(state).matches();
        return new PenstockException(
                passing
                        ? ErrorCode.UNREACHABLE
                        : state.startsWith("28") ? ErrorCode.LOGIN_FAILED : ErrorCode.SERVER_ERROR,
                "Cannot %s: the source gave SQLSTATE %s, error %d. See its log."
                        .formatted(action, state, cause.getErrorCode()));
    }

    @Override
    public String toString() {
        return "a JDBC login of " + user;
    }
}
