package io.penstock.model.structure;

import java.io.Serializable;

/**
 * How a foreign key acts, in terms that every engine knows.
 *
 * @param matchFull whether its columns must be NULL all together or not at all
 */
public record ReferenceRules(Action onDelete, Action onUpdate, boolean deferrable, boolean matchFull)
        implements Serializable {
    public static final ReferenceRules PLAIN = new ReferenceRules(Action.NO_ACTION, Action.NO_ACTION, false, false);

    public enum Action {
        NO_ACTION,
        RESTRICT,
        CASCADE,
        SET_NULL,
        SET_DEFAULT,
        /** Postgres can name the columns that an action sets. */
        SET_SOME;

        public String sql() {
            return name().replace('_', ' ');
        }
    }

    /** Returns the actions in standard SQL, each after a space. */
    public String actionsSql() {
        return (onDelete == Action.NO_ACTION ? "" : " ON DELETE " + onDelete.sql())
                + (onUpdate == Action.NO_ACTION ? "" : " ON UPDATE " + onUpdate.sql());
    }
}
