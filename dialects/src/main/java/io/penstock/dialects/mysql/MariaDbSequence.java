package io.penstock.dialects.mysql;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.dialects.plain.Counter;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.table.TableName;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;

/** A SEQUENCE. Only the end of its cache can be read, so its next value may be further than the one that it would give. */
record MariaDbSequence(Session session, TableName sequence) implements Counter {
    static List<Counter> all(Session session, Set<String> databases) throws SQLException {
        if (!MysqlConnector.isMariaDb(session)) {
            return List.of();
        }
        String database = MysqlCatalog.database(session);
        return session
                .query(
                        "SELECT table_schema, table_name FROM information_schema.tables WHERE table_type = 'SEQUENCE' ORDER BY 1, 2",
                        row -> new TableName(row.getString(1), row.getString(2)).relativeTo(database))
                .stream()
                .filter(name -> databases.contains(name.schema()))
                .<Counter>map(name -> new MariaDbSequence(session, name))
                .toList();
    }

    /** Zero stands for the server's setting, which is one as a rule. */
    @Override
    public long increment() {
        long own = read("increment").longValue();
        return own == 0 ? 1 : own;
    }

    @Override
    public BigInteger next() {
        return read("next_not_cached_value");
    }

    @Override
    public void requireGrants(boolean toSet) {
        Grants grants = session.call("read the account's grants", () -> Grants.of(session));
        List<String> needed = toSet ? List.of("SELECT", "INSERT") : List.of("SELECT");
        if (!needed.stream().allMatch(privilege -> grants.has(privilege, sequence))) {
            String privileges = String.join(", ", needed);
            throw PenstockException.fixable(
                    ErrorCode.MISSING_GRANT,
                    "Cannot use the sequence %s on the %s %s: the account lacks %s on it."
                            .formatted(sequence, session.endpoint().role(), session.endpoint(), privileges),
                    grants.sqlFor(privileges, sequence));
        }
    }

    /** SETVAL leaves a sequence that is further. */
    @Override
    public BigInteger advanceTo(BigInteger next) {
        session.run(
                "set the sequence " + sequence,
                () -> session.execute("DO setval(%s, %s, 0)".formatted(MysqlSql.quote(sequence), next)));
        return next();
    }

    private BigInteger read(String column) {
        return session.call(
                "read the sequence " + sequence,
                () -> session.queryAsIs(
                                "SELECT %s FROM %s".formatted(column, MysqlSql.quote(sequence)),
                                row -> new BigInteger(row.getString(1)))
                        .get(0));
    }
}
