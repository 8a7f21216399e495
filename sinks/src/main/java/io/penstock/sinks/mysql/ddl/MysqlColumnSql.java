package io.penstock.sinks.mysql.ddl;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlCatalog;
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
 * @param head the name, the type and all that no other part has
 * @param values its DEFAULT, ON UPDATE and AUTO_INCREMENT
 * @param comment with the word COMMENT; empty if it has none, as is the check
 */
record MysqlColumnSql(String head, boolean nullable, String values, String comment, String check) {
    /** By their names, in any case. There are none if the table is missing. */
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

    private static MysqlColumnSql parse(String line) {
        Deque<String> words = new ArrayDeque<>(SqlSplitter.split(line, " "));
        StringJoiner head = new StringJoiner(" ");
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
                        head.add(word);
                    }
                }
                case "DEFAULT" ->
                    Optional.of(words.remove())
                            .filter(value -> !value.equals("NULL"))
                            .ifPresent(value -> values.add(word).add(value));
                case "ON" -> values.add(word).add(words.remove()).add(words.remove());
                case "AUTO_INCREMENT" -> values.add(word);
                case "COMMENT" -> comment = word + " " + words.remove();
                case "CHECK" -> check = word + " " + words.remove();
                default -> head.add(word);
            }
        }
        return new MysqlColumnSql(head.toString(), nullable, values.toString(), comment, check);
    }

    MysqlColumnSql withNullable(boolean other) {
        return new MysqlColumnSql(head, other, values, comment, check);
    }

    MysqlColumnSql withValues(String other) {
        return new MysqlColumnSql(head, nullable, other, Tokens.of(other).has("COMMENT") ? "" : comment, check);
    }

    /** MariaDB takes no NULL after a generated column's expression. */
    String modify() {
        String nulls = !nullable ? "NOT NULL" : Tokens.of(head).has("GENERATED") ? "" : "NULL";
        return Stream.of("MODIFY", head, nulls, values, comment, check)
                .filter(part -> !part.isEmpty())
                .collect(joining(" "));
    }
}
