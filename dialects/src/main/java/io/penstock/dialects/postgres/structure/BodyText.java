package io.penstock.dialects.postgres.structure;

import io.penstock.model.table.TableName;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What a function's body seems to use. The server keeps most bodies as text, and does not know. A name's schema may be empty. */
final class BodyText {
    private static final String NAME = "(\"(?:[^\"]|\"\")++\"|[\\p{L}_][\\p{L}\\d_$]*+)";
    private static final String QUALIFIED = "(?:" + NAME + "\\.)?" + NAME;
    private static final Pattern COMMENT = Pattern.compile("--.*|(?s:/\\*.*?\\*/)");
    private static final Pattern WORD = Pattern.compile(NAME);
    private static final Pattern CALL = Pattern.compile(QUALIFIED + "\\s*\\(");
    private static final Pattern TABLE = Pattern.compile(
            "(?i)\\b(?:(?<!distinct\\s)from|join|(?:insert|merge)\\s+into|update|table)\\s+(?:only\\s+)?" + QUALIFIED);

    private final String text;

    BodyText(String body) {
        this.text = COMMENT.matcher(body).replaceAll(" ");
    }

    List<TableName> tables() {
        return TABLE.matcher(text).results().map(BodyText::qualified).distinct().toList();
    }

    List<TableName> calls() {
        return CALL.matcher(text).results().map(BodyText::qualified).distinct().toList();
    }

    Set<String> words() {
        return WORD.matcher(text).results().map(word -> unquote(word.group())).collect(Collectors.toSet());
    }

    /** Returns the names in what the server has printed, as in "noted on public.orders". */
    static List<String> namesIn(String identity) {
        return WORD.matcher(identity)
                .results()
                .map(word -> unquote(word.group()))
                .toList();
    }

    private static TableName qualified(MatchResult match) {
        return new TableName(unquote(match.group(1)), unquote(match.group(2)));
    }

    private static String unquote(@Nullable String name) {
        if (name == null) {
            return "";
        }
        return name.startsWith("\"")
                ? name.substring(1, name.length() - 1).replace("\"\"", "\"")
                : name.toLowerCase(Locale.ROOT);
    }
}
