package io.penstock.model.filter;

/** SQL's three truth values, and a fourth for what only the source can say. */
public enum Truth {
    TRUE,
    FALSE,
    NULL,
    UNDECIDED;

    static Truth of(boolean value) {
        return value ? TRUE : FALSE;
    }

    Truth not() {
        return switch (this) {
            case TRUE -> FALSE;
            case FALSE -> TRUE;
            case NULL, UNDECIDED -> this;
        };
    }

    Truth and(Truth other) {
        if (this == FALSE || other == FALSE) {
            return FALSE;
        }
        if (this == UNDECIDED || other == UNDECIDED) {
            return UNDECIDED;
        }
        return this == NULL || other == NULL ? NULL : TRUE;
    }

    Truth or(Truth other) {
        return not().and(other.not()).not();
    }
}
