package io.penstock.sinks.mysql.ddl;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.syntax.CodeText;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.model.table.TableName;
import java.sql.SQLException;
import java.util.List;

/** Runs what {@link MysqlCodeSql} has worded, and leaves the session as it was. */
record CodeRunner(Session session) {
    /** @param table a trigger's */
    void run(TableName table, String sql) throws SQLException {
        String completed = withOrder(table, sql);
        String database = MysqlCatalog.database(session);
        session.execute("SET @penstock_mode = @@sql_mode, @penstock_collation = @@collation_connection");
        try {
            session.execute(completed);
        } finally {
            session.execute("SET sql_mode = @penstock_mode, collation_connection = @penstock_collation; USE "
                    + MysqlSql.quote(database));
        }
    }

    /** A trigger that is made again would otherwise fire last. */
    private String withOrder(TableName table, String sql) throws SQLException {
        CodeText text = new CodeText(sql, "");
        Tokens tokens = text.tokens();
        int clause = tokens.find("EACH") + 2;
        if (!tokens.at(clause).is("PRECEDES")) {
            return sql;
        }
        List<String> held = MysqlCatalog.triggers(session, table);
        int body = clause + tokens.from(clause).find("IF");
        String order = tokens.slice(clause + 1, body).split(",").stream()
                .map(name -> name.at(0).text())
                .filter(held::contains)
                .findFirst()
                .map(name -> " PRECEDES %s ".formatted(MysqlSql.quote(name)))
                .orElse(" ");
        return text.between(0, clause) + order + text.from(body);
    }
}
