package io.penstock.dialects.mysql.syntax;

import io.penstock.dialects.mysql.syntax.Token.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells code from strings, quoted names and comments, as the server does. SQL parsers for Java differ from it on all three. */
final class Lexer {
    private static final Pattern CODE_COMMENT = Pattern.compile("/\\*M?!(?:\\d{5,6})?");
    private static final Pattern NUMBER =
            Pattern.compile("\\d++(?:\\.\\d*+(?:[eE][-+]?\\d+)?|(?:[eE][-+]?\\d++)|(?![\\w$\\x{80}-\\x{10FFFF}]))");
    private static final Pattern WORD = Pattern.compile("[\\w$\\x{80}-\\x{10FFFF}]+");
    private static final Pattern SYMBOL =
            Pattern.compile("<=>|->>|->|<=|>=|<>|!=|<<|>>|&&|\\|\\||:=|.", Pattern.DOTALL);
    private static final String ESCAPE_LETTERS = "0bnrtZ";
    private static final String ESCAPED = "\0\b\n\r\t\u001a";

    private final String sql;
    private final boolean ansiQuotes;
    private final boolean backslashEscapes;
    private final List<Token> tokens = new ArrayList<>();
    private final List<Span> spans = new ArrayList<>();
    private boolean inCodeComment;
    private int at;

    record Span(int start, int end) {}

    Lexer(String sql, boolean ansiQuotes, boolean backslashEscapes) {
        this.sql = sql;
        this.ansiQuotes = ansiQuotes;
        this.backslashEscapes = backslashEscapes;
    }

    List<Token> readAll() {
        while (at < sql.length()) {
            int start = at;
            readOne(sql.charAt(at));
            if (tokens.size() > spans.size()) {
                spans.add(new Span(start, at));
            }
        }
        return tokens;
    }

    /** Returns where each token that has been read stands in the text. */
    List<Span> spans() {
        return spans;
    }

    private void readOne(char first) {
        if (first <= ' ') {
            at++;
        } else if (first == '#'
                || (sql.startsWith("--", at) && (at + 2 == sql.length() || sql.charAt(at + 2) <= ' '))) {
            int end = sql.indexOf('\n', at);
            at = end < 0 ? sql.length() : end;
        } else if (sql.startsWith("/*", at)) {
            readComment();
        } else if (inCodeComment && sql.startsWith("*/", at)) {
            inCodeComment = false;
            at += 2;
        } else if (first == '`' || (first == '"' && ansiQuotes)) {
            readQuoted(first, Kind.QUOTED_NAME);
        } else if (first == '\'' || first == '"') {
            readQuoted(first, Kind.STRING);
        } else {
            // After a name and its dot, even digits alone are a name.
            boolean afterDot = at > 0
                    && sql.charAt(at - 1) == '.'
                    && tokens.size() > 1
                    && tokens.get(tokens.size() - 2).isName();
            if ((afterDot || !take(NUMBER, Kind.NUMBER)) && !take(WORD, Kind.WORD)) {
                take(SYMBOL, Kind.SYMBOL);
            }
        }
    }

    private void readComment() {
        if (take(CODE_COMMENT, Kind.CODE_COMMENT)) {
            inCodeComment = true;
            return;
        }
        int end = sql.indexOf("*/", at + 2);
        if (end < 0) {
            tokens.add(new Token(Kind.UNCLOSED, ""));
        }
        at = end < 0 ? sql.length() : end + 2;
    }

    private void readQuoted(char quote, Kind kind) {
        StringBuilder text = new StringBuilder();
        for (at++; at < sql.length(); at++) {
            char next = sql.charAt(at);
            boolean more = at + 1 < sql.length();
            if (next == '\\' && kind == Kind.STRING && backslashEscapes && more) {
                int letter = ESCAPE_LETTERS.indexOf(sql.charAt(++at));
                // The backslash before a wildcard stays, for LIKE.
                text.append(sql.charAt(at) == '%' || sql.charAt(at) == '_' ? "\\" : "")
                        .append(letter < 0 ? sql.charAt(at) : ESCAPED.charAt(letter));
            } else if (next != quote) {
                text.append(next);
            } else if (more && sql.charAt(at + 1) == quote) {
                text.append(sql.charAt(++at));
            } else {
                at++;
                tokens.add(new Token(kind, text.toString()));
                return;
            }
        }
        tokens.add(new Token(Kind.UNCLOSED, ""));
    }

    private boolean take(Pattern pattern, Kind kind) {
        Matcher matcher = pattern.matcher(sql).region(at, sql.length());
        if (!matcher.lookingAt()) {
            return false;
        }
        tokens.add(new Token(kind, matcher.group()));
        at = matcher.end();
        return true;
    }
}
