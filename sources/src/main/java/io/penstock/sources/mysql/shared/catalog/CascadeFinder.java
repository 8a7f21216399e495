package io.penstock.sources.mysql.shared.catalog;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.Grants;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.MysqlType;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.dialects.mysql.connect.MysqlErrors;
import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.admin.ForeignKey;
import io.penstock.sources.engine.admin.UnloggedCascade;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Follows the foreign keys of the captured tables up to every table from which a cascade can start. */
public final class CascadeFinder {
    /** Under these collations, the spaces with which CHAR is stored count against a VARCHAR. */
    private static final Pattern UNPADDED = Pattern.compile(".*_(0900|nopad)_.*");

    /**
     * The changes to a table that matter: the deletion of a row, and updates of these columns, in lower case.
     *
     * @param arrival the captured table's foreign key that has led here; null at that table itself
     */
    private record Concern(
            TableName table,
            boolean deletes,
            Set<String> columns,
            @Nullable ForeignKey arrival) {}

    /** A cascade, for the reader of the log and for the planner. */
    private record Found(Cascade cascade, UnloggedCascade unlogged) {}

    /** @param width how many columns its row events have */
    private record Parent(List<MysqlCatalog.Attribute> attributes, List<String> lowerCaseNames, int width) {
        List<Integer> placesOf(List<String> names) {
            return names.stream()
                    .map(name -> lowerCaseNames.indexOf(lowerCase(name)))
                    .toList();
        }
    }

    private final Session session;
    private final String database;
    private final Map<TableName, List<Tokens>> definitions = new HashMap<>();
    private final Map<TableName, Parent> parents = new HashMap<>();
    private final Set<Concern> visited = new HashSet<>();
    private final List<Found> found = new ArrayList<>();

    private CascadeFinder(Session session) throws SQLException {
        this.session = session;
        this.database = MysqlCatalog.database(session);
    }

    /** Returns the cascades that a user must expect. There are none on a server that logs its own cascades and applies no other's. */
    public static List<UnloggedCascade> findUnlogged(Session session, List<TablePlan> tables) throws SQLException {
        return logsEveryCascade(session)
                ? List.of()
                : new CascadeFinder(session)
                        .search(tables)
                        .map(Found::unlogged)
                        .distinct()
                        .toList();
    }

    /** Also finds the cascades that the server logs now, since the binlog can hold what another wrote. Each row event says which it is. */
    public static List<Cascade> find(Session session, List<TablePlan> tables) throws SQLException {
        return new CascadeFinder(session)
                .search(tables)
                .map(Found::cascade)
                .distinct()
                .toList();
    }

    /** From 9.6 on, MySQL runs foreign keys above the engine, and logs what they change. */
    private static boolean logsEveryCascade(Session session) throws SQLException {
        return session.queryAsIs("SHOW GLOBAL VARIABLES LIKE 'innodb_native_foreign_keys'", row -> row.getString(2))
                        .contains("OFF")
                && !Replica.of(session).isOne();
    }

    private Stream<Found> search(List<TablePlan> tables) throws SQLException {
        for (TablePlan table : tables) {
            List<String> names = table.source().columnNames();
            boolean all = !table.neededGeneratedColumns().isEmpty();
            Set<String> needed = IntStream.range(0, names.size())
                    .filter(place -> all || table.needs(place))
                    .mapToObj(place -> lowerCase(names.get(place)))
                    .collect(Collectors.toSet());
            visit(table, new Concern(table.name(), true, needed, null));
        }
        return found.stream();
    }

    private void visit(TablePlan captured, Concern concern) throws SQLException {
        if (!visited.add(concern)) {
            return;
        }
        for (Tokens part : definition(captured, concern.table())) {
            if (part.at(0).is("CONSTRAINT") && part.at(2).is("FOREIGN")) {
                follow(captured, concern, MysqlKeys.foreignKey(concern.table(), part, database, definitions));
            }
        }
    }

