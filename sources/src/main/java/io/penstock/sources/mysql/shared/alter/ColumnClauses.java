package io.penstock.sources.mysql.shared.alter;

import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.MysqlType;
import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Applies the clauses of one ALTER TABLE to a table's columns, as the server does. Every clause speaks of the columns as they were before it. */
public final class ColumnClauses {
    private static final String[] NO_COLUMN = {
        "CONSTRAINT",
        "INDEX",
        "KEY",
        "PRIMARY",
        "UNIQUE",
        "FULLTEXT",
        "SPATIAL",
        "CHECK",
        "FOREIGN",
        "PARTITION",
        "SYSTEM",
        "PERIOD"
    };

    private final TableSchema before;
    private final SessionSettings session;
    private final TableDefaults defaults;
    // These go by place, and are empty for a column that is dropped.
    private final Map<Integer, Optional<Column>> replaced = new HashMap<>();
    private final List<Placed> placed = new ArrayList<>();
    private final List<String> added = new ArrayList<>();
    private final Map<String, String> initialValues = new HashMap<>();
    private final Set<String> givenDefaults = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

    /** A column that is added or moved. */
    private record Placed(Column column, ColumnDefinition definition) {}

    private ColumnClauses(TableSchema before, SessionSettings session, TableDefaults defaults) {
        this.before = before;
        this.session = session;
        this.defaults = defaults;
    }

    /** Returns whether the clause adds, drops, renames or defines a column. */
    public static boolean isOne(Tokens clause) {
        return clause.at(0).is("MODIFY", "CHANGE")
                || (clause.at(0).is("RENAME") && clause.at(1).is("COLUMN"))
                || (clause.at(0).is("ADD", "DROP") && !clause.at(1).is(NO_COLUMN));
    }

    /**
     * Clauses that are not about columns are passed over.
     *
     * @throws Unproven if a value may have changed, or the values of a new column are not known
     */
    public static ColumnStep apply(
            List<Tokens> clauses, TableSchema before, SessionSettings session, TableDefaults defaults) {
        ColumnClauses reading = new ColumnClauses(before, session, defaults);
        clauses.forEach(reading::read);
        return reading.result();
    }

    private void read(Tokens clause) {
        Tokens named = clause.from(1).skipping("COLUMN");
        // MariaDB also logs a clause that its condition has made it skip.
        boolean conditional = named.at(0).is("IF");
        Tokens rest = named.skipping("IF", "NOT", "EXISTS");
        if (clause.at(0).is("ALTER") && clause.has("DEFAULT")) {
            givenDefaults.add(rest.at(0).text());
        } else if (isOne(clause) && clause.at(0).is("ADD")) {
            (rest.at(0).is("(") ? listed(rest) : List.of(rest))
                    .stream()
                            .filter(column ->
                                    !conditional || placeOf(column.at(0).text(), before.columns()) < 0)
                            .forEach(column -> add(new ColumnDefinition(column)));
        } else if (isOne(clause)) {
            int place = placeOf(rest.at(0).text(), before.columns());
            if (place >= 0 ? replaced.containsKey(place) : !conditional) {
                throw new Unproven("a statement altered a column %s that it was not known to have"
                        .formatted(rest.at(0).text()));
            } else if (place >= 0) {
                replaced.put(place, replacement(clause, rest, place));
            }
        }
    }

    private static List<Tokens> listed(Tokens columns) {
        requireEnd(columns.from(columns.bracketed().size() + 2));
        return columns.bracketed().split(",");
    }

    private void add(ColumnDefinition definition) {
        Column column = definition.column(session, defaults);
        placed.add(new Placed(column, definition));
        added.add(column.name());
        InitialValue.of(column, definition.defaultValue(), session, defaults.isMariaDb())
                .ifPresent(value -> initialValues.put(column.name(), value));
    }

