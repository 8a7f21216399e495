package io.penstock.sinks.postgres;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresCatalog;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.model.table.Column;
import io.penstock.model.table.RowKey;
import io.penstock.model.table.TableName;
import io.penstock.sinks.sql.Relation;
import io.penstock.sinks.sql.Staging;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Staging tables in the schema {@code penstock}. */
final class PostgresStaging implements Staging {
    /** Below this, DELETE is cheaper than the new files that TRUNCATE makes. */
    private static final long TRUNCATE_FROM_ROWS = 10_000;

    private final Session session;
    private final TargetTable table;
    private final String rows;
    private final String keys;
    private final TableWriter writer;

    private PostgresStaging(Session session, String pipeline, TargetTable table) {
        this.session = session;
        this.table = table;
        this.rows = PostgresSql.quote(name(pipeline, table, "rows"));
        this.keys = PostgresSql.quote(name(pipeline, table, "keys"));
        this.writer = new TableWriter(session, table, rows, true);
    }

    static Optional<PostgresStaging> find(Session session, String pipeline, TargetTable table) throws SQLException {
        return PostgresCatalog.findOid(session, name(pipeline, table, "rows"))
                .map(oid -> new PostgresStaging(session, pipeline, table));
    }

    static void createIfMissing(Session session, String pipeline, TargetTable table) throws SQLException {
        if (find(session, pipeline, table).isEmpty()) {
            PostgresStaging staging = new PostgresStaging(session, pipeline, table);
            staging.create(staging.rows, table.written());
            staging.create(staging.keys, table.key());
        }
    }

    static void dropAll(Session session, String pipeline) throws SQLException {
        for (String name : session.texts(
                "SELECT tablename FROM pg_tables WHERE schemaname = ? AND starts_with(tablename, ?)",
                PostgresTarget.SCHEMA,
                Staging.prefix(pipeline))) {
            session.execute("DROP TABLE " + PostgresSql.quote(new TableName(PostgresTarget.SCHEMA, name)));
        }
    }

    static void drop(Session session, String pipeline, TableName table) throws SQLException {
        session.execute("DROP TABLE IF EXISTS "
                + Stream.of("rows", "keys")
                        .map(part -> PostgresSql.quote(
                                new TableName(PostgresTarget.SCHEMA, Staging.name(pipeline, table, part))))
                        .collect(joining(", ")));
    }

    void addMissingColumns() throws SQLException {
        session.execute("ALTER TABLE %s %s"
                .formatted(
                        rows,
                        table.written().stream()
                                .map(column -> "ADD COLUMN IF NOT EXISTS %s %s%s"
                                        .formatted(
                                                PostgresSql.quote(column.name()),
                                                column.type(),
                                                PostgresSql.collate(column)))
                                .collect(joining(", "))));
    }

    @Override
    public Relation rows() {
        return writer;
    }

    @Override
    public void takeIn(List<RowKey> patched) throws SQLException {
        if (!patched.isEmpty()) {
            String columns = of("held", table.written());
            session.update(
                    "INSERT INTO %s (%s) SELECT %s FROM %s AS held, %s WHERE %s AND NOT EXISTS (SELECT FROM %s AS touched WHERE %s) ON CONFLICT DO NOTHING"
                            .formatted(
                                    rows,
                                    PostgresSql.names(table.written()),
                                    columns,
                                    table.sqlName(),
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
                                of("held", table.key()),
                                table.sqlName(),
                                writer.givenKeys(),
                                table.sameKey("held", "wanted")),
                writer.parameters(touched));
    }

    @Override
    public void touchAll() throws SQLException {
        session.execute(
                "INSERT INTO %s SELECT %s FROM %s".formatted(keys, PostgresSql.names(table.key()), table.sqlName()));
    }

    /** Rows compare as text, which every type has, and which tells 1.0 from 1.00. */
    @Override
    public void merge() throws SQLException {
        String key = PostgresSql.names(table.key());
        long moved = session.update("""
                WITH same AS (DELETE FROM %s AS wanted USING %s AS held WHERE %s AND ROW(%s)::text = ROW(%s)::text RETURNING %s)
                DELETE FROM %s AS touched USING same WHERE %s
                """.formatted(
                        rows,
                        table.sqlName(),
                        table.sameKey("held", "wanted"),
                        of("held", table.written()),
                        of("wanted", table.written()),
                        of("wanted", table.key()),
                        keys,
                        table.sameKey("touched", "same")));
        moved += session.update(
                "DELETE FROM %s AS held USING (SELECT %s FROM %s UNION ALL SELECT %s FROM %s) AS wanted WHERE %s"
                        .formatted(table.sqlName(), key, keys, key, rows, table.sameKey("held", "wanted")));
        moved += session.update("INSERT INTO %1$s (%2$s) OVERRIDING SYSTEM VALUE SELECT %2$s FROM %3$s"
                .formatted(table.sqlName(), PostgresSql.names(table.written()), rows));
        session.execute((moved < TRUNCATE_FROM_ROWS ? "DELETE FROM %s; DELETE FROM %s" : "TRUNCATE %s, %s")
                .formatted(rows, keys));
    }

    private static String of(String relation, List<Column> columns) {
        return columns.stream()
                .map(column -> relation + "." + PostgresSql.quote(column.name()))
                .collect(joining(", "));
    }

    private void create(String relation, List<Column> columns) throws SQLException {
        session.execute(
                "CREATE TABLE %1$s AS SELECT %2$s FROM %3$s WITH NO DATA; ALTER TABLE %1$s ADD PRIMARY KEY (%4$s)"
                        .formatted(
                                relation, PostgresSql.names(columns), table.sqlName(), PostgresSql.names(table.key())));
    }

    private static TableName name(String pipeline, TargetTable table, String part) {
        return new TableName(
                PostgresTarget.SCHEMA, Staging.name(pipeline, table.plan().name(), part));
    }
}