    private void follow(TablePlan captured, Concern child, ForeignKey key) throws SQLException {
        boolean touches = key.columns().stream().map(CascadeFinder::lowerCase).anyMatch(child.columns()::contains);
        boolean onDelete = key.onDelete() == ForeignKey.Action.CASCADE
                ? child.deletes()
                : touches && key.onDelete() != ForeignKey.Action.NONE;
        boolean onUpdate = touches && key.onUpdate() != ForeignKey.Action.NONE;
        if (!onDelete && !onUpdate) {
            return;
        }
        List<String> updated = onUpdate ? key.parentColumns() : List.of();
        boolean isDirect = child.arrival() == null;
        ForeignKey arrival = Objects.requireNonNullElse(child.arrival(), key);
        List<Column> referenced = alikeColumns(captured, arrival);
        Parent parent = parent(captured, key.parent());
        List<Integer> places = parent.placesOf(key.parentColumns());
        List<Cascade.Source> sources = IntStream.range(0, isDirect ? referenced.size() : 0)
                .mapToObj(index -> new Cascade.Source(referenced.get(index).name(), places.get(index)))
                .toList();
        Cascade cascade = new Cascade(
                key.parent().qualified(database),
                parent.width(),
                onDelete,
                parent.placesOf(updated).stream()
                        .filter(place -> place >= 0)
                        .sorted()
                        .toList(),
                captured.name().toString(),
                referenced.isEmpty() ? null : new Cascade.Key(arrival.parent(), arrival.columns(), sources));
        found.add(new Found(
                cascade, new UnloggedCascade(cascade.parent(), cascade.cause(), arrival, referenced, isDirect)));
        visit(
                captured,
                new Concern(
                        key.parent(),
                        onDelete,
                        updated.stream().map(CascadeFinder::lowerCase).collect(Collectors.toSet()),
                        arrival));
    }

    /**
     * Returns the columns that the captured table's key refers to, or none unless each can be read from a row event as a value of
     * the key's own column.
     */
    private List<Column> alikeColumns(TablePlan captured, ForeignKey key) throws SQLException {
        Parent parent = parent(captured, key.parent());
        List<Column> columns = new ArrayList<>();
        for (int place : parent.placesOf(key.parentColumns())) {
            int own = captured.source().columnNames().indexOf(key.columns().get(columns.size()));
            MysqlCatalog.Attribute theirs =
                    place < 0 ? null : parent.attributes().get(place);
            if (own < 0
                    || theirs == null
                    || theirs.virtual()
                    || !areAlike(
                            MysqlType.of(theirs.column()),
                            MysqlType.of(captured.source().columns().get(own)))) {
                return List.of();
            }
            columns.add(theirs.column());
        }
        return columns;
    }

    /** InnoDB compares the stored bytes of columns whose types differ, and so joins other rows than SQL does. */
    private static boolean areAlike(MysqlType one, MysqlType other) {
        if (one.family() != other.family() || !Objects.equals(one.collation(), other.collation())) {
            return false;
        }
        boolean sameName = one.name().equals(other.name());
        return switch (one.family()) {
            case INTEGER -> sameName && one.unsigned() == other.unsigned();
            case TEXT ->
                sameName || !UNPADDED.matcher(String.valueOf(one.collation())).matches();
            default -> one.equals(other) || (sameName && one.name().equals("varbinary"));
        };
    }

    private Parent parent(TablePlan captured, TableName table) throws SQLException {
        Parent parent = parents.get(table);
        if (parent == null) {
            List<Tokens> definition = definition(captured, table);
            List<MysqlCatalog.Attribute> attributes = MysqlCatalog.attributes(session, table);
            parent = new Parent(
                    attributes,
                    attributes.stream()
                            .map(attribute -> lowerCase(attribute.column().name()))
                            .toList(),
                    attributes.size() + (MysqlConnector.isMariaDb(session) ? MysqlKeys.hiddenHashes(definition) : 0));
            parents.put(table, parent);
        }
        return parent;
    }

    private List<Tokens> definition(TablePlan captured, TableName table) throws SQLException {
        List<Tokens> definition = definitions.get(table);
        if (definition == null) {
            definition = readDefinition(captured, table.qualified(database));
            definitions.put(table, definition);
        }
        return definition;
    }

    /** With foreign_key_checks off, a table can refer to one that does not exist. */
    private List<Tokens> readDefinition(TablePlan captured, TableName table) throws SQLException {
        try {
            return MysqlCatalog.definition(session, table);
        } catch (SQLException e) {
            if (MysqlErrors.isDenied(e) && !logsEveryCascade(session)) {
                throw PenstockException.fixable(
                        ErrorCode.MISSING_GRANT,
                        "Cannot tell when %s cascades to %s: the account may not read it."
                                .formatted(table, captured.name()),
                        Grants.of(session).sqlFor("SELECT", table));
            } else if (MysqlErrors.isDenied(e)
                    || MysqlErrors.is(e, MysqlErrors.UNKNOWN_TABLE)
                    || MysqlErrors.is(e, MysqlErrors.UNKNOWN_DATABASE)) {
                return List.of();
            }
            throw e;
        }
    }

    private static String lowerCase(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
