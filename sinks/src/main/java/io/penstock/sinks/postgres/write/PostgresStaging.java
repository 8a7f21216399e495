package io.penstock.sinks.postgres.write;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.TableName;
import io.penstock.sinks.sql.table.Relation;
import io.penstock.sinks.sql.table.Staging;
import java.sql.SQLException;
import java.util.List;
import java.util.function.UnaryOperator;

/** Staging tables in the schema {@code penstock}. */
final class PostgresStaging implements Staging {
    /** Below this, DELETE is cheaper than the new files that TRUNCATE makes. */
    private static final long TRUNCATE_FROM_ROWS = 10_000;

    private final Session session;
    private final PostgresTable table;
    private final String base;
    private final String rows;
    private final String keys;
    private final PostgresRelation writer;

    PostgresStaging(Session session, PostgresTable table, String base, String rows, String keys) {
        this.session = session;
        this.table = table;
        this.base = base;
        this.rows = rows;
        this.keys = keys;
        this.writer = new PostgresRelation(session, table, rows, true);
    }

    @Override
    public Relation rows() {
        return writer;
    }

    @Override
    public void takeIn(List<RowKey> patched) throws SQLException {
        if (!patched.isEmpty()) {
            String columns = PostgresTable.of("held", table.written());
            session.update(
                    "INSERT INTO %s (%s) SELECT %s FROM %s AS held, %s WHERE %s AND NOT EXISTS (SELECT FROM %s AS touched WHERE %s) ON CONFLICT DO NOTHING"
                            .formatted(
                                    rows,
                                    PostgresSql.names(table.written()),
                                    columns,
                                    base,
                                    writer.givenKeys(),
                                    table.sameKey("held", "wanted"),
                                    keys,
                                    table.sameKey("touched", "wanted")),
                    writer.parameters(patched));
        }
    }

    @Override
    public void touch(List<RowKey> touched) throws SQLException {
        session.update(
                "INSERT INTO %s SELECT %s FROM %s AS held, %s WHERE %s ON CONFLICT DO NOTHING"
                        .formatted(
                                keys,
                                PostgresTable.of("held", table.key()),
                                base,
                                writer.givenKeys(),
                                table.sameKey("held", "wanted")),
                writer.parameters(touched));
    }

    @Override
    public void touchAll() throws SQLException {
        session.execute("INSERT INTO %s SELECT %s FROM %s ON CONFLICT DO NOTHING"
                .formatted(keys, PostgresSql.names(table.key()), base));
    }

    @Override
    public void merge() throws SQLException {
        String key = PostgresSql.names(table.key());
        long moved = session.update("""
                WITH same AS (DELETE FROM %s AS wanted USING %s AS held WHERE %s AND %s RETURNING %s)
                DELETE FROM %s AS touched USING same WHERE %s
                """.formatted(
                        rows,
                        base,
                        table.sameKey("held", "wanted"),
                        table.sameRow("held", "wanted"),
                        PostgresTable.of("wanted", table.key()),
                        keys,
                        table.sameKey("touched", "same")));
        moved += session.update(
                "DELETE FROM %s AS held USING (SELECT %s FROM %s UNION ALL SELECT %s FROM %s) AS wanted WHERE %s"
                        .formatted(base, key, keys, key, rows, table.sameKey("held", "wanted")));
        moved += session.update("INSERT INTO %1$s (%2$s) OVERRIDING SYSTEM VALUE SELECT %2$s FROM %3$s"
                .formatted(base, PostgresSql.names(table.written()), rows));
        session.execute((moved < TRUNCATE_FROM_ROWS ? "DELETE FROM %s; DELETE FROM %s" : "TRUNCATE %s, %s")
                .formatted(rows, keys));
    }

    @Override
    public void mergeSlice(TableName name, long limit) throws SQLException {
        String slice = PostgresSql.quote(name);
        String sameKey = table.sameKey("held", "wanted");
        UnaryOperator<String> delete =
                relation -> "DELETE FROM %s AS held USING (SELECT * FROM %s OFFSET 0) AS wanted WHERE %s"
                        .formatted(relation, slice, sameKey);
        for (String staged : List.of(rows, keys)) {
            session.execute("INSERT INTO %s SELECT %s FROM %s LIMIT %d ON CONFLICT DO NOTHING"
                    .formatted(slice, PostgresSql.names(table.key()), staged, limit));
        }
        session.execute(delete.apply(base));
        session.execute(
                "WITH moved AS (%1$s RETURNING held.*) INSERT INTO %2$s (%3$s) OVERRIDING SYSTEM VALUE SELECT %3$s FROM moved"
                        .formatted(delete.apply(rows), base, PostgresSql.names(table.written())));
        session.execute(delete.apply(keys) + "; DELETE FROM " + slice);
    }
}
