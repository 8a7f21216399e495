package io.penstock.dialects.mysql;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.syntax.SqlSplitter;
import io.penstock.dialects.mysql.syntax.Token;
import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.model.structure.Feature;
import io.penstock.model.structure.Feature.Index;
import io.penstock.model.table.TablePlan;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Reads a table's indexes, defaults and constraints from its CREATE statement, which alone shows them to any reader. */
public final class MysqlFeatures {
    private static final int UTF8_BYTES = 4;
    private static final int FIXED_BYTES = 40;

    private final TablePlan table;
    private final String database;
    private final List<Feature> features = new ArrayList<>();

    private MysqlFeatures(TablePlan table, String database) {
        this.table = table;
        this.database = database;
    }

    /** By table. */
    public static Map<Long, List<Feature>> read(Session session, List<TablePlan> tables) throws SQLException {
        String database = MysqlCatalog.database(session);
        Map<Long, List<Feature>> byTable = new HashMap<>();
        for (TablePlan table : tables) {
            MysqlFeatures reader = new MysqlFeatures(table, database);
            reader.parse(MysqlCatalog.createStatement(session, table.name()));
            MysqlCatalog.triggers(session, table.name())
                    .forEach(trigger -> reader.features.add(Feature.Other.code("the trigger " + trigger)));
            byTable.put(table.id(), reader.features);
        }
        return byTable;
    }

    private void parse(String create) {
        // The server prints a definition to a line. The last one runs on into the table's options.
        String definitions = create.substring(create.indexOf("(\n") + 2).replaceFirst("(?s)\n\\) ENGINE=.*", "");
        for (String line : SqlSplitter.split(definitions, ",\n")) {
            List<String> words = SqlSplitter.split(line.strip(), " ");
            Tokens tokens = Tokens.of(line).withoutCodeCommentMarks();
            if (tokens.at(0).kind() == Token.Kind.QUOTED_NAME) {
                column(tokens.at(0).text(), words);
            } else if (tokens.at(0).is("CONSTRAINT") && tokens.at(2).is("CHECK")) {
                features.add(new Feature.Check(tokens.at(1).text(), named(tokens.from(2)), join(words, 2), List.of()));
            } else if (tokens.at(0).is("CONSTRAINT") && tokens.at(2).is("FOREIGN")) {
                foreignKey(tokens, words);
            } else if (tokens.slice(0, 2).has("KEY")) {
                index(tokens, words);
            } else {
                features.add(new Feature.Other(line.strip(), "Penstock cannot create it"));
            }
        }
        if (Tokens.of(create).has("PARTITION")) {
            features.add(Feature.Other.partitioning());
        }
    }

    private void column(String name, List<String> words) {
        List<String> clauses = new ArrayList<>();
        for (int at = 2; at < words.size(); at++) {
            String next = at + 1 < words.size() ? words.get(at + 1) : "";
            switch (words.get(at)) {
                case "DEFAULT" ->
                    clauses.addAll(next.equals("NULL") ? List.of() : List.of("DEFAULT " + bracketedIfCall(next)));
                case "UPDATE" -> clauses.add("ON UPDATE " + next);
                case "AUTO_INCREMENT" ->
                    features.add(new Feature.Default(name, true, List.of(name), "AUTO_INCREMENT", List.of()));
                case "CHECK" ->
                    features.add(new Feature.Check(name, named(Tokens.of(next)), "CHECK " + next, List.of()));
                case "SRID" ->
                    features.add(new Feature.Other("the SRID of the column " + name, "Penstock cannot create it"));
                default -> {}
            }
        }
        String sql = String.join(" ", clauses);
        if (Tokens.of(sql).has("nextval")) {
            features.add(
                    new Feature.Other("the default for " + name, "its SEQUENCE is a table of the source's database"));
        } else if (!clauses.isEmpty()) {
            List<String> read = Stream.concat(Stream.of(name), named(Tokens.of(sql)).stream())
                    .toList();
            features.add(new Feature.Default(name, false, read, sql, List.of()));
        }
    }

    /** MariaDB prints a call bare, which MySQL takes only for the current time. */
    private static String bracketedIfCall(String value) {
        Tokens tokens = Tokens.of(value);
        return tokens.at(1).is("(") && !tokens.at(0).is("CURRENT_TIMESTAMP") ? "(" + value + ")" : value;
    }

    private void index(Tokens tokens, List<String> words) {
        boolean primary = tokens.at(0).is("PRIMARY");
        boolean unique = primary || tokens.at(0).is("UNIQUE");
        boolean ordinary = unique || tokens.at(0).is("KEY");
        String name = primary
                ? "source_primary_key"
                : tokens.at(tokens.find("KEY") + 1).text();
        List<Tokens> parts = tokens.bracketed().split(",");
        boolean plain = ordinary && parts.stream().allMatch(part -> part.at(0).kind() == Token.Kind.QUOTED_NAME);
        features.add(new Index(
                name,
                unique,
                !ordinary || tokens.has("HASH", "ARRAY") ? Index.Form.OFFLINE : Index.Form.BARE,
                named(tokens.bracketed()),
                plain ? parts.stream().map(this::part).toList() : List.of(),
                primary ? "KEY %s %s".formatted(name, join(words, 2)) : join(words, unique ? 1 : 0),
                List.of(),
                null));
    }

    private Index.Part part(Tokens part) {
        String name = part.at(0).text();
        long maxBytes = table.source().columns().stream()
                .filter(column -> column.name().equals(name))
                .mapToLong(column -> maxBytes(MysqlType.of(column)))
                .findFirst()
                .orElse(0);
        return new Index.Part(name, part.has("DESC"), maxBytes);
    }

    private static long maxBytes(MysqlType type) {
        long length = Math.max(type.blobBytes(), type.size());
        return switch (type.family()) {
            case TEXT -> length * UTF8_BYTES;
            case BYTES -> length;
            case ENUM ->
                UTF8_BYTES
                        * type.labels().stream().mapToLong(String::length).max().orElse(0);
            case SET ->
                UTF8_BYTES
                        * type.labels().stream()
                                .mapToLong(label -> label.length() + 1)
                                .sum();
            case GEOMETRY, JSON -> Integer.MAX_VALUE;
            default -> FIXED_BYTES;
        };
    }

    /** Its SQL is what follows the parent's name. */
    private void foreignKey(Tokens tokens, List<String> words) {
        Tokens reference = tokens.from(tokens.find("REFERENCES") + 1);
        features.add(new Feature.ForeignKey(
                tokens.at(1).text(),
                names(tokens.bracketed()),
                reference.tableName(table.name().schema()).relativeTo(database),
                names(reference.bracketed()),
                join(words, words.indexOf("REFERENCES") + 2)));
    }

    private List<String> named(Tokens tokens) {
        List<String> names = names(tokens);
        return table.source().columnNames().stream()
                .filter(column -> names.stream().anyMatch(column::equalsIgnoreCase))
                .toList();
    }

    private static List<String> names(Tokens tokens) {
        return tokens.all().stream()
                .filter(token -> token.kind() == Token.Kind.QUOTED_NAME)
                .map(Token::text)
                .toList();
    }

    private static String join(List<String> words, int from) {
        return String.join(" ", words.subList(from, words.size()));
    }
}
