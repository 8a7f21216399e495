package io.penstock.sources.mysql.shared.catalog;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.Grants;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.connect.MysqlErrors;
import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Follows the foreign keys of the captured tables up to every table from which a cascade can start. */
public final class CascadeFinder {
    private static final Pattern ON_DELETE = Pattern.compile("ON DELETE (CASCADE|SET)");
    private static final Pattern ON_UPDATE = Pattern.compile("ON UPDATE (CASCADE|SET)");

    /** The changes to a table that matter: the deletion of a row, and updates of these columns, in lower case. */
    private record Concern(TableName table, boolean deletes, Set<String> columns, TableName captured) {}

    private final Session session;
    private final Set<Concern> visited = new HashSet<>();
    private final Set<Cascade> found = new LinkedHashSet<>();

    private CascadeFinder(Session session) {
        this.session = session;
    }

    /** Those that a user must expect. There are none on a server that logs its own cascades and applies no other's. */
    public static List<Cascade> findUnlogged(Session session, List<TablePlan> tables) throws SQLException {
        return logsEveryCascade(session) ? List.of() : find(session, tables);
    }

    /** Also those that the server logs now, since the binlog can hold what another wrote. Each row event says which it is. */
    public static List<Cascade> find(Session session, List<TablePlan> tables) throws SQLException {
        CascadeFinder finder = new CascadeFinder(session);
        String database = MysqlCatalog.database(session);
        for (TablePlan table : tables) {
            List<String> names = table.source().columnNames();
            boolean all = !table.neededGeneratedColumns().isEmpty();
            Set<String> needed = IntStream.range(0, names.size())
                    .filter(place -> all || table.needs(place))
                    .mapToObj(place -> names.get(place).toLowerCase(Locale.ROOT))
                    .collect(Collectors.toSet());
            finder.visit(new Concern(table.name().qualified(database), true, needed, table.name()));
        }
        return List.copyOf(finder.found);
    }

    /** From 9.6 on, MySQL runs foreign keys above the engine, and logs what they change. */
    private static boolean logsEveryCascade(Session session) throws SQLException {
        return session.queryAsIs("SHOW GLOBAL VARIABLES LIKE 'innodb_native_foreign_keys'", row -> row.getString(2))
                        .contains("OFF")
                && !Replica.of(session).isOne();
    }

    private void visit(Concern concern) throws SQLException {
        if (!visited.add(concern)) {
            return;
        }
        for (Tokens part : definition(concern)) {
            if (part.at(0).is("CONSTRAINT") && part.at(2).is("FOREIGN")) {
                follow(concern, part);
            }
        }
    }

    private void follow(Concern child, Tokens foreignKey) throws SQLException {
        Tokens reference = foreignKey.from(foreignKey.find("REFERENCES") + 1);
        boolean touches = namesIn(foreignKey).stream().anyMatch(child.columns()::contains);
        Matcher delete = ON_DELETE.matcher(reference.shape());
        boolean onDelete = delete.find() && (delete.group(1).equals("CASCADE") ? child.deletes() : touches);
        boolean onUpdate = touches && ON_UPDATE.matcher(reference.shape()).find();
        if (!onDelete && !onUpdate) {
            return;
        }
        Concern parent = new Concern(
                reference.tableName(child.table().schema()),
                onDelete,
                onUpdate ? namesIn(reference) : Set.of(),
                child.captured());
        List<String> columns = MysqlCatalog.attributes(session, parent.table()).stream()
                .map(attribute -> attribute.column().name().toLowerCase(Locale.ROOT))
                .toList();
        List<Integer> referenced = parent.columns().stream()
                .map(columns::indexOf)
                .filter(place -> place >= 0)
                .sorted()
                .toList();
        found.add(new Cascade(
                parent.table(),
                columns.size(),
                onDelete,
                referenced,
                child.captured().toString()));
        visit(parent);
    }

    /** With foreign_key_checks off, a table can refer to one that does not exist. */
    private List<Tokens> definition(Concern concern) throws SQLException {
        try {
            return MysqlCatalog.definition(session, concern.table());
        } catch (SQLException e) {
            if (MysqlErrors.isDenied(e) && !logsEveryCascade(session)) {
                throw PenstockException.fixable(
                        ErrorCode.MISSING_GRANT,
                        "Cannot tell when %s cascades to %s: the account may not read it."
                                .formatted(concern.table(), concern.captured()),
                        Grants.of(session).sqlFor("SELECT", concern.table()));
            } else if (MysqlErrors.isDenied(e)
                    || MysqlErrors.is(e, MysqlErrors.UNKNOWN_TABLE)
                    || MysqlErrors.is(e, MysqlErrors.UNKNOWN_DATABASE)) {
                return List.of();
            }
            throw e;
        }
    }

    private static Set<String> namesIn(Tokens list) {
        return list.bracketed().split(",").stream()
                .map(name -> name.at(0).text().toLowerCase(Locale.ROOT))
                .collect(Collectors.toSet());
    }
}
