package io.penstock.sinks.postgres.write;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.dialects.postgres.connect.PostgresErrors;
import io.penstock.model.table.TableName;
import io.penstock.sinks.sql.database.RefillSql;
import java.sql.SQLException;
import java.util.List;

/** Foreign keys are checked at the end of a statement, so all tables get their rows in one. */
public record PostgresRefillSql(Session session) implements RefillSql {

    @Override
    public void empty(TableName table) throws SQLException {
        session.execute("TRUNCATE " + PostgresSql.quote(table));
    }

    @Override
    public List<Long> insertTogether(List<String> statements) throws SQLException {
        return session.queryAsIs(
                "WITH %s %s ORDER BY 2"
                        .formatted(
                                PostgresSql.list(
                                        statements.size(),
                                        ", ",
                                        index -> "penstock_%d AS (%s RETURNING 1)"
                                                .formatted(index, statements.get(index))),
                                PostgresSql.list(
                                        statements.size(),
                                        " UNION ALL ",
                                        "SELECT count(*), %1$d FROM penstock_%1$d"::formatted)),
                row -> row.getLong(1));
    }

    @Override
    public boolean skipsForeignKeys() {
        return false;
    }

    @Override
    public void dropTemporaryTables() throws SQLException {
        session.execute("SET CONSTRAINTS ALL IMMEDIATE; DISCARD TEMP");
    }

    @Override
    public String describe(SQLException failure) {
        return PostgresErrors.describe(failure);
    }
}
