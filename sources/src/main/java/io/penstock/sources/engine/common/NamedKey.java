package io.penstock.sources.engine.common;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.model.error.PenstockException;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.Column;
import io.penstock.model.table.RowNames;
import io.penstock.model.table.SchemaChange;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.Tracking;
import java.sql.SQLException;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Makes sure that no two matching rows share a key which only the pipeline file vouches for. */
public final class NamedKey {
    private static final String MORE_THAN_ONE_ROW = "21000";
    private static final String REMEDY =
            "Correct that at the source and run again, or name another key, or use `copy-only: true`.";

    private final TablePlan table;
    private final List<String> columns;
    private final String matchingRows;

    /** The table and its filter come as the engine's own queries have them. */
    public NamedKey(TablePlan table, UnaryOperator<String> quote, String from, String filter) {
        this.table = table;
        this.columns = table.source().keyColumns().stream()
                .map(Column::name)
                .map(quote)
                .toList();
        this.matchingRows = "FROM %s WHERE %s".formatted(from, filter);
    }

    /** Picks the row that has the key from those that a query for it gave. The source can hold two spellings equal, but we go by bytes. */
    public static @Nullable Row rowOf(TablePlan table, RowKey key, List<Row> found) {
        List<Row> exact = found.stream()
                .filter(row -> table.keyOfOutputRow(row).equals(key))
                .toList();
        if (table.tracking() == Tracking.NAMED_KEY && found.size() > 1) {
            throw shared(table, key);
        } else if (table.tracking() == Tracking.NAMED_KEY && exact.size() < found.size()) {
            throw Refusals.unusableKey(
                    table.name(),
                    "its key %s has had another spelling that the source holds equal, so two rows may have shared it. Give it a unique key. %s"
                            .formatted(RowNames.of(table, key), SchemaChange.remedy(table.name())));
        }
        return exact.isEmpty() ? null : exact.get(0);
    }

    /** Reads the whole table, if its key is a named one. */
    public void requireUnique(Session session) throws SQLException {
        if (table.tracking() != Tracking.NAMED_KEY) {
            return;
        }
        String nulls = columns.stream()
                .map(column -> " OR %s IS NULL".formatted(column))
                .collect(joining());
        String sql = "SELECT %s %s%s LIMIT 1".formatted(String.join(", ", columns), sharedKeys(), nulls);
        for (Row key : session.queryAsIs(sql, Session::toRow)) {
            for (int index = 0; index < key.size(); index++) {
                if (key.isNull(index)) {
                    throw Refusals.unusableKey(
                            table.name(),
                            "a matching row has NULL in %s, which is part of its key. %s"
                                    .formatted(
                                            table.source()
                                                    .keyColumns()
                                                    .get(index)
                                                    .name(),
                                            REMEDY));
                }
            }
            throw shared(table, RowKey.of(table.id(), key));
        }
    }

    /**
     * Returns a condition for the copy's query that is true, but makes the query fail if a key is shared: a subquery may give only
     * one row. A query of its own would look at another snapshot than the copy does.
     */
    public String guard() {
        return table.tracking() == Tracking.NAMED_KEY
                ? "(SELECT 1 %s UNION ALL SELECT 1) = 1".formatted(sharedKeys())
                : "true";
    }

    /** Throws the refusal that stands behind the failure, if it was the {@link #guard}'s. */
    public void explain(Session session, SQLException failure) {
        if (table.tracking() == Tracking.NAMED_KEY && MORE_THAN_ONE_ROW.equals(failure.getSQLState())) {
            session.run("read " + table.name(), () -> requireUnique(session));
            throw Refusals.unusableKey(table.name(), "two matching rows shared a key while it was copied. " + REMEDY);
        }
    }

    private String sharedKeys() {
        return "%s GROUP BY %s HAVING count(*) > 1".formatted(matchingRows, String.join(", ", columns));
    }

    private static PenstockException shared(TablePlan table, RowKey key) {
        return Refusals.unusableKey(
                table.name(),
                "more than one matching row has the key %s. %s".formatted(RowNames.of(table, key), REMEDY));
    }
}
