package io.penstock.sinks.sql.database;

import io.penstock.model.structure.Feature;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import org.jspecify.annotations.Nullable;

/**
 * One statement that gives a created table something of its source's, or the record of something that it does not get.
 *
 * @param table by its name on the target
 * @param what for people. The steps that share it stand or fall together
 * @param name of the index or constraint on the target
 * @param atOnce whether it runs on the empty table, rather than once the rows are live
 * @param refutation a query that gives a row if the step must be left out
 * @param reason why it is left out, or is being tried again
 */
public record BuildStep(
        long tableId,
        TableName table,
        String what,
        Kind kind,
        String name,
        String sql,
        boolean atOnce,
        @Nullable String refutation,
        @Nullable String reason) {

    /** The names are stored. */
    public enum Kind {
        /** Leaves nothing to look for, so it is either atomic or harmless to repeat. */
        SETTING,
        INDEX,
        UNIQUE_INDEX,
        UNIQUE_CONSTRAINT,
        CHECK,
        FOREIGN_KEY,
        /** Of a constraint that was added without a look at the rows. */
        VALIDATION,
        LEFT_OUT;

        /** Whether rows from different moments could break it. Foreign keys do not act on our writes. */
        public boolean needsStaging() {
            return this == UNIQUE_INDEX || this == CHECK;
        }

        /** Whether it locks writers out for a moment, rather than working beside them for long. */
        public boolean isBrief() {
            return this == UNIQUE_CONSTRAINT || this == CHECK || this == FOREIGN_KEY;
        }
    }

    /** Makes the steps for one feature of one table. */
    public record Maker(TablePlan plan, TableName table, String label) {
        public BuildStep onceLive(Kind kind, String name, String sql) {
            return step(kind, name, sql, false, null);
        }

        public BuildStep atOnce(Kind kind, String name, String sql) {
            return step(kind, name, sql, true, null);
        }

        /** The reason follows the word "because". */
        public BuildStep leftOut(String reason) {
            return step(Kind.LEFT_OUT, "", "", false, reason);
        }

        public BuildStep leftOut(Feature.Other other) {
            return labelled(other.label()).leftOut(other.reason());
        }

        public Maker labelled(String other) {
            return new Maker(plan, table, other);
        }

        private BuildStep step(Kind kind, String name, String sql, boolean atOnce, @Nullable String reason) {
            return new BuildStep(plan.id(), table, label + " of " + plan.name(), kind, name, sql, atOnce, null, reason);
        }
    }

    public BuildStep refutedBy(String query) {
        return new BuildStep(tableId, table, what, kind, name, sql, atOnce, query, reason);
    }

    public boolean isPending() {
        return kind != Kind.LEFT_OUT;
    }

    public String withReason() {
        return what + ", because " + reason;
    }
}
