package io.penstock.model.structure;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The words of some SQL that a server has printed, without those that depend on where and how it was made: brackets, casts, quotes, the schemas of names, and
 * the character sets of constants.
 */
public record Wording(List<String> words) {
    private static final String NAME = "(?:\"[^\"]*+\"|`[^`]*+`|[\\p{L}_][\\p{L}\\w$]*+)";
    private static final String CAST =
            "::(?:%1$s\\.)?%1$s(?: varying| precision)?(?:\\([\\d,]+\\))?(?: with(?:out)? time zone)?(?:\\[])*"
                    .formatted(NAME);
    private static final Pattern PIECE = Pattern.compile(
            "(?i)%s|(?!(?:new|old)\\.)%2$s\\.|_[a-z\\d]+(?=')|[();\\s]|(?<constant>'[^']*+')|(?<word>%2$s|[\\w.]++|.)"
                    .formatted(CAST, NAME));

    public static Wording of(String sql) {
        List<String> words = new ArrayList<>();
        for (Matcher piece = PIECE.matcher(sql); piece.find(); ) {
            if (piece.group("constant") != null) {
                words.add(piece.group());
            } else if (piece.group("word") != null) {
                words.add(piece.group().replaceAll("[\"`]", "").toLowerCase(Locale.ROOT));
            }
        }
        return new Wording(words);
    }

    public static boolean same(String one, String other) {
        return of(one).equals(of(other));
    }

    public boolean contains(Wording part) {
        return Collections.indexOfSubList(words, part.words) >= 0;
    }
}