    /** @param rest from the column's old name on */
    private Optional<Column> replacement(Tokens clause, Tokens rest, int place) {
        Column old = before.columns().get(place);
        if (clause.at(0).is("DROP")) {
            requireEnd(rest.from(1).skipping("RESTRICT", "CASCADE"));
            if (before.key().contains(place)) {
                throw new Unproven("the column %s of its key was dropped".formatted(old.name()));
            }
            return Optional.empty();
        } else if (clause.at(0).is("RENAME")) {
            requireEnd(rest.from(3));
            return Optional.of(MysqlCatalog.column(
                    rest.at(2).text(), old.type(), old.collation(), old.nullable(), old.invisible(), old.generation()));
        }
        ColumnDefinition definition = new ColumnDefinition(clause.at(0).is("CHANGE") ? rest.from(1) : rest);
        Column defined = definition.column(session, defaults);
        if (before.key().contains(place) && defined.nullable() && !old.nullable()) {
            throw new Unproven("the column %s of its key was defined without NOT NULL".formatted(old.name()));
        }
        requireSameValues(old, defined);
        if (definition.isFirst() || definition.after() != null) {
            placed.add(new Placed(defined, definition));
        }
        return Optional.of(defined);
    }

    private void requireSameValues(Column old, Column defined) {
        MysqlType was = MysqlType.of(old);
        MysqlType is = MysqlType.of(defined);
        boolean widens = old.type().matches("var(char|binary)\\(\\d+\\)")
                && is.name().equals(was.name())
                && is.size() > was.size();
        // Labels that the catalog hides may be others now.
        if ((!widens && !old.type().equals(defined.type())) || was.hasDoubtfulLabels()) {
            throw new Unproven(
                    "its column %s was changed from %s to %s".formatted(old.name(), old.type(), defined.type()));
        } else if (!Objects.equals(old.collation(), defined.collation())) {
            throw new Unproven("its column %s was given another character set or collation".formatted(old.name()));
        } else if (old.generation() != null || old.invisible() != defined.invisible()) {
            throw new Unproven("its column %s is no longer generated or visible as it was".formatted(old.name()));
        }
        // MariaDB gives a TIMESTAMP the present time in place of NULL, even in strict mode.
        if (old.nullable()
                && !defined.nullable()
                && (!session.strict() || was.family() == MysqlType.Family.TIMESTAMP)) {
            throw new Unproven("its column %s was made NOT NULL in a way that can replace NULL".formatted(old.name()));
        }
    }

    private ColumnStep result() {
        List<Column> columns = new ArrayList<>();
        Map<String, String> renames = new HashMap<>();
        for (int place = 0; place < before.columns().size(); place++) {
            Column old = before.columns().get(place);
            replaced.getOrDefault(place, Optional.of(old)).ifPresent(column -> {
                columns.add(column);
                if (!column.name().equals(old.name())) {
                    renames.put(old.name(), column.name());
                }
            });
        }
        placed.forEach(next -> place(next, columns));
        for (String name : added) {
            // MariaDB gives the rows the default that another clause sets.
            if (givenDefaults.contains(name)) {
                throw new Unproven(
                        "the column %s was added, and given another default in the same statement".formatted(name));
            }
        }
        List<Integer> key = before.keyColumns().stream()
                .map(column -> placeOf(renames.getOrDefault(column.name(), column.name()), columns))
                .toList();
        return new ColumnStep(before, new TableSchema(before.name(), columns, key), renames, added, initialValues);
    }

    /** AFTER goes by the new names, and by the order that the clauses so far have made. */
    private static void place(Placed next, List<Column> columns) {
        columns.remove(next.column());
        String after = next.definition().after();
        if (placeOf(next.column().name(), columns) >= 0 || (after != null && placeOf(after, columns) < 0)) {
            throw new Unproven("a statement put the column %s among others than it was known to have"
                    .formatted(next.column().name()));
        }
        columns.add(
                after != null ? placeOf(after, columns) + 1 : next.definition().isFirst() ? 0 : columns.size(),
                next.column());
    }

    private static void requireEnd(Tokens rest) {
        if (rest.size() > 0) {
            throw new Unproven(
                    "a statement altered it with %s".formatted(rest.at(0).text()));
        }
    }

    private static int placeOf(String name, List<Column> columns) {
        return IntStream.range(0, columns.size())
                .filter(place -> columns.get(place).name().equalsIgnoreCase(name))
                .findFirst()
                .orElse(-1);
    }
}
