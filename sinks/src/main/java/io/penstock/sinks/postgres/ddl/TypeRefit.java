package io.penstock.sinks.postgres.ddl;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.TypeParts;
import io.penstock.dialects.postgres.connect.PostgresErrors;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TypeDefinition;
import io.penstock.sinks.postgres.write.LocalTypes;
import io.penstock.sinks.postgres.write.PostgresTable;
import io.penstock.sinks.postgres.write.TypeComparison;
import io.penstock.sinks.sql.database.TypeUses;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Gives the target's types the definitions that the source's now have. One that we created is changed in any way, if every column that has it
 * is about to get its values anew. Any other only gains labels and fields.
 */
final class TypeRefit {
    private static final String OWNS = "SELECT pg_has_role(typowner, 'USAGE') FROM pg_type WHERE oid = to_regtype(?)";

    private static final String IS_MISSING = "SELECT to_regtype(?) IS NULL";

    // This finds the columns whose values hold the type, at any depth. Our side tables are left out.
    private static final String COLUMNS = """
            WITH RECURSIVE holder(oid) AS (
                SELECT to_regtype(?)::oid
                UNION SELECT coalesce(c.reltype, d.objid) FROM holder h
                JOIN pg_depend d ON d.refclassid = 'pg_type'::regclass AND d.refobjid = h.oid
                LEFT JOIN pg_class c ON d.classid = c.tableoid AND c.oid = d.objid AND c.relkind = 'c'
                WHERE d.classid = d.refclassid OR c.oid IS NOT NULL)
            SELECT n.nspname, c.relname, a.attname FROM holder h JOIN pg_attribute a ON a.atttypid = h.oid
            JOIN pg_class c ON c.oid = a.attrelid AND c.relkind IN ('r', 'p') AND NOT c.relispartition
            JOIN pg_namespace n ON n.oid = c.relnamespace AND n.nspname <> ?
            """;

    private static final String FORMER = "penstock_former";
    private static final String FORMER_TYPES =
            "SELECT oid::regtype::text FROM pg_type WHERE typname = concat('%s_', oid) AND typtype <> 'm' ORDER BY oid DESC"
                    .formatted(FORMER);

    private static final String STILL_IN_USE = "2BP01";

    private final Session session;
    private final TablePlan plan;
    private final TypeComparison types;
    // The types come by their names at the source. Each comes after those that it is made of.
    private final Map<String, TypeDefinition> wanted = new LinkedHashMap<>();
    // This holds the types that come before each type in its column.
    private final Map<String, List<TypeDefinition>> parts = new HashMap<>();

    TypeRefit(Session session, TablePlan plan) throws SQLException {
        this.session = session;
        this.plan = plan;
        this.types = new TypeComparison(session, plan);
        for (Column column : plan.output().columns()) {
            List<TypeDefinition> local = new LocalTypes(session, plan).definitionsOf(column);
            for (int place = 0; place < local.size(); place++) {
                if (local.get(place).kind() == TypeDefinition.Kind.TYPE) {
                    String atSource = plan.typeDefinitions(column).get(place).name();
                    wanted.put(atSource, local.get(place));
                    parts.put(atSource, local.subList(0, place));
                }
            }
        }
    }

    /** Returns the missing types' names here, by those at the source. */
    Map<String, String> missing() throws SQLException {
        Map<String, String> missing = new HashMap<>();
        for (Map.Entry<String, TypeDefinition> type : wanted.entrySet()) {
            if (session.holds(IS_MISSING, type.getValue().name())) {
                missing.put(type.getKey(), type.getValue().name());
            }
        }
        return missing;
    }

    /** A label that the role may not add stops the job only if a row has it. */
    void addLabels() throws SQLException {
        for (TypeDefinition type : wanted.values()) {
            TypeDefinition found = types.differing(type).orElse(null);
            if (found != null && session.holds(OWNS, type.name())) {
                execute(TypeChange.addedLabels(found, type));
            }
        }
    }

    /** Changes nothing. Refuses what {@link #run} could not do, and returns the types that it would alter in more than their labels. */
    List<String> check(TypeUses uses) throws SQLException {
        List<String> altered = new ArrayList<>();
        for (Map.Entry<String, TypeDefinition> type : wanted.entrySet()) {
            if (!statementsFor(type.getKey(), type.getValue(), uses).isEmpty() && !TypeParts.isEnum(type.getValue())) {
                altered.add(type.getValue().name());
            }
        }
        return altered;
    }

    /** A type that is set aside is created anew when the columns are converted. */
    void run(TypeUses uses, PostgresTargetPlanner planner) throws SQLException {
        for (Map.Entry<String, TypeDefinition> type : wanted.entrySet()) {
            List<String> statements = statementsFor(type.getKey(), type.getValue(), uses);
            if (statements.stream().anyMatch(statement -> statement.contains(FORMER))) {
                uses.release(type.getKey());
            } else if (!statements.isEmpty()) {
                // A new field can have a new type.
                planner.provide(plan, requireNonNull(parts.get(type.getKey())));
            }
            execute(statements);
        }
    }

    /** A former type stays until the last table that has it is copied again. */
    static void dropFormerTypes(Session session) throws SQLException {
        for (String type : session.texts(FORMER_TYPES)) {
            Savepoint before = session.transaction().setSavepoint();
            try {
                session.execute("DROP TYPE " + type);
            } catch (SQLException e) {
                if (!PostgresErrors.is(e, STILL_IN_USE)) {
                    throw e;
                }
                session.connection().rollback(before);
            }
        }
    }

    private List<String> statementsFor(String atSource, TypeDefinition wanted, TypeUses uses) throws SQLException {
        TypeDefinition found = types.differing(wanted).orElse(null);
        if (found == null || types.isOfTable(wanted)) {
            return List.of();
        }
        Optional<TypeChange> change = TypeChange.between(found, wanted);
        boolean owns = session.holds(OWNS, wanted.name());
        if (owns
                && (change.filter(TypeChange::onlyAdds).isPresent()
                        || (uses.isOurs(atSource) && awaitsAllValues(wanted, uses)))) {
            return change.isPresent() ? change.get().statements() : types.settingAside(wanted, FORMER);
        } else if (TypeComparison.areEnums(found, wanted)) {
            return List.of();
        }
        throw change.isEmpty()
                ? types.refusal(wanted)
                : PenstockException.fixable(
                        ErrorCode.TARGET_SHAPE,
                        "Cannot follow the source's change to the type %s of %s, because %s. Alter the target's, and run again."
                                .formatted(
                                        wanted.name(),
                                        plan.name(),
                                        owns
                                                ? "the target's is not for Penstock alone"
                                                : "the role does not own the target's"),
                        String.join(";\n", change.get().statements()) + ";");
    }

    private boolean awaitsAllValues(TypeDefinition type, TypeUses uses) throws SQLException {
        return !session.query(
                        COLUMNS,
                        row -> uses.awaitsRows(new TableName(row.getString(1), row.getString(2)), row.getString(3)),
                        type.name(),
                        PostgresTable.OWN_SCHEMA)
                .contains(false);
    }

    private void execute(List<String> statements) throws SQLException {
        for (String statement : statements) {
            session.execute(statement);
        }
    }
}
