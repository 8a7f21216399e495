package io.penstock.sources.mysql.shared.statement;

import io.penstock.dialects.mysql.MysqlType;
import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.model.table.Column;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A column that ALTER TABLE adds, and that holds NULL in every row.
 *
 * @param definition what follows its name
 */
record AddedColumn(String name, Tokens definition) {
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
    private static final Pattern FILLS_ROWS = Pattern.compile(
            " (NOT NULL|DEFAULT(?! NULL )|AUTO_INCREMENT|SERIAL|AS|PRIMARY|VERSIONING) |(?<! UNIQUE) KEY ");

    /** Empty unless the clause adds such columns, and does nothing else. */
    static Optional<List<AddedColumn>> in(Tokens clause) {
        Tokens rest = clause.from(1);
        if (!clause.at(0).is("ADD") || rest.at(0).is(NO_COLUMN)) {
            return Optional.empty();
        }
        rest = rest.skipping("COLUMN").skipping("IF", "NOT", "EXISTS");
        List<AddedColumn> columns = (rest.at(0).is("(") ? rest.bracketed().split(",") : List.of(rest))
                .stream()
                        .map(column -> new AddedColumn(column.at(0).text(), column.from(1)))
                        .toList();
        return Optional.of(columns).filter(all -> all.stream().noneMatch(AddedColumn::fillsRows));
    }

    /** Puts it in its place among the names. MariaDB also logs an IF NOT EXISTS that did nothing. */
    void addTo(List<String> names) {
        if (placeOf(name, names) >= 0) {
            return;
        }
        int last = definition.size() - 1;
        if (definition.at(last - 1).is("AFTER")) {
            names.add(placeOf(definition.at(last).text(), names) + 1, name);
        } else {
            names.add(definition.at(last).is("FIRST") ? 0 : names.size(), name);
        }
    }

    /** The catalog is newer than the statement. Row events do not show a later change of sign or of labels, so this does. */
    boolean couldBe(Column column) {
        MysqlType type = MysqlType.of(column);
        List<String> labels = definition.at(0).is("ENUM", "SET")
                ? definition.bracketed().split(",").stream()
                        .map(label -> label.at(0).text().stripTrailing())
                        .toList()
                : List.of();
        return column.nullable()
                && column.generation() == null
                && type.family() != MysqlType.Family.UNKNOWN
                && type.unsigned() == definition.has("UNSIGNED", "ZEROFILL")
                && (type.hasDoubtfulLabels() || type.labels().equals(labels));
    }

    private boolean fillsRows() {
        return FILLS_ROWS.matcher(" " + definition.shape() + " ").find();
    }

    private static int placeOf(String name, List<String> names) {
        return IntStream.range(0, names.size())
                .filter(place -> names.get(place).equalsIgnoreCase(name))
                .findFirst()
                .orElse(-1);
    }
}
