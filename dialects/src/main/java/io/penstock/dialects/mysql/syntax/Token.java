package io.penstock.dialects.mysql.syntax;

import java.util.Arrays;

/**
 * A piece of a statement.
 *
 * @param text for a quoted name or a string, what it stands for
 */
public record Token(Kind kind, String text) {
    /** Stands for whatever lies before the first token or after the last. */
    public static final Token NONE = new Token(Kind.SYMBOL, "");

    public enum Kind {
        /** A keyword, or a name without quotes. */
        WORD,
        QUOTED_NAME,
        STRING,
        NUMBER,
        SYMBOL,
        /** The opening of a comment that the server runs. What is in it follows as tokens. */
        CODE_COMMENT,
        /** A quote or a comment that runs to the end of the text. */
        UNCLOSED
    }

    /** Returns whether it is one of these keywords or symbols. */
    public boolean is(String... choices) {
        return (kind == Kind.WORD || kind == Kind.SYMBOL)
                && Arrays.stream(choices).anyMatch(text::equalsIgnoreCase);
    }

    public boolean isName() {
        return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
    }
}
