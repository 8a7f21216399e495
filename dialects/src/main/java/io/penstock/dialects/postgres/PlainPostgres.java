package io.penstock.dialects.postgres;

import io.penstock.dialects.Session;
import io.penstock.dialects.plain.Counter;
import io.penstock.dialects.plain.MembershipSql;
import io.penstock.dialects.plain.PlainDatabase;
import io.penstock.dialects.plain.PlainTable;
import io.penstock.dialects.plain.Reference;
import io.penstock.dialects.plain.SchemaObject;
import io.penstock.dialects.postgres.connect.PostgresErrors;
import io.penstock.model.memory.HeapShare;
import io.penstock.model.row.Row;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.time.Deadline;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Reads Postgres through a cursor, as the text that it prints. */
public final class PlainPostgres extends PlainDatabase {
    private static final int FIRST_FETCH_ROWS = 8;
    private static final int MAX_FETCH_ROWS = 1000;
    private static final long FETCH_BYTES = HeapShare.STEP.bytes();

    // A partition's copy of a foreign key has a parent constraint. Like keys of several partitions are taken as one.
    private static final String REFERENCES = """
            WITH given AS (SELECT ?::regclass AS oid),
            tree AS (SELECT relid::oid, isleaf FROM given, pg_partition_tree(oid) UNION SELECT oid::oid, false FROM given),
            keys AS (
              SELECT k.conname::text, k.conrelid, n.nspname, p.relname,
                ARRAY(SELECT attname::text FROM unnest(k.conkey) WITH ORDINALITY AS u(number, place)
                      JOIN pg_attribute ON attrelid = k.conrelid AND attnum = number ORDER BY place) AS columns,
                ARRAY(SELECT attname::text FROM unnest(k.confkey) WITH ORDINALITY AS u(number, place)
                      JOIN pg_attribute ON attrelid = k.confrelid AND attnum = number ORDER BY place) AS parent_columns
              FROM pg_constraint k JOIN pg_class p ON p.oid = k.confrelid JOIN pg_namespace n ON n.oid = p.relnamespace
              WHERE k.contype = 'f' AND k.conrelid IN (SELECT relid FROM tree) AND NOT EXISTS (
                SELECT FROM pg_constraint whole WHERE whole.oid = k.conparentid AND whole.conrelid IN (SELECT relid FROM tree)))
            SELECT min(conname), nspname, relname, columns, parent_columns,
              CASE WHEN count(DISTINCT leaf.relid::oid) < (SELECT count(*) FROM tree WHERE isleaf) THEN format(
                'tableoid OPERATOR(pg_catalog.=) ANY (''{%s}''::pg_catalog.oid[])', string_agg(leaf.relid::oid::text, ',')) END
            FROM keys LEFT JOIN pg_partition_tree(conrelid) AS leaf ON leaf.isleaf
            GROUP BY nspname, relname, columns, parent_columns ORDER BY 1
            """;

    private static final String ROOT = """
            SELECT nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = pg_partition_root(?::oid)
            """;

    private static final String FILES = """
            SELECT (SELECT string_agg(concat(relid::oid, ':', pg_relation_filenode(relid)), ' ' ORDER BY relid::oid)
                    FROM (SELECT relid FROM pg_partition_tree(to_regclass(name)) UNION SELECT to_regclass(name)) AS tree)
            FROM unnest(?::text[]) WITH ORDINALITY AS given(name, place) ORDER BY place
            """;

    private static final String WRITERS = """
            SELECT transactionid::text FROM pg_locks
            WHERE locktype = 'transactionid' AND granted AND current_setting('synchronous_standby_names') <> ''
            """;

    private final Session session;

    /** Takes the session over. */
    public PlainPostgres(Session session) {
        super(() -> List.of(session), session::close);
        this.session = session;
    }

    @Override
    public String dialect() {
        return PostgresSql.DIALECT;
    }

    @Override
    public String quote(String name) {
        return PostgresSql.quote(name);
    }

    @Override
    public String quote(TableName table) {
        return PostgresSql.quote(table);
    }

    @Override
    protected void stream(Session reader, List<Column> columns, String rest, Consumer<Row> rows) throws SQLException {
        // A writer's transaction goes on afterwards, with its locks.
        Savepoint within = reader.connection().getAutoCommit()
                ? null
                : reader.transaction().setSavepoint();
        reader.connection().setAutoCommit(false);
        try (Statement statement = reader.transaction().createStatement()) {
            statement.setEscapeProcessing(false);
            statement.setFetchSize(FIRST_FETCH_ROWS);
            try (ResultSet result =
                    statement.executeQuery("SELECT %s %s".formatted(PostgresSql.names(columns), rest))) {
                long widestBytes = 1;
                while (result.next()) {
                    Row row = Session.toRow(result);
                    widestBytes = Math.max(widestBytes, row.heapBytes());
                    result.setFetchSize((int) Math.min(MAX_FETCH_ROWS, 1 + FETCH_BYTES / widestBytes));
                    rows.accept(row);
                }
            }
        } finally {
            if (within != null && !reader.connection().isClosed()) {
                reader.connection().rollback(within);
            } else if (!reader.connection().isClosed()) {
                reader.connection().rollback();
                reader.connection().setAutoCommit(true);
            }
        }
    }

