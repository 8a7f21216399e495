package io.penstock.sinks.postgres.write;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresCatalog.Attribute;
import io.penstock.dialects.postgres.PostgresTypes;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.table.Column;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TypeDefinition;
import java.sql.SQLException;
import java.util.Objects;

/** Compares the target's types with the source's by their definitions. One that has only the name in common could round a value. */
public final class TypeComparison {
    private static final String SPARE_NAME =
            "SELECT quote_ident(concat(left(typname, 50), '_', oid)) FROM pg_type WHERE oid = to_regtype(?)";

    private final Session session;
    private final TablePlan plan;
    private final PostgresTypes types;

    public TypeComparison(Session session, TablePlan plan) {
        this.session = session;
        this.plan = plan;
        this.types = new PostgresTypes(session);
    }

    /** Of a column whose type has the source's name, and of every type that this one is made of. */
    void requireSame(Column source, Attribute target) throws SQLException {
        if (target.column().type().equals(source.type())) {
            requireSame(source);
        }
    }

    /** Of those of the column's types that are here. */
    public void requireSame(Column source) throws SQLException {
        for (TypeDefinition wanted : new LocalTypes(session, plan).definitionsOf(source)) {
            if (wanted.kind() == TypeDefinition.Kind.TYPE) {
                exists(wanted);
            }
        }
    }

    /** Refuses a type of that name with another definition. An enum can only reject a value, and gets the labels that it lacks. */
    public boolean exists(TypeDefinition wanted) throws SQLException {
        TypeDefinition found = types.find(wanted.name()).orElse(null);
        if (found != null && !found.equals(wanted) && !(PostgresTypes.isEnum(wanted) && PostgresTypes.isEnum(found))) {
            throw PenstockException.fixable(
                    ErrorCode.TARGET_SHAPE,
                    ("Cannot use the target's table %s: the type %s is not defined there as it is at the source, and could alter values."
                                    + " Rename the target's, and run again. A table that has it gets the source's type when it is"
                                    + " copied again, which `--recopy %1$s` asks for.")
                            .formatted(plan.name(), wanted.name()),
                    "ALTER TYPE %s RENAME TO %s;".formatted(wanted.name(), session.text(SPARE_NAME, wanted.name())));
        }
        return found != null;
    }

    boolean hasSameCollation(Column source, Attribute target) throws SQLException {
        return Objects.equals(target.column().collation(), source.collation())
                && types.of(target).stream()
                        .filter(definition -> definition.kind() == TypeDefinition.Kind.COLLATION)
                        .allMatch(plan.typeDefinitions(source)::contains);
    }
}
