package io.penstock.sinks.mysql.ddl;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.connect.MysqlErrors;
import io.penstock.dialects.mysql.syntax.SqlSplitter;
import io.penstock.dialects.mysql.syntax.Token;
import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.model.table.TableName;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A column of the target as its table's CREATE statement has it. MODIFY forgets whatever it does not repeat, so a change to one part is
 * worded from all the others as they are at that moment.
 *
 * @param name in quotes
 * @param type with its collation
 * @param generation from the word GENERATED to VIRTUAL or STORED; empty for a plain column
 * @param flags such as INVISIBLE
 * @param values its DEFAULT, ON UPDATE and AUTO_INCREMENT
 * @param comment with the word COMMENT; empty if it has none, as is the check
 */
record MysqlColumnSql(
        String name,
        String type,
        String generation,
        String flags,
        boolean nullable,
        String values,
        String comment,
        String check) {

    /** Returns the columns by their names, in any case. There are none if the table is missing. */
    static Map<String, MysqlColumnSql> read(Session session, TableName table) throws SQLException {
        Map<String, MysqlColumnSql> columns = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        if (MysqlCatalog.find(session, table).isPresent()) {
            String create = MysqlCatalog.createStatement(session, table);
            String definitions = create.substring(create.indexOf("(\n") + 2).replaceFirst("(?s)\n\\) ENGINE=.*", "");
            for (String line : SqlSplitter.split(definitions, ",\n")) {
                Token first = Tokens.of(line).at(0);
                if (first.kind() == Token.Kind.QUOTED_NAME) {
                    columns.put(first.text(), parse(line.strip()));
                }
            }
        }
        return columns;
    }

    static MysqlColumnSql require(Session session, TableName table, String name) throws SQLException {
        return require(read(session, table), name);
    }

    static MysqlColumnSql require(Map<String, MysqlColumnSql> columns, String name) throws SQLException {
        MysqlColumnSql column = columns.get(name);
        if (column == null) {
            throw new SQLException("Unknown column " + name, "42S22", MysqlErrors.UNKNOWN_COLUMN);
        }
        return column;
    }

    private static MysqlColumnSql parse(String line) {
        Deque<String> words = new ArrayDeque<>(SqlSplitter.split(line, " "));
        String name = words.remove();
        StringJoiner type = new StringJoiner(" ");
        StringJoiner flags = new StringJoiner(" ");
        String generation = "";
        StringJoiner values = new StringJoiner(" ");
        boolean nullable = true;
        String comment = "";
        String check = "";
        while (!words.isEmpty()) {
            String word = words.remove();
            switch (word) {
                case "NULL" -> {}
                case "NOT" -> {
                    if ("NULL".equals(words.peek())) {
                        nullable = false;
                    } else {
                        flags.add(word);
                    }
                }
                case "GENERATED" ->
                    generation = String.join(" ", word, words.remove(), words.remove(), words.remove(), words.remove());
                case "DEFAULT" ->
                    Optional.of(words.remove())
                            .filter(value -> !value.equals("NULL"))
                            .ifPresent(value -> values.add(word).add(value));
                case "ON" -> values.add(word).add(words.remove()).add(words.remove());
                case "AUTO_INCREMENT" -> values.add(word);
                case "COMMENT" -> comment = word + " " + words.remove();
                case "CHECK" -> check = word + " " + words.remove();
                default ->
                    (flags.length() > 0 || word.equals("INVISIBLE") || word.startsWith("/*!") ? flags : type).add(word);
            }
        }
        return new MysqlColumnSql(
                name, type.toString(), generation, flags.toString(), nullable, values.toString(), comment, check);
    }

    /** Only a geometry can have an SRID. */
    MysqlColumnSql withType(String other) {
        return new MysqlColumnSql(
                name,
                other,
                generation,
                flags.replaceFirst("/\\*!\\d+ SRID \\d+ \\*/", ""),
                nullable,
                values,
                comment,
                check);
    }

    MysqlColumnSql withGeneration(String other) {
        return new MysqlColumnSql(name, type, other, flags, nullable, "", comment, check);
    }

    MysqlColumnSql withNullable(boolean other) {
        return new MysqlColumnSql(name, type, generation, flags, other, values, comment, check);
    }

    MysqlColumnSql withValues(String other) {
        return new MysqlColumnSql(name, type, generation, flags, nullable, other, comment, check);
    }

    MysqlColumnSql withComment(String other) {
        return new MysqlColumnSql(name, type, generation, flags, nullable, values, other, check);
    }

    MysqlColumnSql withCheck(String other) {
        return new MysqlColumnSql(name, type, generation, flags, nullable, values, comment, other);
    }

    String modify() {
        return "MODIFY " + definition();
    }

    /** MariaDB takes no NULL after a generated column's expression. */
    String definition() {
        String nulls = !nullable ? "NOT NULL" : generation.isEmpty() ? "NULL" : "";
        return Stream.of(name, type, generation, nulls, flags, values, comment, check)
                .filter(part -> !part.isEmpty())
                .collect(joining(" "));
    }
}
