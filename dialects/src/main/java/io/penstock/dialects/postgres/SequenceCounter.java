package io.penstock.dialects.postgres;

import io.penstock.dialects.Session;
import io.penstock.dialects.plain.Counter;
import io.penstock.model.access.Endpoint;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.table.TableName;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;

/** A sequence. The last value is the one at which it ends. */
record SequenceCounter(Session session, TableName sequence, long increment, long last) implements Counter {
    private static final String ALL = """
            SELECT nspname, relname, seqincrement, CASE WHEN seqincrement > 0 THEN seqmax ELSE seqmin END, seqrelid
            FROM pg_sequence JOIN pg_class c ON c.oid = seqrelid JOIN pg_namespace n ON n.oid = relnamespace
            """;

    private static final String OF_USERS = ALL + """
            WHERE relpersistence <> 't' AND nspname <> 'penstock'
              AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
            ORDER BY 1, 2
            """;

    private static final String OF_TABLE = """
            WITH uses(sequence, number) AS (
              SELECT objid, refobjsubid FROM pg_depend
              WHERE classid = 'pg_class'::regclass AND refclassid = 'pg_class'::regclass AND refobjid = ?::regclass AND deptype = 'i'
              UNION SELECT d.refobjid, a.adnum FROM pg_attrdef a JOIN pg_depend d ON d.classid = 'pg_attrdef'::regclass AND d.objid = a.oid
              WHERE d.refclassid = 'pg_class'::regclass AND a.adrelid = ?::regclass)
            SELECT s.*, attname FROM uses JOIN (%s) AS s ON seqrelid = sequence JOIN pg_attribute ON attrelid = ?::regclass AND attnum = number
            ORDER BY number, sequence
            """.formatted(ALL);

    /** Returns the sequences of the identity columns, and those that the columns' defaults draw on. */
    static List<Use> of(Session session, TableName table) throws SQLException {
        String name = PostgresSql.quote(table);
        return session.query(OF_TABLE, row -> new Use(row.getString("attname"), of(session, row)), name, name, name);
    }

    static List<Counter> all(Session session) throws SQLException {
        return SearchPath.ours(session, () -> session.query(OF_USERS, row -> of(session, row)));
    }

    private static Counter of(Session session, ResultSet row) throws SQLException {
        return new SequenceCounter(
                session, new TableName(row.getString(1), row.getString(2)), row.getLong(3), row.getLong(4));
    }

    @Override
    public BigInteger next() {
        requireGrants(false);
        return session.call(
                "read the sequence " + sequence,
                () -> session.queryAsIs(
                                "SELECT last_value, is_called FROM " + PostgresSql.quote(sequence),
                                row -> BigInteger.valueOf(row.getLong(1))
                                        .add(BigInteger.valueOf(row.getBoolean(2) ? increment : 0)))
                        .get(0));
    }

    /** Past its end the sequence is left used up, as the source's is. */
    @Override
    public BigInteger advanceTo(BigInteger next) {
        BigInteger now = next();
        if (further(now, next).equals(now)) {
            return now;
        }
        boolean usedUp = next.compareTo(BigInteger.valueOf(last)) == Long.signum(increment);
        session.run(
                "set the sequence " + sequence,
                () -> session.texts(
                        "SELECT setval(?::regclass, ?, ?)",
                        PostgresSql.quote(sequence),
                        usedUp ? last : next.longValueExact(),
                        usedUp));
        return next;
    }

    @Override
    public void requireGrants(boolean toSet) {
        session.run("inspect the sequence " + sequence, () -> require(toSet ? "SELECT, UPDATE" : "SELECT"));
    }

    private void require(String privilege) throws SQLException {
        if (!session.holds(
                "SELECT bool_and(has_sequence_privilege(?::text, one)) FROM pg_catalog.unnest(string_to_array(?, ', ')) AS one",
                PostgresSql.quote(sequence),
                privilege)) {
            Endpoint endpoint = session.endpoint();
            throw PenstockException.fixable(
                    ErrorCode.MISSING_GRANT,
                    "Cannot use the sequence %s on the %s %s: the role lacks %s on it."
                            .formatted(sequence, endpoint.role(), endpoint, privilege),
                    "GRANT %s ON ALL SEQUENCES IN SCHEMA %s TO %s;"
                            .formatted(
                                    privilege,
                                    session.text("SELECT pg_catalog.quote_ident(?)", sequence.schema()),
                                    PostgresSql.quote(endpoint.user())));
        }
    }
}
