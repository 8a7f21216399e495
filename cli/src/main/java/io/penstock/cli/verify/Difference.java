package io.penstock.cli.verify;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;
import java.util.Locale;

/**
 * A row that is wrong on the target, or not known to be right.
 *
 * @param columns those that differ, where both sides have the row
 */
public record Difference(Kind kind, String key, List<String> columns, boolean repaired) {
    public enum Kind {
        MISSING,
        EXTRA,
        DIFFERENT,
        UNSETTLED;

        @JsonValue
        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
