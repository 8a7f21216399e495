package io.penstock.dialects.mysql.syntax;

import io.penstock.model.table.TableName;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The text of a view, a routine or a trigger, and the places in it that may name another object. Only the catalog can tell which do. */
public final class CodeText {
    private static final String[] ENDS_TABLE_LIST =
            "; SELECT WHERE GROUP HAVING WINDOW ORDER LIMIT UNION EXCEPT INTERSECT SET INTO RETURNING".split(" ");
    private static final String[] MODIFIERS = "IGNORE LOW_PRIORITY HIGH_PRIORITY DELAYED".split(" ");

    private final String sql;
    private final Tokens tokens;
    private final List<Lexer.Span> spans;

    public enum Role {
        /** The name is where only a table, a view, a sequence or a query's own name can stand. */
        TABLE,
        CALL,
        /** The table, with its database, that stands before a column. */
        QUALIFIER,
        /** Any other name of two parts, which is mostly a table's and a column's. */
        OTHER
    }

    /**
     * A name in the text.
     *
     * @param name its schema is empty if the text gives none
     * @param first the place of its first token
     * @param last that of its last
     */
    public record Mention(Role role, TableName name, int first, int last) {}

    /** What is open between a pair of brackets. */
    private static final class Level {
        boolean listsTables;
        boolean ofCall;
    }

    /** @param mode the sql_mode under which it was written */
    public CodeText(String sql, String mode) {
        Lexer lexer = new Lexer(sql, mode.contains("ANSI_QUOTES"), !mode.contains("NO_BACKSLASH_ESCAPES"));
        this.sql = sql;
        this.tokens = new Tokens(lexer.readAll());
        this.spans = lexer.spans();
    }

    public Tokens tokens() {
        return tokens;
    }

    /** Returns the text from that token on, without a closing semicolon. */
    public String from(int first) {
        int last = tokens.size() - 1;
        return sql.substring(
                spans.get(first).start(),
                tokens.at(last).is(";") ? spans.get(last).start() : sql.length());
    }

    /** Returns the text of the tokens from the first up to, and without, the second. */
    public String between(int first, int end) {
        return first >= end
                ? ""
                : sql.substring(spans.get(first).start(), spans.get(end - 1).end());
    }

    public List<Mention> mentions() {
        List<Mention> mentions = new ArrayList<>();
        Deque<Level> outer = new ArrayDeque<>();
        Level level = new Level();
        boolean wantsTable = false;
        for (int at = 0; at < tokens.size(); at++) {
            Token token = tokens.at(at);
            if (token.is("(")) {
                outer.push(level);
                level = new Level();
                level.listsTables = wantsTable;
                level.ofCall = tokens.at(at - 1).is("EXTRACT", "TRIM", "SUBSTRING", "SUBSTR");
                wantsTable |= tokens.at(at - 1).is("NEXTVAL", "LASTVAL", "SETVAL");
            } else if (token.is(")")) {
                level = outer.isEmpty() ? level : outer.pop();
            } else if (beginsTableList(at, level)) {
                level.listsTables = true;
                wantsTable = true;
            } else if (precedesTable(at) || (token.is(",") && level.listsTables)) {
                wantsTable = true;
            } else if (token.is(ENDS_TABLE_LIST) || token.is("WITH", "UPDATE")) {
                level.listsTables = false;
                wantsTable = false;
            } else if (token.isName() && !token.is(MODIFIERS)) {
                at = name(at, wantsTable, mentions);
                wantsTable = false;
            }
        }
        return mentions;
    }

    /** Returns the mentions of MariaDB's sequences, as the server prints them. */
    public List<Mention> sequences() {
        return mentions().stream()
                .filter(mention -> tokens.at(mention.first() - 1).is("(")
                        && tokens.at(mention.first() - 2).is("NEXTVAL", "LASTVAL", "SETVAL"))
                .toList();
    }

    /** Returns whether a table's mention in a view, as the server prints one, has an alias after it. */
    public boolean hasAlias(Mention mention) {
        return tokens.at(mention.last() + 1).kind() == Token.Kind.QUOTED_NAME
                || tokens.at(mention.last() + 1).is("PARTITION");
    }

    /** Returns the text with other words for some mentions. One for which the function gives null stays. */
    public String rewritten(Function<Mention, @Nullable String> wording) {
        StringBuilder text = new StringBuilder();
        int done = 0;
        for (Mention mention : mentions()) {
            String words = wording.apply(mention);
            if (words != null) {
                text.append(sql, done, spans.get(mention.first()).start()).append(words);
                done = spans.get(mention.last()).end();
            }
        }
        return text.append(sql, done, sql.length()).toString();
    }

    private boolean beginsTableList(int at, Level level) {
        return (tokens.at(at).is("FROM") && !level.ofCall)
                || (tokens.at(at).is("UPDATE") && !tokens.at(at - 1).is("KEY", "FOR", "ON"));
    }

    private boolean precedesTable(int at) {
        Token token = tokens.at(at);
        Token before = tokens.at(at - 1);
        return token.is("JOIN", "TABLE")
                || (token.is("STRAIGHT_JOIN") && !before.is("SELECT", "DISTINCT"))
                || (token.is("INSERT", "REPLACE", "TRUNCATE")
                        && !tokens.at(at + 1).is("("))
                || (token.is("INTO") && (before.is("INSERT", "REPLACE") || before.is(MODIFIERS)))
                || (token.is("FOR") && before.is("VALUE"));
    }

    /** Reads a name of up to three parts, and returns the place of its last token. */
    private int name(int first, boolean wantsTable, List<Mention> mentions) {
        int last = first;
        while (tokens.at(last + 1).is(".")
                && (tokens.at(last + 2).isName() || tokens.at(last + 2).is("*"))) {
            last += 2;
        }
        TableName name = tokens.from(first).tableName("");
        if (tokens.at(first - 1).is("@")) {
            return last;
        } else if (last > first + 2) {
            mentions.add(new Mention(Role.QUALIFIER, name, first, first + 2));
        } else if (wantsTable) {
            mentions.add(new Mention(Role.TABLE, name, first, last));
        } else if (tokens.at(last + 1).is("(") || tokens.at(first - 1).is("CALL")) {
            mentions.add(new Mention(Role.CALL, name, first, last));
        } else if (last > first) {
            mentions.add(new Mention(Role.OTHER, name, first, last));
        }
        return last;
    }
}
