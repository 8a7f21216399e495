package io.penstock.sources.mysql.shared.statement;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.connect.MysqlErrors;
import io.penstock.model.scope.TableRecord;
import io.penstock.model.table.TableName;
import io.penstock.sources.engine.NewNames;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows tables that one server no longer has under their names through the statements of its log, from a reader's place to the end. A table keeps its trail only if
 * no other has had any of its names in that stretch. A reader can then take each of them for the table, wherever it is.
 */
public final class NameTrails {
    private static final int MAX_OTHER_NAMES = 100_000;

    private static final class Trail {
        private final Set<TableName> names = new LinkedHashSet<>();
        private @Nullable TableName last;
    }

    private final String database;
    private final boolean foldsNames;
    private final Map<TableName, Trail> trails = new HashMap<>();
    private final Set<TableName> mentioned = new HashSet<>();
    private final Set<String> droppedDatabases = new HashSet<>();

    public NameTrails(Session session, Map<TableName, TableRecord> tables) throws SQLException {
        this.database = MysqlCatalog.database(session);
        this.foldsNames = MysqlCatalog.foldsNames(session);
        for (Map.Entry<TableName, TableRecord> table : tables.entrySet()) {
            if (isMissing(session, table.getKey())) {
                Trail trail = new Trail();
                trail.names.add(fold(table.getKey()));
                table.getValue().otherNames().former().inLog().forEach(name -> trail.names.add(fold(name)));
                trails.put(table.getKey(), trail);
            }
        }
    }

    /** Returns the tables that are missing and may yet turn out to have been renamed, by the names that they had. */
    public Set<TableName> open() {
        return trails.keySet();
    }

    public void read(LoggedStatement statement) {
        if (!statement.isDefinition()) {
            return;
        }
        statement
                .droppedDatabase()
                .ifPresent(name ->
                        droppedDatabases.add(fold(new TableName(name, "")).schema()));
        statement.moves().forEach(move -> move(fold(move.getKey()), fold(move.getValue())));
        List<TableName> named = Stream.concat(statement.defined().stream(), statement.created().stream())
                .map(this::fold)
                .toList();
        if ((statement.dropsFirst() && !statement.object().at(0).is("INDEX"))
                || statement.created().isPresent()) {
            trails.values().removeIf(trail -> !Collections.disjoint(trail.names, named));
        }
        mentioned.addAll(named);
        if (mentioned.size() > MAX_OTHER_NAMES) {
            trails.clear();
        }
    }

    /** This is called once the log's end has been read. */
    public Map<TableName, NewNames.Trail> found() {
        Map<TableName, NewNames.Trail> found = new HashMap<>();
        trails.forEach((old, trail) -> {
            TableName last = trail.last;
            if (last != null
                    && !last.equals(fold(old))
                    && trail.names.stream().noneMatch(name -> droppedDatabases.contains(name.schema()))) {
                found.put(
                        old,
                        new NewNames.Trail(
                                asPlanned(last),
                                trail.names.stream().map(this::asPlanned).toList()));
            }
        });
        return found;
    }

    /** A table that had the new name earlier in the stretch must have been dropped or renamed there. */
    private void move(TableName from, TableName to) {
        trails.values()
                .removeIf(trail -> trail.names.contains(from)
                        ? !trail.names.contains(to) && mentioned.contains(to)
                        : trail.names.contains(to));
        for (Trail trail : trails.values()) {
            if (trail.names.contains(from)) {
                trail.names.add(to);
                trail.last = to;
            }
        }
        mentioned.addAll(List.of(from, to));
    }

    /** This waits for a statement that is in the log, and still holds the table. */
    private static boolean isMissing(Session session, TableName table) throws SQLException {
        try {
            MysqlCatalog.createStatement(session, table);
            return false;
        } catch (SQLException e) {
            if (MysqlErrors.is(e, MysqlErrors.UNKNOWN_TABLE)
                    || MysqlErrors.is(e, MysqlErrors.UNKNOWN_DATABASE)
                    || MysqlErrors.isDenied(e)) {
                return true;
            }
            throw e;
        }
    }

    private TableName fold(TableName table) {
        return CapturedTables.fold(table.qualified(database), foldsNames);
    }

    private TableName asPlanned(TableName table) {
        return table.relativeTo(fold(new TableName(database, "")).schema());
    }
}
