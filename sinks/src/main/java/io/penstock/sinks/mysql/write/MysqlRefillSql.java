package io.penstock.sinks.mysql.write;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.connect.MysqlErrors;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.model.table.TableName;
import io.penstock.sinks.sql.database.RefillSql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** The server checks a foreign key at each row, which no order of rows satisfies in a cycle. So the session has those checks off. */
public record MysqlRefillSql(Session session) implements RefillSql {

    /** TRUNCATE would commit. */
    @Override
    public void empty(TableName table) throws SQLException {
        session.execute("DELETE FROM " + MysqlSql.quote(table));
    }

    @Override
    public List<Long> insertTogether(List<String> statements) throws SQLException {
        List<Long> counts = new ArrayList<>();
        for (String statement : statements) {
            session.execute(statement);
            counts.add(session.queryOne("SELECT ROW_COUNT()", row -> row.getLong(1)));
        }
        return counts;
    }

    @Override
    public boolean skipsForeignKeys() {
        return true;
    }

    @Override
    public void dropTemporaryTables() {
        // The temporary tables go with the connection, and a proxy that shares its connections is refused.
    }

    @Override
    public String describe(SQLException failure) {
        return MysqlErrors.describe(failure);
    }
}
