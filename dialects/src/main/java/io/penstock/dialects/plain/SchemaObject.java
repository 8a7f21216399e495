package io.penstock.dialects.plain;

import io.penstock.model.table.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Something that an application can count on beside its tables' columns, indexes and constraints, as the catalog lists it.
 *
 * @param name without a schema if it is a part of a table, or in no schema
 * @param table the one that it is a part of, also through a partition
 * @param place tells it from others of its name: a routine's arguments, the bounds of the partition that it is or is on, or when a MySQL trigger fires
 * @param columns those of a foreign key
 * @param definition empty if the account may not read it
 * @param sql creates it under the names that it has here
 * @param needed false if it serves only other tables than those that were asked about
 */
public record SchemaObject(
        Kind kind,
        TableName name,
        @Nullable TableName table,
        String place,
        List<String> columns,
        String definition,
        @Nullable String sql,
        boolean needed) {

    /** Each kind comes after those that it may need. */
    public enum Kind {
        EXTENSION("the extension", false),
        TYPE("the type", false),
        SEQUENCE("the sequence", true),
        PARTITIONING("the partitioning", false),
        PARTITION("the partition", false),
        FUNCTION("the function", true),
        PROCEDURE("the procedure", true),
        TRIGGER_FUNCTION("the function", false),

        VIEW("the view", true),
        MATERIALIZED_VIEW("the materialized view", true),
        VIEW_ROWS("the rows of the materialized view", false),
        CONSTRAINT("the constraint", true),
        FOREIGN_KEY("the foreign key", true),
        TRIGGER("the trigger", true),
        RULE("the rule", true),
        POLICY("the policy", true),
        ROW_SECURITY("the row security", true),
        EVENT("the event", true);

        private final String words;
        private final boolean missedAcrossEngines;

        Kind(String words, boolean missedAcrossEngines) {
            this.words = words;
            this.missedAcrossEngines = missedAcrossEngines;
        }

        /** Returns false for what is only one engine's way of storing or doing something. */
        public boolean isMissedAcrossEngines() {
            return missedAcrossEngines;
        }
    }

    /** Names the object for people, as in "the trigger stamp of public.orders". */
    public String label() {
        boolean isRoutine = kind == Kind.FUNCTION || kind == Kind.PROCEDURE;
        return kind.words
                + (name.name().isEmpty() ? "" : " " + name)
                + (isRoutine && !place.isEmpty() ? "(" + place + ")" : "")
                + (table == null ? "" : " of " + table);
    }
}
