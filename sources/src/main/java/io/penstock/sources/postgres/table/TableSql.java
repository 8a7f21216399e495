package io.penstock.sources.postgres.table;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.KeyOperators;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.dialects.postgres.connect.PostgresErrors;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.common.NamedKey;
import io.penstock.sources.engine.common.Refusals;
import java.sql.SQLException;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** The pieces of which every query on a captured table is made, so that its filter reads the same in all of them. */
public final class TableSql {
    private TableSql() {}

    /** Returns the table, under the one name by which a filter can refer to it. */
    public static String from(TableName table) {
        return PostgresSql.quote(table) + " AS " + alias(table);
    }

    public static String alias(TableName table) {
        return PostgresSql.quote(table.name());
    }

    public static NamedKey namedKey(TablePlan table) {
        return new NamedKey(table, PostgresSql::quote, from(table.name()), table.where());
    }

    public static KeyOperators keyOperators(Session session, TablePlan table) throws SQLException {
        return KeyOperators.of(session, table.name(), table.source().keyColumns());
    }

    /** Returns the key's columns, as one side of a comparison. */
    public static IntFunction<String> key(TablePlan table) {
        return index -> PostgresSql.quote(table.source().keyColumns().get(index).name());
    }

    /** Returns text values in the key's types, as the other side. */
    public static IntFunction<String> asKey(TablePlan table, IntFunction<String> text) {
        return index ->
                PostgresSql.cast(text.apply(index), table.source().keyColumns().get(index));
    }

    /** Returns a one-row stand-in for the table, whose columns are those of {@link PostgresSql#given} with their own types and collations. */
    public static String standIn(TableName table, List<Column> columns) {
        return "(SELECT %s) AS %s".formatted(PostgresSql.typed(columns), alias(table));
    }

    /** Says why a query that ran the table's filter failed. */
    public static PenstockException failure(Session session, TablePlan table, String rows, SQLException cause) {
        // These mean no such table or column; or no operator, function or cached plan for a column's new type.
        if (Stream.of("42P01", "42703", "42883", "42804", "0A000").anyMatch(state -> PostgresErrors.is(cause, state))) {
            return ScopeDefinition.schemaChanged(table.name(), PostgresErrors.describe(cause));
        }
        if ((table.filter() != null || table.isLinked()) && PostgresErrors.isAboutValue(cause)) {
            return Refusals.filterFailed(table.name(), rows, PostgresErrors.describe(cause));
        }
        return session.failure("read " + table.name(), cause);
    }
}
