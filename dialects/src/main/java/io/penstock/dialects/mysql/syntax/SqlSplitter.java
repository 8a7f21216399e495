package io.penstock.dialects.mysql.syntax;

import java.util.ArrayList;
import java.util.List;

/** Cuts SQL text without changing it. Tokens cannot be joined again: a space after some functions' names changes their meaning. */
public final class SqlSplitter {
    private SqlSplitter() {}

    /** Returns the text between the separators that stand outside quotes, comments and brackets. */
    public static List<String> split(String sql, String separator) {
        List<String> pieces = new ArrayList<>();
        int start = 0;
        for (int at = sql.indexOf(separator); at >= 0; at = sql.indexOf(separator, at + separator.length())) {
            if (isWhole(sql.substring(start, at))) {
                pieces.add(sql.substring(start, at));
                start = at + separator.length();
            }
        }
        pieces.add(sql.substring(start));
        return pieces;
    }

    /** Returns whether the text ends outside any quote or comment. */
    public static boolean isClosed(Tokens tokens) {
        return tokens.at(tokens.size() - 1).kind() != Token.Kind.UNCLOSED;
    }

    private static boolean isWhole(String sql) {
        Tokens tokens = Tokens.of(sql);
        return isClosed(tokens)
                && tokens.all().stream()
                                .mapToInt(token -> token.is("(") ? 1 : token.is(")") ? -1 : 0)
                                .sum()
                        == 0;
    }
}
