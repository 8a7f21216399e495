package io.penstock.dialects.mysql;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.dialects.plain.Counter;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.table.TableName;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/** A table's counter. It is read from the table's definition, since the catalog shows a value that can be a day old. */
record AutoIncrement(Session session, TableName table) implements Counter {
    @Override
    public @Nullable TableName sequence() {
        return null;
    }

    @Override
    public long increment() {
        return 1;
    }

    @Override
    public BigInteger next() {
        Tokens create = Tokens.of(session.call(
                "read the AUTO_INCREMENT of " + table, () -> MysqlCatalog.createStatement(session, table)));
        int option = create.find("AUTO_INCREMENT");
        return option < create.size() ? new BigInteger(create.at(option + 2).text()) : BigInteger.ONE;
    }

    @Override
    public void requireGrants(boolean toSet) {
        Grants grants = toSet ? session.call("read the account's grants", () -> Grants.of(session)) : null;
        if (grants != null && !grants.has("ALTER", table)) {
            throw PenstockException.fixable(
                    ErrorCode.MISSING_GRANT,
                    "Cannot set the AUTO_INCREMENT of %s on the target %s: the account lacks ALTER."
                            .formatted(table, session.endpoint()),
                    grants.sqlFor("ALTER", new TableName(table.schema(), "*")));
        }
    }

    @Override
    public BigInteger advanceTo(BigInteger next) {
        BigInteger now = next();
        if (next.compareTo(now) <= 0) {
            return now;
        }
        session.run(
                "set the AUTO_INCREMENT of " + table,
                () -> session.execute("ALTER TABLE %s AUTO_INCREMENT = %s".formatted(MysqlSql.quote(table), next)));
        return next;
    }
}
