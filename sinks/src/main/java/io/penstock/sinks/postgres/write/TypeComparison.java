package io.penstock.sinks.postgres.write;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresCatalog.Attribute;
import io.penstock.dialects.postgres.PostgresTypes;
import io.penstock.dialects.postgres.SearchPath;
import io.penstock.dialects.postgres.TypeParts;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.error.Shell;
import io.penstock.model.table.Column;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TypeDefinition;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Compares the target's types with the source's by their definitions. One that has only the name in common could round a value. */
public final class TypeComparison {
    // A range brings a multirange and functions, whose names a new range would need.
    private static final String SET_ASIDE = """
            WITH type AS (SELECT oid, concat(coalesce(nullif(?, ''), left(typname, 50)), '_', oid) AS spare FROM pg_type, to_regtype(?) AS given
                WHERE oid = given OR oid = (SELECT rngmultitypid FROM pg_range WHERE rngtypid = given))
            SELECT format('ALTER FUNCTION %s RENAME TO %I', objid::regprocedure, spare) AS statement FROM type
            JOIN pg_depend ON refclassid = 'pg_type'::regclass AND refobjid = oid AND classid = 'pg_proc'::regclass AND deptype = 'i'
            UNION ALL SELECT format('ALTER TYPE %s RENAME TO %I', oid::regtype, spare) FROM type ORDER BY statement
            """;

    private static final String IS_SET_ASIDE = """
            SELECT EXISTS (SELECT FROM pg_type, to_regtype(?) AS given WHERE given IN (oid, typarray) AND typname ~ concat('_', oid, '$'))
            """;

    private static final String IS_OF_TABLE =
            "SELECT EXISTS (SELECT FROM pg_class WHERE reltype = to_regtype(?) AND relkind <> 'c')";

    private final Session session;
    private final TablePlan plan;

    public TypeComparison(Session session, TablePlan plan) {
        this.session = session;
        this.plan = plan;
    }

    /** An enum can only reject a value, so another that has its name will do. */
    public static boolean areEnums(TypeDefinition found, TypeDefinition wanted) {
        return TypeParts.isEnum(found) && TypeParts.isEnum(wanted);
    }

    /** Refuses a column whose type has the source's name and another definition. */
    void requireSame(Column source, Attribute target) throws SQLException {
        if (target.column().type().equals(new LocalTypes(session, plan).typeOf(source))) {
            for (TypeDefinition wanted : typesOf(source)) {
                exists(wanted);
            }
        }
    }

    /** Refuses a type of that name with another definition. */
    public boolean exists(TypeDefinition wanted) throws SQLException {
        TypeDefinition found = find(wanted).orElse(null);
        if (found != null && !found.equals(wanted) && !areEnums(found, wanted)) {
            throw refusal(wanted);
        }
        return found != null;
    }

    /** Returns the target's type of that name, if it has another definition. */
    public Optional<TypeDefinition> differing(TypeDefinition wanted) throws SQLException {
        return find(wanted).filter(found -> !found.equals(wanted));
    }

    /** Returns whether its name is a table's here. */
    public boolean isOfTable(TypeDefinition type) throws SQLException {
        return session.holds(IS_OF_TABLE, type.name());
    }

    /** Returns whether the column needs a table's row type, and the table has other columns here than at the source. */
    public boolean lacksRowType(Column source) throws SQLException {
        for (TypeDefinition wanted : typesOf(source)) {
            if (isOfTable(wanted) && differing(wanted).isPresent()) {
                return true;
            }
        }
        return false;
    }

    /** Returns whether the target's column has such a row type nonetheless. */
    public boolean isOfOtherRows(Column source, Column target) throws SQLException {
        return target.type().equals(new LocalTypes(session, plan).typeOf(source)) && lacksRowType(source);
    }

    /** Returns the statements that free a type's name. The new one is the prefix, or else the old name, and the type's oid. */
    public List<String> settingAside(TypeDefinition type, String prefix) throws SQLException {
        return SearchPath.ours(session, () -> session.texts(SET_ASIDE, prefix, type.name()));
    }

    /** Returns whether the column's type has made room for another. */
    public boolean isSetAside(Column target) throws SQLException {
        return target.type().contains(".") && session.holds(IS_SET_ASIDE, target.type());
    }

    public PenstockException refusal(TypeDefinition wanted) throws SQLException {
        String problem =
                "Cannot use the target's table %s: the type %s is not defined there as it is at the source, and could alter values."
                        .formatted(plan.targetName(), wanted.name());
        if (isOfTable(wanted)) {
            return new PenstockException(
                    ErrorCode.TARGET_SHAPE,
                    problem
                            + " It is a table's row type. Give that table the source's columns, or make the column of that type a text.");
        }
        return PenstockException.fixable(
                ErrorCode.TARGET_SHAPE,
                problem
                        + " Rename the target's, and run again. A table that has it gets the source's type when it is copied again, which `penstock run FILE --recopy %s` asks for."
                                .formatted(Shell.word(plan.name())),
                String.join(";\n", settingAside(wanted, "")) + ";");
    }

    boolean hasSameCollation(Column source, Attribute target) throws SQLException {
        return Objects.equals(target.column().collation(), source.collation())
                && new PostgresTypes(session)
                        .of(target).stream()
                                .filter(definition -> definition.kind() == TypeDefinition.Kind.COLLATION)
                                .allMatch(plan.typeDefinitions(source)::contains);
    }

    /** Returns the column's type if it is no built-in one, after every type that it is made of. */
    private List<TypeDefinition> typesOf(Column source) throws SQLException {
        return new LocalTypes(session, plan)
                .definitionsOf(source).stream()
                        .filter(definition -> definition.kind() == TypeDefinition.Kind.TYPE)
                        .toList();
    }

    private Optional<TypeDefinition> find(TypeDefinition wanted) throws SQLException {
        return new PostgresTypes(session).find(wanted.name());
    }
}
