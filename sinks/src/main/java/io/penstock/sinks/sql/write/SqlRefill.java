package io.penstock.sinks.sql.write;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.dialects.plain.PlainDatabase;
import io.penstock.dialects.plain.PlainTable;
import io.penstock.dialects.plain.Reference;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.error.Shell;
import io.penstock.model.filter.Filter;
import io.penstock.model.memory.HeapShare;
import io.penstock.model.row.Row;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.Refill;
import io.penstock.sinks.sql.database.RefillSql;
import io.penstock.sinks.sql.database.TargetDatabase;
import io.penstock.sinks.sql.table.InspectedTable;
import io.penstock.sinks.sql.table.Relation;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Sends the rows in batches to a temporary table, where the database itself says which keys it lacks and which rows meet the condition. Those wait in a second
 * temporary table, so that the transaction that inserts them is short.
 */
public final class SqlRefill implements Refill {
    private static final long MAX_BUFFERED_BYTES = HeapShare.TARGET_BATCH.bytes();

    private static final String FOREIGN_KEY_VIOLATION = "23503";

    private final class Table {
        private final InspectedTable inspected;
        private final List<Row> buffered = new ArrayList<>();
        private @Nullable TableName batch;
        private @Nullable TableName missing;

        Table(InspectedTable inspected) {
            this.inspected = inspected;
        }

        void send() throws SQLException {
            if (batch == null || missing == null) {
                String id = Long.toHexString(inspected.plan().id());
                batch = inspected.createTemporaryTable("penstock_batch_" + id);
                missing = inspected.createTemporaryTable("penstock_missing_" + id);
            }
            Relation relation = inspected.relation(batch, false);
            List<Row> rows = inspected.fitter().fit(buffered);
            try {
                relation.insert(rows);
            } catch (SQLException e) {
                throw relation.failure(e, rows);
            }
            session.execute(inspected.insertMissing(missing, "(%s)".formatted(chosenFrom(batch, "true"))));
            sql.empty(batch);
            buffered.clear();
        }

        /** The condition may name the table. */
        String chosenFrom(TableName relation, String also) {
            PlainDatabase plain = database.plain();
            return "SELECT * FROM %s AS %s WHERE %s AND %s"
                    .formatted(
                            plain.quote(relation), plain.quote(inspected.name().name()), also, Filter.enclose(where));
        }

        PlainTable missingRows() {
            return new PlainTable(requireNonNull(missing), List.of(), List.of());
        }
    }

    private final TargetDatabase database;
    private final Session session;
    private final RefillSql sql;
    private final String where;
    private final Map<Long, Table> tables = new LinkedHashMap<>();
    private long bufferedBytes;

    /** Refuses a table of the wrong shape, and a condition that some table cannot answer. */
    public SqlRefill(TargetDatabase database, List<TablePlan> plans, @Nullable String where) throws SQLException {
        this.database = database;
        this.session = database.session();
        this.sql = database.refillSql();
        this.where = Objects.requireNonNullElse(where, "true");
        for (TablePlan plan : plans) {
            tables.put(plan.id(), new Table(database.inspect(plan)));
        }

        for (Table table : where == null ? List.<Table>of() : tables.values()) {
            requireAnswerable(table);
        }
        session.connection().setAutoCommit(false);
    }

    @Override
    public void offer(long table, Row row) {
        requireNonNull(tables.get(table)).buffered.add(row);
        bufferedBytes += row.heapBytes();
        if (bufferedBytes >= MAX_BUFFERED_BYTES) {
            sendAll();
        }
    }

    @Override
    public Map<TableName, Long> finish(boolean commits) {
        sendAll();
        Map<TableName, Long> counts = new LinkedHashMap<>();
        tables.values().forEach(table -> counts.put(table.inspected.name(), 0L));
        List<Table> lacking = tables.values().stream()
                .filter(table -> table.missing != null && database.plain().count(table.missingRows()) > 0)
                .toList();
        session.run("insert the missing rows", () -> {
            List<Long> inserted = lacking.isEmpty() ? List.of() : insert(lacking);
            IntStream.range(0, inserted.size())
                    .forEach(index -> counts.put(lacking.get(index).inspected.name(), inserted.get(index)));
            if (commits) {
                session.connection().commit();
            } else {
                session.connection().rollback();
            }
        });
        return counts;
    }

    @Override
    public void close() {
        session.close();
    }

    private void requireAnswerable(Table table) throws SQLException {
        try {
            session.queryAsIs(table.chosenFrom(table.inspected.name(), "false"), row -> true);
        } catch (SQLException e) {
            if (session.failure("", e).code() != ErrorCode.SERVER_ERROR) {
                throw e;
            }
            throw new PenstockException(
                    ErrorCode.INVALID_FILTER,
                    "Cannot use --where on %s: %s. Correct it%s."
                            .formatted(
                                    table.inspected.name(),
                                    sql.describe(e),
                                    tables.size() == 1 ? "" : ", or choose the tables that it suits with --tables"));
        }
    }

    private void sendAll() {
        bufferedBytes = 0;
        for (Table table : tables.values()) {
            if (!table.buffered.isEmpty()) {
                session.run("look for the missing rows of " + table.inspected.name(), () -> {
                    table.send();
                    // Behind a pooler, a temporary table is ours only until the transaction ends.
                    if (!session.isPooled()) {
                        session.connection().commit();
                    }
                });
            }
        }
    }

    /** The keys are looked at again, since the application may have written meanwhile. */
    private List<Long> insert(List<Table> lacking) throws SQLException {
        try {
            List<Long> inserted = sql.insertTogether(lacking.stream()
                    .map(table -> table.inspected.insertMissing(
                            table.inspected.name(), database.plain().quote(requireNonNull(table.missing))))
                    .toList());
            if (sql.skipsForeignKeys()) {
                lacking.forEach(this::requireParents);
            }
            sql.dropTemporaryTables();
            return inserted;
        } catch (SQLException e) {
            if (session.failure("", e).code() != ErrorCode.SERVER_ERROR) {
                throw e;
            }
            throw rejected(lacking.get(0), sql.describe(e), FOREIGN_KEY_VIOLATION.equals(e.getSQLState()));
        }
    }

    private void requireParents(Table table) {
        PlainDatabase plain = database.plain();
        for (Reference reference : plain.references(table.inspected.name())) {
            if (plain.count(plain.dangling(reference, table.missingRows())) > 0) {
                throw rejected(
                        table,
                        "a row of %s would break the foreign key %s, because %s lacks the row that it refers to"
                                .formatted(table.inspected.name(), reference.name(), reference.parent()),
                        true);
            }
        }
    }

    private PenstockException rejected(Table table, String reason, boolean lacksParent) {
        return new PenstockException(
                ErrorCode.TARGET_REJECTED,
                "Cannot insert the missing rows into %s: %s. Nothing was inserted. %s"
                        .formatted(
                                session.endpoint(),
                                reason,
                                lacksParent
                                        ? "Add this foreign key's parent table to --tables, or leave --tables out."
                                        : "Leave the rows that break this rule out with --where, one table at a time. To see their values, use a command such as `penstock backup changes BACKUP --table %s`."
                                                .formatted(Shell.word(
                                                        table.inspected.plan().name()))));
    }
}
