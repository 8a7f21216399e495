package io.penstock.dialects.mysql.syntax;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.mysql.syntax.Token.Kind;
import io.penstock.model.table.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A run of tokens, with the few ways of taking it apart that we need. */
public record Tokens(List<Token> all) {
    /** Reads text by the rules of our own sessions. */
    public static Tokens of(String sql) {
        return of(sql, false, true);
    }

    public static Tokens of(String sql, boolean ansiQuotes, boolean backslashEscapes) {
        return new Tokens(new Lexer(sql, ansiQuotes, backslashEscapes).readAll());
    }

    public int size() {
        return all.size();
    }

    /** Returns {@link Token#NONE} outside the run. */
    public Token at(int index) {
        return index >= 0 && index < size() ? all.get(index) : Token.NONE;
    }

    public Tokens slice(int from, int to) {
        return new Tokens(all.subList(Math.min(from, size()), Math.min(Math.max(from, to), size())));
    }

    public Tokens from(int index) {
        return slice(index, size());
    }

    /** Returns what follows any of these words at the start. */
    public Tokens skipping(String... words) {
        int index = 0;
        while (at(index).is(words)) {
            index++;
        }
        return from(index);
    }

    public Tokens withoutCodeCommentMarks() {
        return new Tokens(
                all.stream().filter(token -> token.kind() != Kind.CODE_COMMENT).toList());
    }

    public boolean has(String... words) {
        return all.stream().anyMatch(token -> token.is(words));
    }

    /** Returns the place of the first of these words outside any bracket that opens in this run; the size if there is none. */
    public int find(String... words) {
        int depth = 0;
        for (int index = 0; index < size(); index++) {
            Token token = all.get(index);
            if (depth == 0 && token.is(words)) {
                return index;
            }
            depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
        }
        return size();
    }

    /** Returns the parts between a word or symbol, outside brackets. */
    public List<Tokens> split(String separator) {
        List<Tokens> parts = new ArrayList<>();
        Tokens rest = this;
        for (int end = rest.find(separator); end < rest.size(); end = rest.find(separator)) {
            parts.add(rest.slice(0, end));
            rest = rest.from(end + 1);
        }
        parts.add(rest);
        return parts;
    }

    /** Returns what stands in the first pair of brackets. */
    public Tokens bracketed() {
        Tokens inner = from(find("(") + 1);
        return inner.slice(0, inner.find(")"));
    }

    /** Returns the table named at the start. */
    public TableName tableName(String defaultSchema) {
        if (at(0).is(".")) {
            return new TableName(defaultSchema, at(1).text());
        }
        return at(1).is(".") ? new TableName(at(0).text(), at(2).text()) : new TableName(defaultSchema, at(0).text());
    }

    /** Returns how many tokens {@link #tableName} reads. */
    public int tableNameSize() {
        return at(0).is(".") ? 2 : at(1).is(".") ? 3 : 1;
    }

    /** The text is for people to read. */
    public String sql() {
        return all.stream()
                .map(token -> token.kind() == Kind.STRING
                        ? MysqlSql.string(token.text())
                        : token.kind() == Kind.QUOTED_NAME ? MysqlSql.quote(token.text()) : token.text())
                .collect(joining(" "));
    }

    /** Returns text for matching against a pattern: words in upper case, and a mark for each name in quotes, string and number. */
    public String shape() {
        return all.stream()
                .map(token -> switch (token.kind()) {
                    case WORD, SYMBOL -> token.text().toUpperCase(Locale.ROOT);
                    case QUOTED_NAME -> "`";
                    case STRING -> "'";
                    case NUMBER -> "0";
                    case CODE_COMMENT, UNCLOSED -> "?";
                })
                .collect(joining(" "));
    }
}
