package io.penstock.sources.postgres.table;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresCatalog;
import io.penstock.dialects.postgres.PostgresCatalog.Attribute;
import io.penstock.dialects.postgres.PostgresTypes;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.Column;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableSchema;
import io.penstock.model.table.TypeDefinition;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A table's plan, and the catalog's rows for the same columns. */
public record TableColumns(TablePlan plan, List<Attribute> attributes) {
    /** Returns the table's columns up to a number, which is its width when they were last vouched for. */
    public static List<Attribute> attributesOf(Session session, TablePlan plan, long width) throws SQLException {
        return PostgresCatalog.attributes(
                        session, PostgresCatalog.findOid(session, plan.name()).orElse(0L))
                .stream()
                .filter(attribute -> attribute.number() <= width)
                .toList();
    }

    /** Takes those of the columns that the plan lacks into it, as empty ones. Any other difference is refused. */
    public static TableColumns grown(PostgresTypes types, TablePlan plan, List<Attribute> attributes)
            throws SQLException {
        List<Column> columns = attributes.stream().map(Attribute::column).toList();
        int known = plan.source().columns().size();
        if (!beginAsPlanned(columns, plan)) {
            throw changedSinceStart(plan);
        }
        for (Column added : columns.subList(known, columns.size())) {
            if (added.generation() != null) {
                throw ScopeDefinition.schemaChanged(
                        plan.name(), "the generated column %s was added".formatted(added.name()));
            }
        }
        return new TableColumns(
                plan.withColumns(columns, definitionsOf(types, attributes))
                        .withOrigins(PostgresOrigins.ofColumns(attributes)),
                attributes);
    }

    static Map<String, List<TypeDefinition>> definitionsOf(PostgresTypes types, List<Attribute> attributes)
            throws SQLException {
        Map<String, List<TypeDefinition>> definitions = new HashMap<>();
        for (Attribute attribute : attributes) {
            definitions.put(attribute.column().name(), types.of(attribute));
        }
        return definitions;
    }

    /** Returns whether these are the plan's columns, with any others after them. */
    public static boolean beginAsPlanned(List<Column> columns, TablePlan plan) {
        int known = plan.source().columns().size();
        return columns.size() >= known
                && new TableSchema(
                                plan.name(),
                                columns.subList(0, known),
                                plan.source().key())
                        .digest()
                        .equals(plan.source().digest());
    }

    /** New columns come at the end, so these are the table's at some earlier time. */
    public TableColumns first(int count) {
        return new TableColumns(
                plan.withColumns(
                        plan.source().columns().subList(0, count), plan.shape().typeDefinitions()),
                attributes.subList(0, count));
    }

    /** A column that came before the slot could have values that neither the copy nor the log gives. */
    public static void requireAsPlanned(Session session, Scope scope) throws SQLException {
        PostgresTypes types = new PostgresTypes(session);
        for (TablePlan table : scope.tables()) {
            if (grown(types, table, attributesOf(session, table, Long.MAX_VALUE))
                            .attributes()
                            .size()
                    != table.source().columns().size()) {
                throw changedSinceStart(table);
            }
        }
    }

    private static PenstockException changedSinceStart(TablePlan plan) {
        return ScopeDefinition.schemaChanged(plan.name(), "its columns have changed since the job started");
    }
}
