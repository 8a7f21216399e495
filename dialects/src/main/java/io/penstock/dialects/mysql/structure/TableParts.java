package io.penstock.dialects.mysql.structure;

import io.penstock.dialects.mysql.GeneratedColumns;
import io.penstock.dialects.mysql.structure.TablePart.Kind;
import io.penstock.dialects.mysql.syntax.Token;
import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.model.structure.Feature;
import io.penstock.model.table.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Picks the {@link TablePart}s out of one table's CREATE statement.
 *
 * @param dividesOtherwise whether the server gives a quotient other digits than our sessions do
 */
record TableParts(List<Column> columns, boolean mariaDb, boolean dividesOtherwise) {
    private static final Set<String> READ_APART = Set.of("ENGINE", "AUTO_INCREMENT", "CHARSET", "COLLATE", "COMMENT");

    /** @param words of its line */
    List<Feature> ofColumn(Column column, List<String> words) {
        List<Feature> parts = new ArrayList<>();
        int generated = words.indexOf("GENERATED");
        if (generated > 0 && column.generation() != null) {
            parts.add(generation(column, String.join(" ", words.subList(generated, generated + 5))));
        }
        int comment = words.indexOf("COMMENT");
        if (comment > 0) {
            parts.add(part(
                    Kind.COLUMN_COMMENT, column.name(), "COMMENT " + words.get(comment + 1), List.of(column.name())));
        }
        if (words.contains("COMPRESSED*/")) {
            parts.add(LeftOut.remark("compression of the column " + column.name(), "Penstock cannot create it"));
        }
        return parts;
    }

    List<Feature> ofTable(String create) {
        TableTail tail = TableTail.of(create);
        Map<String, String> options = tail.options();
        List<Feature> parts = new ArrayList<>();
        parts.add(part(
                Kind.COLLATION, "", options.getOrDefault("COLLATE", "DEFAULT " + options.get("CHARSET")), List.of()));
        if (options.containsKey("COMMENT")) {
            parts.add(part(Kind.COMMENT, "", options.get("COMMENT"), List.of()));
        }
        String engine = options.getOrDefault("ENGINE", "");
        boolean innoDb = engine.equalsIgnoreCase("ENGINE=InnoDB");
        if (!innoDb) {
            parts.add(LeftOut.remark("option " + engine, "Penstock writes only to InnoDB"));
        }
        List<String> carried = new ArrayList<>();
        options.forEach((name, sql) -> {
            if (innoDb && TableTail.RESETS.containsKey(name)) {
                carried.add(sql);
            } else if (!READ_APART.contains(name)) {
                parts.add(LeftOut.remark("option " + name, "it depends on the server's files, keys or engines"));
            }
        });
        carried.remove(TableTail.RESETS.get("ROW_FORMAT"));
        if (!carried.isEmpty()) {
            parts.add(part(Kind.OPTIONS, "", String.join(" ", carried), List.of()));
        }
        if (!tail.partitioning().isEmpty()) {
            parts.addAll(partitioning(tail.partitioning(), innoDb));
        }
        return parts;
    }

    /** The target computes the values itself, so they must be certain to be the source's. */
    private Feature generation(Column column, String sql) {
        List<String> inputs = named(Tokens.of(sql));
        String id = "expression for " + column.name();
        if (MysqlDefaults.isGarbled(sql)) {
            return new LeftOut("expression", id, MysqlDefaults.GARBLED);
        } else if (!sql.endsWith("VIRTUAL") && dependsOnSession(column)) {
            return new LeftOut(
                    "expression",
                    id,
                    "its stored values depend on the time zone or other settings of the session that wrote them");
        }
        return part(
                Kind.GENERATION,
                column.name(),
                sql,
                Stream.concat(Stream.of(column.name()), inputs.stream()).toList());
    }

    /** An expression can read only the generated columns that stand before its own. */
    private boolean dependsOnSession(Column column) {
        Column.Generation generation = column.generation();
        if (generation == null) {
            return false;
        }
        return GeneratedColumns.dependsOnSession(columns, column)
                || (dividesOtherwise && generation.sql().contains(" / "))
                || columns.subList(0, columns.indexOf(column)).stream()
                        .anyMatch(other -> generation.sql().contains(other.name()) && dependsOnSession(other));
    }

    private List<Feature> partitioning(String sql, boolean innoDb) {
        Tokens tokens = Tokens.of(sql);
        if (!innoDb || tokens.has("DIRECTORY", "TABLESPACE")) {
            return List.of(
                    new LeftOut("partitioning", "partitioning", "it depends on the server's files, keys or engines"));
        }
        List<String> read = new ArrayList<>();
        for (int at = 0; at < tokens.size(); at++) {
            if (tokens.at(at).is("BY")) {
                read.addAll(named(tokens.from(at).bracketed()));
            }
        }
        return List.of(part(Kind.PARTITIONING, "", sql, read), part(Kind.PARTITIONS, "", sql, List.of()));
    }

    private List<String> named(Tokens tokens) {
        return columns.stream()
                .map(Column::name)
                .filter(name -> IntStream.range(0, tokens.size())
                        .anyMatch(at -> tokens.at(at).isName()
                                && tokens.at(at).text().equalsIgnoreCase(name)
                                && (tokens.at(at).kind() == Token.Kind.QUOTED_NAME
                                        || tokens.at(at + 1).is(",", ""))))
                .toList();
    }

    private TablePart part(Kind kind, String name, String sql, List<String> read) {
        return new TablePart(kind, name, sql, read, mariaDb);
    }
}
