package io.penstock.sinks.sql.database;

import static java.util.Objects.requireNonNull;

import io.penstock.model.structure.Feature;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import org.jspecify.annotations.Nullable;

/**
 * One statement that gives a target something of its source's structure, or the record of something that it does not get.
 *
 * @param table by its name on the target; {@link #NO_TABLE} for what belongs to none
 * @param what for people
 * @param name on the target: of the index or constraint, or of the column that gets a default or a NOT NULL
 * @param sql for the engine's {@link StepExecutor}, which may complete it from the table as it is then
 * @param statements null unless it is of an object that comes with its own
 * @param refutation a query that gives a row if the step must be left out
 * @param reason why it is left out
 */
public record BuildStep(
        TableName table,
        String what,
        Kind kind,
        String name,
        String sql,
        Feature.Timing timing,
        Feature.@Nullable Statements statements,
        @Nullable String refutation,
        @Nullable String reason) {
    public static final TableName NO_TABLE = new TableName("", "");

    /** The names are stored. */
    public enum Kind {
        /** Readies the target for a later step. It is harmless to repeat, and is never taken back. */
        SETTING,
        /** Gives the index of the table's key the source's name and form. */
        KEY,
        INDEX,
        UNIQUE_INDEX,
        /** Makes a constraint of an index that an earlier step has built. */
        UNIQUE_CONSTRAINT,
        CHECK,
        FOREIGN_KEY,
        DEFAULT,
        NOT_NULL,
        COLUMN_COMMENT,
        /** Has the target compute a column's values. */
        GENERATION,
        TABLE_OPTIONS,
        /** Its name stands for the method. Other partitions of the same method take no drop. */
        PARTITIONING,
        /** Gives a partitioned table a place for the source's new rows, and takes none away. */
        PARTITION_ROOM,
        /** Validates a constraint that an earlier step has added without a look at the rows. */
        VALIDATION,
        /** An object comes with its own statements. */
        OBJECT,
        OTHER_CONSTRAINT,
        /** A partition comes with its own statements. It holds rows, and so is dropped only when its table is copied again. */
        PARTITION,
        LEFT_OUT;

        /** Returns whether it makes the very thing that its feature is. */
        public boolean isMain() {
            return this != SETTING && this != UNIQUE_CONSTRAINT && this != VALIDATION && this != LEFT_OUT;
        }

        public boolean isIndex() {
            return this == INDEX || this == UNIQUE_INDEX;
        }

        /** Returns whether its name is that of a column. */
        public boolean isOfColumn() {
            return this == DEFAULT || this == NOT_NULL || this == COLUMN_COMMENT || this == GENERATION;
        }

        /** Returns whether its step turns any older form of the same name into its own. */
        public boolean amends() {
            return this == GENERATION || this == PARTITIONING || this == PARTITION_ROOM;
        }

        public boolean isWorded() {
            return this == OBJECT || this == PARTITION || this == OTHER_CONSTRAINT;
        }

        /** Returns whether rows from different moments could break it. Foreign keys do not act on our writes. */
        public boolean needsStaging() {
            return this == UNIQUE_INDEX || this == CHECK || this == OTHER_CONSTRAINT;
        }

        public boolean refusesRows() {
            return needsStaging() || this == NOT_NULL;
        }
    }

    /**
     * Makes the steps for one feature.
     *
     * @param owner null if it belongs to no table
     */
    public record Maker(@Nullable TablePlan owner, TableName table, String label) {
        /** Returns the owner's plan, which only a feature of a table has. */
        public TablePlan plan() {
            return requireNonNull(owner);
        }

        public BuildStep onceLive(Kind kind, String name, String sql) {
            return new BuildStep(table, what(), kind, name, sql, Feature.Timing.ONCE_LIVE, null, null, null);
        }

        public BuildStep atOnce(Kind kind, String name, String sql) {
            return new BuildStep(table, what(), kind, name, sql, Feature.Timing.WITH_TABLES, null, null, null);
        }

        public BuildStep worded(Feature.Timing timing, Feature.Statements sql) {
            String constraint = sql.constraint();
            return constraint == null
                    ? new BuildStep(table, what(), Kind.OBJECT, "", sql.create(), timing, sql, null, null)
                    : new BuildStep(
                            table, what(), Kind.OTHER_CONSTRAINT, constraint, sql.create(), timing, sql, null, null);
        }

        /** The name is that which it would have here if it were a table of its own. */
        public BuildStep partition(TableName name, Feature.Statements sql) {
            return new BuildStep(
                    table,
                    what(),
                    Kind.PARTITION,
                    name.toString(),
                    sql.create(),
                    Feature.Timing.WITH_TABLES,
                    sql,
                    null,
                    null);
        }

        /** The reason follows the word "because". */
        public BuildStep leftOut(String reason) {
            return new BuildStep(table, what(), Kind.LEFT_OUT, "", "", Feature.Timing.ONCE_LIVE, null, null, reason);
        }

        public BuildStep leftOut(Feature.Other other) {
            return labelled(other.label()).leftOut(other.reason());
        }

        public Maker labelled(String other) {
            return new Maker(owner, table, other);
        }

        private String what() {
            return owner == null ? label : label + " of " + owner.name();
        }
    }

    public BuildStep refutedBy(String query) {
        return new BuildStep(table, what, kind, name, sql, timing, statements, query, reason);
    }

    /** Returns a step with another statement about the same thing, which is taken whatever the target has. */
    public BuildStep amendment(String otherSql) {
        return new BuildStep(table, what, Kind.SETTING, "", otherSql, timing, null, null, null);
    }

    public boolean isPending() {
        return kind != Kind.LEFT_OUT;
    }

    /** Returns whether the job's writes go on beside it. */
    public boolean isOnline() {
        return timing == Feature.Timing.ONCE_LIVE && (kind.isIndex() || kind == Kind.VALIDATION);
    }
}
