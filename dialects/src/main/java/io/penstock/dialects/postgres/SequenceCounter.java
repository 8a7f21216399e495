package io.penstock.dialects.postgres;

import io.penstock.dialects.Session;
import io.penstock.dialects.plain.Counter;
import io.penstock.model.access.Endpoint;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.table.TableName;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.List;

/** The sequence of an identity column, or the one that a column's default draws on. */
record SequenceCounter(Session session, String column, String sequence, long increment, long last) implements Counter {
    private static final String OF_TABLE = """
            WITH uses(sequence, number) AS (
              SELECT objid, refobjsubid FROM pg_depend
              WHERE classid = 'pg_class'::regclass AND refclassid = 'pg_class'::regclass AND refobjid = ?::regclass AND deptype = 'i'
              UNION SELECT d.refobjid, a.adnum FROM pg_attrdef a JOIN pg_depend d ON d.classid = 'pg_attrdef'::regclass AND d.objid = a.oid
              WHERE d.refclassid = 'pg_class'::regclass AND a.adrelid = ?::regclass)
            SELECT attname, sequence::regclass::text, seqincrement, CASE WHEN seqincrement > 0 THEN seqmax ELSE seqmin END
            FROM uses JOIN pg_sequence ON seqrelid = sequence JOIN pg_attribute ON attrelid = ?::regclass AND attnum = number
            ORDER BY number, sequence
            """;

    static List<Counter> of(Session session, TableName table) throws SQLException {
        String name = PostgresSql.quote(table);
        return session.query(
                OF_TABLE,
                row -> new SequenceCounter(session, row.getString(1), row.getString(2), row.getLong(3), row.getLong(4)),
                name,
                name,
                name);
    }

    @Override
    public boolean descends() {
        return increment < 0;
    }

    @Override
    public BigInteger next() {
        requireGrants(false);
        return session.call(
                "read the sequence " + sequence,
                () -> session.queryAsIs(
                                "SELECT last_value, is_called FROM " + sequence,
                                row -> BigInteger.valueOf(row.getLong(1))
                                        .add(BigInteger.valueOf(row.getBoolean(2) ? increment : 0)))
                        .get(0));
    }

    /** Past its end it is left used up, as the source's is. */
    @Override
    public void restartAt(BigInteger next) {
        boolean usedUp = next.compareTo(BigInteger.valueOf(last)) == Long.signum(increment);
        session.run(
                "set the sequence " + sequence,
                () -> session.texts(
                        "SELECT setval(?::regclass, ?, ?)", sequence, usedUp ? last : next.longValueExact(), usedUp));
    }

    @Override
    public void requireGrants(boolean toSet) {
        session.run("inspect the sequence " + sequence, () -> require(toSet ? "SELECT, UPDATE" : "SELECT"));
    }

    private void require(String privilege) throws SQLException {
        if (!session.holds(
                "SELECT bool_and(has_sequence_privilege(?::text, one)) FROM pg_catalog.unnest(string_to_array(?, ', ')) AS one",
                sequence,
                privilege)) {
            Endpoint endpoint = session.endpoint();
            throw PenstockException.fixable(
                    ErrorCode.MISSING_GRANT,
                    "Cannot use the sequence %s on the %s %s: the role lacks %s on it."
                            .formatted(sequence, endpoint.role(), endpoint, privilege),
                    "GRANT %s ON ALL SEQUENCES IN SCHEMA %s TO %s;"
                            .formatted(
                                    privilege,
                                    session.text(
                                            "SELECT relnamespace::regnamespace::text FROM pg_class WHERE oid = ?::regclass",
                                            sequence),
                                    PostgresSql.quote(endpoint.user())));
        }
    }
}
