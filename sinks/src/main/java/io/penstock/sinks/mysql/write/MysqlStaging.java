package io.penstock.sinks.mysql.write;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.TableName;
import io.penstock.sinks.mysql.write.MysqlTable.Written;
import io.penstock.sinks.sql.table.Relation;
import io.penstock.sinks.sql.table.Staging;
import java.sql.SQLException;
import java.util.List;
import java.util.function.UnaryOperator;

/** Staging tables in the target's own database. */
final class MysqlStaging implements Staging {
    private final Session session;
    private final MysqlTable table;

    private final String held;
    private final String rows;
    private final String keys;
    private final MysqlRelation writer;

    MysqlStaging(Session session, MysqlTable table, String base, String rows, String keys) {
        this.session = session;
        this.table = table;
        this.held = base;
        this.rows = rows;
        this.keys = keys;
        this.writer = new MysqlRelation(session, table, rows);
    }

    @Override
    public Relation rows() {
        return writer;
    }

    @Override
    public void takeIn(List<RowKey> wanted) throws SQLException {
        writer.executeForKeys(
                "INSERT INTO %s (%s) SELECT %s FROM %s AS held WHERE NOT EXISTS (SELECT 1 FROM %s AS touched WHERE %s) AND "
                        .formatted(
                                rows,
                                MysqlTable.names(table.written()),
                                of("held", table.written()),
                                held,
                                keys,
                                table.sameKey("touched", "held")),
                "held.",
                wanted,
                keepExisting(rows));
    }

    @Override
    public void touch(List<RowKey> touched) throws SQLException {
        writer.executeForKeys(
                "INSERT INTO %s SELECT %s FROM %s AS held WHERE ".formatted(keys, of("held", table.key()), held),
                "held.",
                touched,
                keepExisting(keys));
    }

    @Override
    public void touchAll() throws SQLException {
        session.execute("INSERT INTO %s SELECT %s FROM %s AS held".formatted(keys, of("held", table.key()), held)
                + keepExisting(keys));
    }

    @Override
    public void merge() throws SQLException {
        session.execute(
                "DELETE wanted, touched FROM %s AS wanted STRAIGHT_JOIN %s AS held ON %s AND %s LEFT JOIN %s AS touched ON %s"
                        .formatted(
                                rows,
                                held,
                                table.sameKey("held", "wanted"),
                                table.sameRow("held", "wanted"),
                                keys,
                                table.sameKey("touched", "wanted")));
        for (String staged : List.of(keys, rows)) {
            session.execute("DELETE held FROM %s AS wanted STRAIGHT_JOIN %s AS held ON %s"
                    .formatted(staged, held, table.sameKey("held", "wanted")));
        }
        session.execute("INSERT INTO %1$s (%2$s) SELECT %2$s FROM %3$s; DELETE FROM %3$s; DELETE FROM %4$s"
                .formatted(held, MysqlTable.names(table.written()), rows, keys));
    }

    @Override
    public void mergeSlice(TableName name, long limit) throws SQLException {
        String slice = MysqlSql.quote(name);
        UnaryOperator<String> joined = relation -> "FROM %s AS wanted STRAIGHT_JOIN %s AS held ON %s"
                .formatted(slice, relation, table.sameKey("held", "wanted"));
        for (String staged : List.of(rows, keys)) {
            session.execute("INSERT INTO %s SELECT %s FROM %s AS held LIMIT %d"
                            .formatted(slice, of("held", table.key()), staged, limit)
                    + keepExisting(slice));
        }
        session.execute("DELETE held " + joined.apply(held));
        session.execute("INSERT INTO %s (%s) SELECT %s %s"
                .formatted(held, MysqlTable.names(table.written()), of("held", table.written()), joined.apply(rows)));
        session.execute("DELETE held %s; DELETE held %s; DELETE FROM %s"
                .formatted(joined.apply(rows), joined.apply(keys), slice));
    }

    /** The key is a staging table's only index, so no other row can be meant. */
    private String keepExisting(String staged) {
        return " ON DUPLICATE KEY UPDATE %1$s.%2$s = %1$s.%2$s"
                .formatted(staged, table.key().get(0).name());
    }

    private static String of(String relation, List<Written> columns) {
        return columns.stream().map(column -> relation + "." + column.name()).collect(joining(", "));
    }
}
