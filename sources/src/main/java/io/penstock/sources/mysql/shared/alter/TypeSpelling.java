package io.penstock.sources.mysql.shared.alter;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.mysql.syntax.Token;
import io.penstock.dialects.mysql.syntax.Tokens;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Spells a type from a statement as the catalog will. A mistake here costs a copy and no more, since the two are compared. */
final class TypeSpelling {
    private static final Map<String, String> SYNONYMS = Map.ofEntries(
            Map.entry("integer", "int"),
            Map.entry("int1", "tinyint"),
            Map.entry("int2", "smallint"),
            Map.entry("int3", "mediumint"),
            Map.entry("int4", "int"),
            Map.entry("int8", "bigint"),
            Map.entry("dec", "decimal"),
            Map.entry("numeric", "decimal"),
            Map.entry("fixed", "decimal"),
            Map.entry("real", "double"),
            Map.entry("double precision", "double"),
            Map.entry("character", "char"),
            Map.entry("char varying", "varchar"),
            Map.entry("character varying", "varchar"));
    private static final Map<String, Integer> SIGNED_WIDTHS =
            Map.of("tinyint", 4, "smallint", 6, "mediumint", 9, "int", 11, "bigint", 20);
    private static final int FLOAT_BITS = 24;

    private TypeSpelling() {}

    /** @param arguments what stands in brackets after the name */
    static String of(String typed, List<Tokens> arguments, boolean unsigned, boolean zeroFill, TableDefaults server) {
        String name = SYNONYMS.getOrDefault(typed.toLowerCase(Locale.ROOT), typed.toLowerCase(Locale.ROOT));
        if (name.equals("enum") || name.equals("set")) {
            return arguments.stream().map(TypeSpelling::label).collect(joining(",", name + "(", ")"));
        }
        List<Integer> sizes = arguments.stream().map(TypeSpelling::size).toList();
        String type = SIGNED_WIDTHS.containsKey(name)
                ? integer(name, sizes, unsigned, zeroFill || server.printsWidths())
                : other(name, sizes, server);
        return type + (unsigned ? " unsigned" : "") + (zeroFill ? " zerofill" : "");
    }

    private static String integer(String name, List<Integer> sizes, boolean unsigned, boolean hasWidth) {
        int usual = SIGNED_WIDTHS.getOrDefault(name, 0) - (unsigned && !name.equals("bigint") ? 1 : 0);
        int width = sizes.isEmpty() ? usual : sizes.get(0);
        return hasWidth || (name.equals("tinyint") && width == 1 && !unsigned) ? name + "(" + width + ")" : name;
    }

    private static String other(String name, List<Integer> sizes, TableDefaults server) {
        String asTyped =
                sizes.isEmpty() ? name : sizes.stream().map(String::valueOf).collect(joining(",", name + "(", ")"));
        return switch (name) {
            case "bool", "boolean" -> "tinyint(1)";
            case "decimal" ->
                sizes.isEmpty() ? "decimal(10,0)" : sizes.size() == 1 ? "decimal(" + sizes.get(0) + ",0)" : asTyped;
            case "float" -> sizes.size() != 1 ? asTyped : sizes.get(0) > FLOAT_BITS ? "double" : "float";
            case "bit", "char", "binary" -> sizes.isEmpty() ? name + "(1)" : asTyped;
            case "datetime", "timestamp", "time" -> sizes.equals(List.of(0)) ? name : asTyped;
            case "year" -> server.printsWidths() ? "year(4)" : "year";
            case "json" -> server.isMariaDb() ? "longtext" : name;
            case "geometrycollection" -> server.isMariaDb() ? name : "geomcollection";
            case "text", "blob" -> {
                if (!sizes.isEmpty()) {
                    throw new Unproven("a column was given the type %s, which the server replaces".formatted(asTyped));
                }
                yield name;
            }
            default -> asTyped;
        };
    }

    private static int size(Tokens argument) {
        if (!argument.shape().equals("0") || !argument.at(0).text().matches("\\d{1,9}")) {
            throw unknown(argument);
        }
        return Integer.parseInt(argument.at(0).text());
    }

    /** The catalog prints a character of four bytes as a question mark. */
    private static String label(Tokens argument) {
        if (argument.size() != 1 || argument.at(0).kind() != Token.Kind.STRING) {
            throw unknown(argument);
        }
        return "'%s'"
                .formatted(argument.at(0)
                        .text()
                        .replaceFirst(" +\\z", "")
                        .replaceAll("[\\x{10000}-\\x{10FFFF}]", "?")
                        .replace("\\", "\\\\")
                        .replace("'", "''")
                        .replace("\0", "\\0")
                        .replace("\n", "\\n")
                        .replace("\r", "\\r"));
    }

    private static Unproven unknown(Tokens argument) {
        return new Unproven("a column was given a type with %s in its brackets".formatted(argument.sql()));
    }
}
