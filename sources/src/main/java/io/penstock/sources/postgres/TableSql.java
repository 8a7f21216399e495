package io.penstock.sources.postgres;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresErrors;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.model.PenstockException;
import io.penstock.model.table.Column;
import io.penstock.model.table.ScopeDefinition;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.NamedKey;
import io.penstock.sources.engine.Refusals;
import java.sql.SQLException;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** The pieces of which every query on a captured table is made, so that its filter reads the same in all of them. */
final class TableSql {
    private TableSql() {}

    /** The table, under the one name by which a filter can refer to it. */
    static String from(TableName table) {
        return PostgresSql.quote(table) + " AS " + alias(table);
    }

    static String alias(TableName table) {
        return PostgresSql.quote(table.name());
    }

    static NamedKey namedKey(TablePlan table) {
        return new NamedKey(table, PostgresSql::quote, from(table.name()), table.where());
    }

    /** Compares the key with text values, as in {@code (a, b) > (…, …)}. */
    static String compareKey(TablePlan table, String operator, IntFunction<String> value) {
        List<Column> key = table.source().keyColumns();
        return "(%s) %s (%s)"
                .formatted(
                        PostgresSql.names(key),
                        operator,
                        PostgresSql.list(
                                key.size(), ", ", index -> PostgresSql.cast(value.apply(index), key.get(index))));
    }

    /** A one-row stand-in for the table, whose columns are those of {@link PostgresSql#given} with their own types and collations. */
    static String standIn(TableName table, List<Column> columns) {
        return "(SELECT %s) AS %s".formatted(PostgresSql.typed(columns), alias(table));
    }

    /** Says why a query that ran the table's filter failed. */
    static PenstockException failure(Session session, TablePlan table, String rows, SQLException cause) {
        // No such table or column; or no operator, function or cached plan for a column's new type.
        if (Stream.of("42P01", "42703", "42883", "42804", "0A000").anyMatch(state -> PostgresErrors.is(cause, state))) {
            return ScopeDefinition.schemaChanged(table.name(), PostgresErrors.describe(cause));
        }
        if (table.filter() != null && PostgresErrors.isAboutValue(cause)) {
            return Refusals.filterFailed(table.name(), rows, PostgresErrors.describe(cause));
        }
        return session.failure("read " + table.name(), cause);
    }
}
