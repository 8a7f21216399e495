package io.penstock.sources.mysql.shared.alter;

import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/**
 * What the log tells of the session that ran a statement.
 *
 * @param strict whether a value that does not fit is sure to have failed the statement
 * @param explicitTimestamps whether a TIMESTAMP is sure to be nullable unless it says otherwise
 * @param strings the characters that a string is sure to mean to the server as it does to us
 * @param zone null unless it is known to be a fixed one
 */
public record SessionSettings(
        boolean strict,
        boolean explicitTimestamps,
        Repertoire strings,
        @Nullable ZoneOffset zone) {
    public static final SessionSettings UNKNOWN = new SessionSettings(false, false, Repertoire.NONE, null);

    /** Each repertoire has the characters of the one before. */
    public enum Repertoire {
        NONE,
        ASCII,
        BASIC_PLANE,
        UNICODE;

        /** Returns the characters that are sure to pass through a character set unchanged. */
        public static Repertoire of(String charset) {
            return switch (charset) {
                case "utf8mb4" -> UNICODE;
                case "utf8mb3", "utf8" -> BASIC_PLANE;
                // These spell some of ASCII in other bytes.
                case "swe7", "sjis", "ucs2", "utf16", "utf16le", "utf32" -> NONE;
                default -> ASCII;
            };
        }

        public Repertoire and(Repertoire other) {
            return compareTo(other) < 0 ? this : other;
        }

        /** U+FFFD stands for bytes that were no text. */
        boolean holds(String text) {
            return switch (this) {
                case NONE -> false;
                case ASCII -> text.chars().allMatch(next -> next < 0x80);
                case BASIC_PLANE -> text.codePoints().allMatch(next -> next < 0xFFFD);
                case UNICODE -> text.indexOf(0xFFFD) < 0;
            };
        }
    }

    /** Returns what is sure of a statement that comes without its settings, which decide what a backslash means, and any byte beyond ASCII. */
    public static SessionSettings ofBare(String statement) {
        return statement.contains("\\") ? UNKNOWN : new SessionSettings(false, false, Repertoire.ASCII, null);
    }
}