    @Override
    protected Optional<String> literal(Column column, String cell) {
        return cell.contains("\0")
                ? Optional.empty()
                : Optional.of(PostgresSql.cast(PostgresSql.literal(cell), column));
    }

    @Override
    protected String keyIsAmong(PlainTable table, String tuples) throws SQLException {
        List<Column> key = table.key().stream().map(table.columns()::get).toList();
        // The alias differs from the table's, whatever that is called.
        String wanted = table.name().name().equals("wanted") ? "given" : "wanted";
        return "EXISTS (SELECT FROM (VALUES %s) AS %s WHERE %s)"
                .formatted(
                        tuples,
                        wanted,
                        KeyOperators.of(session, table.name(), key)
                                .equal(
                                        index -> quote(table.name().name()) + "."
                                                + quote(key.get(index).name()),
                                        index -> wanted + ".column" + (index + 1)));
    }

    @Override
    protected String isParent(Reference reference, String child, String parent) {
        List<String> names = reference.parentColumns();
        List<Column> key = columns(reference.parent()).stream()
                .filter(column -> names.contains(column.name()))
                .sorted(Comparator.comparingInt(column -> names.indexOf(column.name())))
                .toList();
        return session.call("inspect " + reference.parent(), () -> KeyOperators.of(session, reference.parent(), key))
                .equal(
                        index -> parent + "." + quote(names.get(index)),
                        index -> child + "." + quote(reference.columns().get(index)));
    }

    @Override
    protected MembershipSql.Dialect membership() {
        return new PostgresMembership(session);
    }

    /** A domain's check is a constraint. */
    @Override
    protected boolean isAboutValue(SQLException failure) {
        return PostgresErrors.isAboutValue(failure) || PostgresErrors.is(failure, "23");
    }

    @Override
    public List<Column> columns(TableName table) {
        return session.call("inspect " + table, () -> {
            Optional<Long> oid = PostgresCatalog.findOid(session, table);
            return oid.isEmpty()
                    ? List.of()
                    : PostgresCatalog.attributes(session, oid.get()).stream()
                            .map(PostgresCatalog.Attribute::column)
                            .toList();
        });
    }

    @Override
    public List<Reference> references(TableName table) {
        return session.call(
                "inspect the foreign keys of " + table,
                () -> SearchPath.ours(
                        session,
                        () -> session.query(
                                REFERENCES,
                                row -> new Reference(
                                        row.getString(1),
                                        table,
                                        List.of((String[]) row.getArray(4).getArray()),
                                        new TableName(row.getString(2), row.getString(3)),
                                        List.of((String[]) row.getArray(5).getArray()),
                                        row.getString(6)),
                                quote(table))));
    }

    @Override
    public List<Counter.Use> counters(TableName table) {
        return session.call("inspect the sequences of " + table, () -> SequenceCounter.of(session, table));
    }

    @Override
    public List<Counter> sequences(List<TableName> tables) {
        return session.call("list the sequences", () -> SequenceCounter.all(session));
    }

    @Override
    public List<SchemaObject> objects(List<TableName> tables) {
        return session.call("list the views, functions and triggers", () -> PostgresObjects.list(session, tables));
    }

    @Override
    public TableName rootOf(TableName table) {
        return session.call(
                "inspect " + table,
                () -> SearchPath.ours(
                        session,
                        () -> session.queryFirst(
                                        ROOT,
                                        row -> new TableName(row.getString(1), row.getString(2)),
                                        PostgresCatalog.findOid(session, table).orElse(0L))
                                .orElse(table)));
    }

    @Override
    public Map<TableName, String> storage(List<TableName> tables) {
        String[] names = tables.stream().map(this::quote).toArray(String[]::new);
        List<String> files = session.call(
                "inspect the tables", () -> SearchPath.ours(session, () -> session.texts(FILES, (Object) names)));
        return IntStream.range(0, names.length).boxed().collect(Collectors.toMap(tables::get, files::get));
    }

    /** An ordinary role cannot tell the tables' writers from other open transactions. */
    @Override
    public Set<String> openWriters(List<TableName> tables) {
        String[] names = tables.stream().map(this::quote).toArray(String[]::new);
        return Set.copyOf(session.call(
                "look for open transactions",
                () -> SearchPath.ours(session, () -> session.texts("""
                SELECT concat('transaction ', virtualtransaction, ' of server process ' || pid::text) FROM pg_locks
                WHERE mode = 'RowExclusiveLock' AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
                  AND relation IN (SELECT coalesce(part.relid, to_regclass(name))::oid
                                   FROM unnest(?::text[]) AS name LEFT JOIN pg_partition_tree(to_regclass(name)) AS part ON true)
                """, (Object) names))));
    }

    @Override
    public boolean awaitHiddenCommits(Deadline deadline) {
        return session.call("wait for open transactions", () -> {
            Set<String> open = new HashSet<>(session.texts(WRITERS));
            while (!open.isEmpty() && deadline.pause()) {
                open.retainAll(session.texts(WRITERS));
            }
            return open.isEmpty();
        });
    }
}
