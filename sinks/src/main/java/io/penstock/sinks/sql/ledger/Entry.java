package io.penstock.sinks.sql.ledger;

import io.penstock.model.structure.Feature;
import io.penstock.model.table.TableName;
import io.penstock.sinks.sql.database.BuildStep;
import io.penstock.sinks.sql.database.BuildStep.Kind;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What the {@link Ledger} knows of one feature. It is enough to drop the feature when the source no longer has it.
 *
 * @param table by its name on the target
 * @param what for people
 * @param name as {@link BuildStep} has it
 * @param definition a digest of the source's, as the target has it or is getting it; empty if that is not known
 * @param drop for a feature that came with its own statements; empty if it is never dropped
 * @param owned whether Penstock has built it, or begun to. Nothing else is ever dropped
 * @param place among those that are pending
 * @param reason why it is left out, or is being tried again
 */
public record Entry(
        FeatureKey key,
        TableName table,
        String what,
        Kind kind,
        String name,
        String definition,
        Uses uses,
        String drop,
        State state,
        boolean owned,
        int place,
        @Nullable String reason) {

    /** A feature's id, and its table's name at the source or {@link BuildStep#NO_TABLE}. */
    public record FeatureKey(TableName source, String feature) {
        /** Returns the key of the entry which says that a table has been seen. That is owned if Penstock created the table. */
        public static FeatureKey ofTable(TableName source) {
            return new FeatureKey(source, "");
        }

        public boolean hasTable() {
            return !source.equals(BuildStep.NO_TABLE);
        }
    }

    /** The columns and objects that a feature uses, as {@link Feature} has them. */
    public record Uses(List<String> columns, List<Feature.Read> reads, List<String> dependsOn) {
        public static final Uses NOTHING = new Uses(List.of(), List.of(), List.of());
    }

    /** The names are stored. */
    public enum State {
        PENDING,
        /** The feature is built; or, if it is not owned, it is the user's to have or to do without. */
        DONE,
        LEFT_OUT,
        DROPPING,
        /** The target has refused to drop the feature. */
        UNDROPPED;

        public boolean isWork() {
            return this == PENDING || this == DROPPING;
        }
    }

    /** Returns the entry for a table that is about to be created, or of which no more is known. */
    public static Entry ofCreatedTable(TableName source, TableName onTarget) {
        return ofTable(source, onTarget, true, "");
    }

    /** The birth, which is kept as its definition, tells it from another table of that name. */
    public static Entry ofTable(TableName source, TableName onTarget, boolean created, String birth) {
        return new Entry(
                FeatureKey.ofTable(source),
                onTarget,
                "the table " + source,
                Kind.SETTING,
                "",
                birth,
                Uses.NOTHING,
                "",
                State.DONE,
                created,
                0,
                null);
    }

    /** Returns the record of something that the target does not get. */
    public static Entry note(TableName source, BuildStep step) {
        return new Entry(
                new FeatureKey(source, "without " + step.what()),
                step.table(),
                step.what(),
                Kind.LEFT_OUT,
                "",
                "",
                Uses.NOTHING,
                "",
                State.LEFT_OUT,
                false,
                0,
                step.reason());
    }

    public boolean isOfTable() {
        return key.feature().isEmpty();
    }

    /** Returns whether it is a feature that Penstock may drop. */
    public boolean isOurs() {
        return owned && !isOfTable();
    }

    /** Returns whether it belongs to that table or reads it, and uses columns of it that pass. */
    public boolean reads(TableName source, Predicate<List<String>> columns) {
        return (key.source().equals(source) && columns.test(uses.columns()))
                || uses.reads().stream().anyMatch(read -> read.table().equals(source) && columns.test(read.columns()));
    }

    public Entry in(State other, boolean ours) {
        return new Entry(
                key, table, what, kind, name, definition, uses, drop, other, ours, other.isWork() ? place : 0, null);
    }

    public Entry because(String why) {
        return new Entry(key, table, what, kind, name, definition, uses, drop, state, owned, place, why);
    }

    public Entry at(int otherPlace) {
        return new Entry(key, table, what, kind, name, definition, uses, drop, state, owned, otherPlace, reason);
    }

    public Entry named(String other) {
        return new Entry(key, table, what, kind, other, definition, uses, drop, state, owned, place, reason);
    }

    /** Returns a step for a statement about the feature that is not among the feature's own steps. */
    public BuildStep step(String sql) {
        return new BuildStep(table, what, kind, name, sql, Feature.Timing.WITH_TABLES, null, null, null);
    }

    /** Returns the entry as it is after a table has got other names, at the source and on the target. */
    Entry afterMove(TableName former, TableName source, TableName onTarget) {
        boolean own = key.source().equals(former);
        List<Feature.Read> reads = uses.reads().stream()
                .map(read -> read.table().equals(former) ? new Feature.Read(source, read.columns()) : read)
                .toList();
        return new Entry(
                own ? new FeatureKey(source, key.feature()) : key,
                own ? onTarget : table,
                what,
                kind,
                name,
                !owned && !reads.equals(uses.reads()) ? "" : definition,
                new Uses(uses.columns(), reads, uses.dependsOn()),
                drop,
                state,
                owned,
                place,
                reason);
    }

    /** Returns the entry as it is after columns that it reads have got new names, which come by the old. The source then words it differently. */
    Entry afterRenames(TableName source, Map<String, String> names) {
        UnaryOperator<List<String>> renamed = columns -> columns.stream()
                .map(column -> names.getOrDefault(column, column))
                .toList();
        boolean own = key.source().equals(source);
        List<Feature.Read> reads = uses.reads().stream()
                .map(read ->
                        read.table().equals(source) ? new Feature.Read(source, renamed.apply(read.columns())) : read)
                .toList();
        String now = own && kind.isOfColumn() ? names.getOrDefault(name, name) : name;
        String feature = key.feature().endsWith(name)
                ? key.feature().substring(0, key.feature().length() - name.length()) + now
                : key.feature();
        return new Entry(
                new FeatureKey(key.source(), feature),
                table,
                what,
                kind,
                now,
                owned ? definition : "",
                new Uses(own ? renamed.apply(uses.columns()) : uses.columns(), reads, uses.dependsOn()),
                drop,
                state,
                owned,
                place,
                reason);
    }
}
