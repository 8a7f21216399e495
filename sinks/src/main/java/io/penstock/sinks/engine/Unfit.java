package io.penstock.sinks.engine;

import java.util.List;

/** Why a target's column cannot hold a value. The labels are the pipeline file's. */
public enum Unfit {
    INVALID_DATE("invalid-date", "a zero or impossible date"),
    NUL("nul", "text with a NUL character"),
    NON_FINITE("non-finite", "NaN or an infinity"),
    OUT_OF_RANGE("out-of-range", "too large, too long or too precise"),
    INVALID_VALUE("invalid-value", "not one of the column's type, or not spelled as one");

    /** What is done about an unfit value. */
    public enum Remedy {
        STOP("stop"),
        SET_NULL("set-null"),
        STRIP("strip");

        private final String label;

        Remedy(String label) {
            this.label = label;
        }

        public String label() {
            return label;
        }
    }

    private final String label;
    private final String description;

    Unfit(String label, String description) {
        this.label = label;
        this.description = description;
    }

    public String label() {
        return label;
    }

    public String description() {
        return description;
    }

    public List<Remedy> remedies() {
        return this == NUL ? List.of(Remedy.values()) : List.of(Remedy.STOP, Remedy.SET_NULL);
    }
}
