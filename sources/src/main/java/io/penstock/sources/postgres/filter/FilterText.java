package io.penstock.sources.postgres.filter;

import io.penstock.sources.engine.common.Refusals;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.postgresql.core.Parser;

/** Tells a filter's code from its strings, quoted names and comments, by the driver's own rules. */
public final class FilterText {
    private static final Pattern OPERATOR = Pattern.compile("[-+*/<>=~!@#%^&|`?]+");
    private static final Pattern WORD_OR_SIGN =
            Pattern.compile("[\\w\\P{ASCII}][\\w$\\P{ASCII}]*|::|(?:(?!--|/\\*)[-+*/<>=~!@#%^&|`?])+");

    private FilterText() {}

    /** Returns what would let the text reach outside the brackets that we put round it; empty if nothing would. */
    public static Optional<String> flaw(String filter) {
        if (filter.indexOf('\0') >= 0) {
            return Optional.of("it holds a NUL character");
        }
        // The line feed makes an unclosed quote run past the end.
        char[] text = (filter + "\n").toCharArray();
        int depth = 0;
        int at = 0;
        while (at < filter.length()) {
            int end = endOfToken(text, at);
            if (end >= filter.length() && text[at] != '-') {
                return Optional.of(Refusals.UNCLOSED);
            }
            if (text[at] == ';') {
                return Optional.of(Refusals.SEMICOLON);
            }
            if (Refusals.TYPOGRAPHIC_QUOTES.indexOf(text[at]) >= 0) {
                return Optional.of(Refusals.typographicQuote(text[at]));
            }
            depth += text[at] == '(' ? 1 : text[at] == ')' ? -1 : 0;
            if (depth < 0) {
                break;
            }
            at = end + 1;
        }
        return depth == 0 ? Optional.empty() : Optional.of(Refusals.UNBALANCED);
    }

    /** Doubles the question marks of operators, which the driver would take for parameters. */
    public static String forPreparing(String sql) {
        return rewrite(sql, token -> token.equals("?") ? "??" : token);
    }

    /** Applies the change to each string constant, with its quotes. */
    public static String withStringsChanged(String sql, UnaryOperator<String> change) {
        return rewrite(
                sql, token -> token.length() > 1 && "'$".indexOf(token.charAt(0)) >= 0 ? change.apply(token) : token);
    }

    /** Returns words in lower case, operators, punctuation, and strings and quoted names with their quotes. Comments are left out. */
    static List<String> tokens(String sql) {
        char[] text = sql.toCharArray();
        Matcher word = WORD_OR_SIGN.matcher(sql);
        List<String> tokens = new ArrayList<>();
        int at = 0;
        while (at < text.length) {
            boolean isWord = word.region(at, text.length).lookingAt();
            int next = isWord ? word.end() : Math.min(endOfToken(text, at) + 1, text.length);
            // A quote that is doubled does not end its string or name.
            while (next < text.length && text[next] == text[at] && "'\"".indexOf(text[at]) >= 0) {
                next = Math.min(endOfToken(text, next) + 1, text.length);
            }
            String token = sql.substring(at, next);
            if (isWord) {
                tokens.add(token.toLowerCase(Locale.ROOT));
            } else if (!token.isBlank() && !token.startsWith("--") && !token.startsWith("/*")) {
                tokens.add(token);
            }
            at = next;
        }
        return tokens;
    }

    static boolean isOperator(String token) {
        return OPERATOR.matcher(token).matches();
    }

    private static String rewrite(String sql, UnaryOperator<String> change) {
        char[] text = sql.toCharArray();
        StringBuilder result = new StringBuilder();
        int at = 0;
        while (at < text.length) {
            int next = Math.min(endOfToken(text, at) + 1, text.length);
            result.append(change.apply(sql.substring(at, next)));
            at = next;
        }
        return result.toString();
    }

    /** Returns the index of the last character of the string, name or comment that starts here; for other code, the same index. */
    private static int endOfToken(char[] text, int at) {
        return switch (text[at]) {
            case '\'' -> Parser.parseSingleQuotes(text, at, true);
            case '"' -> Parser.parseDoubleQuotes(text, at);
            case '$' -> Parser.parseDollarQuotes(text, at);
            case '-' -> Parser.parseLineComment(text, at);
            case '/' -> Parser.parseBlockComment(text, at);
            default -> at;
        };
    }
}
