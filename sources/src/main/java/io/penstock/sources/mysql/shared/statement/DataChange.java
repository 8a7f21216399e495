package io.penstock.sources.mysql.shared.statement;

import io.penstock.dialects.mysql.syntax.Token;
import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.model.table.TableName;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** A statement that changes rows and is logged as text, read as far as it takes to tell which tables and functions it uses. */
public final class DataChange {
    private static final String[] AFTER_TABLES = {
        "SELECT", "SET", "WHERE", "GROUP", "HAVING", "WINDOW", "ORDER", "LIMIT", "UNION", "VALUES", "DUPLICATE"
    };

    /** What is being read between one pair of brackets. */
    private static final class Level {
        private boolean isQuery;
        private boolean listsTables;
    }

    private final Tokens tokens;
    private final String database;

    DataChange(Tokens tokens, String database) {
        this.tokens = tokens;
        this.database = database;
    }

    /** This is how the server logs a stored function that has changed rows. */
    public boolean isCall() {
        return tokens.at(0).is("SELECT", "DO", "CALL");
    }

    /** Returns every table that the statement may write, and for a join some names that are none. */
    public List<TableName> written() {
        if (tokens.at(0).is("UPDATE", "DELETE", "WITH")) {
            Tokens head = tokens.slice(1, tokens.find("SET", "WHERE"));
            return IntStream.range(0, head.size())
                    .filter(index -> head.at(index).isName())
                    .mapToObj(index -> head.from(index).tableName(database))
                    .distinct()
                    .toList();
        }
        return tokens.at(0).is("INSERT", "REPLACE", "LOAD")
                ? List.of(tokens.from(destination()).tableName(database))
                : List.of();
    }

    /** Returns the names that stand where a table does. That of a common table expression is among them. */
    public Set<TableName> used() {
        Set<TableName> used = new LinkedHashSet<>(tokens.at(0).is("INSERT", "REPLACE", "LOAD") ? written() : List.of());
        Deque<Level> outer = new ArrayDeque<>();
        Level level = new Level();
        level.isQuery = true;
        boolean tableIsNext = false;
        for (int index = 0; index < tokens.size(); index++) {
            Token token = tokens.at(index);
            if (tokens.at(index - 1).is(".")) {
                continue;
            }
            if (token.is("(")) {
                outer.push(level);
                level = new Level();
                level.listsTables = tableIsNext;
            } else if (token.is(")")) {
                level = outer.isEmpty() ? level : outer.pop();
                tableIsNext = false;
            } else if (opensTables(index, level, outer.isEmpty())) {
                level.listsTables = true;
                tableIsNext = true;
            } else if (token.is(AFTER_TABLES)) {
                level.isQuery |= token.is("SELECT");
                level.listsTables = false;
                tableIsNext = false;
            } else if (token.is(",")) {
                tableIsNext = level.listsTables;
            } else if (tableIsNext && token.isName() && !token.is("LOW_PRIORITY", "IGNORE", "LATERAL")) {
                if (!token.is("DUAL", "JSON_TABLE")) {
                    used.add(tokens.from(index).tableName(database));
                }
                tableIsNext = false;
            }
        }
        return used;
    }

    /** Returns each name that a bracket follows, as it was written. Many are keywords or the server's own functions. */
    public Set<Tokens> calls() {
        Set<Tokens> calls = new LinkedHashSet<>();
        // A new table's definition has no call of a stored function, and much that looks like one.
        int first = tokens.at(0).is("CREATE")
                ? IntStream.range(0, tokens.size())
                        .filter(index -> tokens.at(index).is("SELECT", "VALUES"))
                        .findFirst()
                        .orElse(tokens.size())
                : tokens.at(0).is("INSERT", "REPLACE", "LOAD") ? destination() + 1 : 0;
        for (int index = first; index < tokens.size(); index++) {
            int end = index + tokens.from(index).tableNameSize();
            if (tokens.at(index).isName()
                    && !tokens.at(index - 1).is(".")
                    && tokens.at(end).is("(")) {
                calls.add(tokens.slice(index, end));
            }
        }
        return calls;
    }

    private boolean opensTables(int index, Level level, boolean outermost) {
        Token token = tokens.at(index);
        return token.is("JOIN")
                || (token.is("TABLE") && !isOwnTable(index))
                || (token.is("STRAIGHT_JOIN") && level.listsTables)
                || (token.is("FROM") && level.isQuery)
                || (token.is("USING") && outermost && !tokens.at(index + 1).is("("))
                || (token.is("UPDATE") && !tokens.at(index - 1).is("KEY", "FOR", "ON"));
    }

    private boolean isOwnTable(int index) {
        return tokens.at(0).is("CREATE", "LOAD") && index == tokens.find("TABLE");
    }

    /** Returns where the table of an INSERT or a LOAD is named. */
    private int destination() {
        return tokens.at(0).is("LOAD")
                ? tokens.find("TABLE") + 1
                : tokens.size()
                        - tokens.from(1)
                                .skipping("LOW_PRIORITY", "DELAYED", "HIGH_PRIORITY", "IGNORE", "INTO")
                                .size();
    }
}
