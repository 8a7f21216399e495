package io.penstock.sinks.postgres;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresCatalog;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.model.Digest;
import io.penstock.model.table.Column;
import io.penstock.model.table.RowKey;
import io.penstock.model.table.TableName;
import io.penstock.sinks.engine.TableChanges;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Where a constrained table's changes wait while they are not exact, because rows read at different moments can break a
 * unique index. It lies over the table: one bare table holds the new rows, and another the keys whose old rows must go.
 */
final class Staging {
    /** Below this, DELETE is cheaper than the new files that TRUNCATE makes. */
    private static final long TRUNCATE_FROM_ROWS = 10_000;

    private final Session session;
    private final TargetTable table;
    private final String rows;
    private final String keys;
    private final TableWriter writer;

    private Staging(Session session, String pipeline, TargetTable table) {
        this.session = session;
        this.table = table;
        this.rows = PostgresSql.quote(name(pipeline, table, "rows"));
        this.keys = PostgresSql.quote(name(pipeline, table, "keys"));
        this.writer = new TableWriter(session, table, rows, true);
    }

    static Optional<Staging> find(Session session, String pipeline, TargetTable table) throws SQLException {
        return PostgresCatalog.findOid(session, name(pipeline, table, "rows"))
                .map(oid -> new Staging(session, pipeline, table));
    }

    static void createIfMissing(Session session, String pipeline, TargetTable table) throws SQLException {
        if (find(session, pipeline, table).isEmpty()) {
            Staging staging = new Staging(session, pipeline, table);
            staging.create(staging.rows, table.written());
            staging.create(staging.keys, table.key());
        }
    }

    static void dropAll(Session session, String pipeline) throws SQLException {
        for (String name : session.texts(
                "SELECT tablename FROM pg_tables WHERE schemaname = ? AND starts_with(tablename, ?)",
                PostgresTarget.SCHEMA,
                prefix(pipeline))) {
            session.execute("DROP TABLE " + PostgresSql.quote(new TableName(PostgresTarget.SCHEMA, name)));
        }
    }

    /** Copied rows go straight in. */
    TableWriter writer() {
        return writer;
    }

    /** Returns the patches that found no row. A truncate must also clear the table itself. */
    List<RowKey> apply(TableChanges changes) throws SQLException {
        if (changes.truncated()) {
            writer.clear();
        }
        List<RowKey> patched =
                changes.patches().stream().map(table.plan()::keyOfOutputRow).toList();
        if (!patched.isEmpty()) {
            String columns = table.written().stream()
                    .map(column -> "held." + PostgresSql.quote(column.name()))
                    .collect(joining(", "));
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
        session.update(
                "INSERT INTO %s SELECT * FROM %s ON CONFLICT DO NOTHING".formatted(keys, writer.givenKeys()),
                writer.parameters(Stream.concat(changes.removed().stream(), patched.stream())
                        .toList()));
        return writer.apply(new TableChanges(false, changes.removed(), changes.rows(), changes.patches()));
    }

    /** Moves the difference into the table. */
    void merge() throws SQLException {
        String key = PostgresSql.names(table.key());
        long moved = session.update(
                "DELETE FROM %s AS held USING (SELECT %s FROM %s UNION ALL SELECT %s FROM %s) AS wanted WHERE %s"
                        .formatted(table.sqlName(), key, keys, key, rows, table.sameKey("held", "wanted")));
        moved += session.update("INSERT INTO %1$s (%2$s) OVERRIDING SYSTEM VALUE SELECT %2$s FROM %3$s"
                .formatted(table.sqlName(), PostgresSql.names(table.written()), rows));
        session.execute((moved < TRUNCATE_FROM_ROWS ? "DELETE FROM %s; DELETE FROM %s" : "TRUNCATE %s, %s")
                .formatted(rows, keys));
    }

    private void create(String relation, List<Column> columns) throws SQLException {
        session.execute(
                "CREATE TABLE %1$s AS SELECT %2$s FROM %3$s WITH NO DATA; ALTER TABLE %1$s ADD PRIMARY KEY (%4$s)"
                        .formatted(
                                relation, PostgresSql.names(columns), table.sqlName(), PostgresSql.names(table.key())));
    }

    private static TableName name(String pipeline, TargetTable table, String part) {
        return new TableName(
                PostgresTarget.SCHEMA,
                prefix(pipeline) + HexFormat.of().toHexDigits(table.plan().id()) + "_" + part);
    }

    private static String prefix(String pipeline) {
        return "staged_" + Digest.hex(List.of(pipeline)) + "_";
    }
}
