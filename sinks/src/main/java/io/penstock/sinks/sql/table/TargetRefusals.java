package io.penstock.sinks.sql.table;

import static java.util.stream.Collectors.joining;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.error.Shell;
import io.penstock.model.row.Row;
import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType.Family;
import io.penstock.model.table.RowNames;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.TargetSettings;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What every engine says of a target table that it cannot use. */
public final class TargetRefusals {
    /** Why the server has refused a row, which decides the remedy. */
    public enum Obstacle {
        /** A value does not fit its column's type. */
        TYPE,
        /** Another row is in the way, as under a unique index. */
        OTHER_ROW,
        /** The row breaks a rule by itself, such as a check. */
        RULE
    }

    private TargetRefusals() {}

    public static PenstockException wrongShape(TablePlan plan, String evidence) {
        return new PenstockException(
                ErrorCode.TARGET_SHAPE,
                "Cannot use the target's table %s: %s. Alter it to match the source's, or drop it so that it is created."
                        .formatted(plan.targetName(), evidence));
    }

    public static PenstockException missingColumn(TablePlan plan, Column source) {
        return wrongShape(plan, "it has no column " + source.name());
    }

    public static PenstockException cannotAlter(TablePlan plan, String change, String evidence) {
        return new PenstockException(
                ErrorCode.MISSING_GRANT,
                "Cannot %s in the target's table %s: %s. Do it yourself, and run again."
                        .formatted(change, plan.targetName(), evidence));
    }

    /**
     * Refuses a change that objects of the user's stand in the way of, since those are never dropped.
     *
     * @param retyped the source's column; null if the target's is to be dropped
     */
    public static PenstockException inTheWay(
            TablePlan plan, String column, @Nullable Column retyped, List<String> objects, String sql) {
        return PenstockException.fixable(
                ErrorCode.TARGET_SHAPE,
                "Cannot %s in the target's table %s: %s %s in the way, and Penstock drops only what it has built. Start the job again afterwards."
                        .formatted(
                                retyped == null
                                        ? "drop the column " + column
                                        : "give the column %s the source's type (%s)".formatted(column, retyped.type()),
                                plan.targetName(),
                                String.join(" and ", objects),
                                objects.size() == 1 ? "is" : "are"),
                sql);
    }

    public static PenstockException unsuitableColumn(TablePlan plan, Column source, String is, String needed) {
        return wrongShape(plan, "its column %s is %s, and the source's needs %s".formatted(source.name(), is, needed));
    }

    public static PenstockException notAsChosen(TablePlan plan, Column source, String is, String chosen) {
        return new PenstockException(
                ErrorCode.TARGET_SHAPE,
                "Cannot use the target's table %s: its column %s is %s, and `types` asks for %s. Alter it, or take the column out of `types`."
                        .formatted(plan.targetName(), source.name(), is, chosen));
    }

    public static PenstockException notAType(TablePlan plan, Column source, String evidence) {
        return badChoice(
                plan,
                source,
                evidence,
                "Write a type in the target's SQL, without NOT NULL, a default or the like. If it is your own or an extension's, create that there first.");
    }

    public static PenstockException unsuitableChoice(TablePlan plan, Column source) {
        return badChoice(
                plan,
                source,
                "that is not a type for the source's %s%s"
                        .formatted(source.type(), plan.output().keyColumns().contains(source) ? " in a key" : ""),
                "Choose another, or take the column out of `types`.");
    }

    private static PenstockException badChoice(TablePlan plan, Column source, String evidence, String remedy) {
        return new PenstockException(
                ErrorCode.BAD_PIPELINE_FILE,
                "Cannot give the column %s of %s the type `%s`: %s. %s"
                        .formatted(
                                source.name(),
                                plan.name(),
                                plan.onTarget().types().get(source.name()),
                                evidence,
                                remedy));
    }

    public static PenstockException unfilledColumn(TablePlan plan, Column extra) {
        return wrongShape(
                plan, "its column %s gets no value, and is NOT NULL without a default".formatted(extra.name()));
    }

    public static PenstockException mergingCollation(TablePlan plan, Column key) {
        return wrongShape(
                plan,
                "the collation of its key column %s would merge keys that differ at the source".formatted(key.name()));
    }

    /** The key is as the server has printed it. */
    public static PenstockException collidingKey(TablePlan plan, String key) {
        return new PenstockException(
                ErrorCode.TARGET_REJECTED,
                "Cannot write the row (%s)=(%s) to the target's table %s: its key's collation there holds it equal to another row's, which differs at the source. Give the key a binary collation, and run again."
                        .formatted(
                                plan.output().keyColumns().stream()
                                        .map(Column::name)
                                        .collect(joining(", ")),
                                key,
                                plan.targetName()));
    }

    /** Refuses a column of timestamps whose zone could shift them. A local time does not always name one instant, so only UTC is ever assumed. */
    public static void requireSameZone(TablePlan plan, Column source, boolean zonedHere) {
        String zone = plan.onTarget().timeZone();
        if (zone != null && source.portable().family() == (zonedHere ? Family.TIMESTAMP : Family.INSTANT)) {
            throw wrongShape(
                    plan,
                    "its column %s is a %s timestamp and the source's is not, which works only in UTC, while serverTimezone is %s"
                            .formatted(source.name(), zonedHere ? "zoned" : "plain", zone));
        }
    }

    /** The target computes such a column itself, so it must do that as the source does. */
    public static void requireSameGeneration(TablePlan plan, Column source, Column target) {
        Column.Generation generation = target.generation();
        if (generation != null
                && (source.generation() == null || !source.generation().sql().equals(generation.sql()))) {
            throw wrongShape(plan, "its column %s is generated, and not as the source's is".formatted(source.name()));
        }
    }

    public static PenstockException unusableName(TablePlan plan, String evidence) {
        return new PenstockException(
                ErrorCode.TARGET_SHAPE,
                "Cannot create %s on the target: %s. Rename it, or leave it out.".formatted(plan.name(), evidence));
    }

    /** Refuses a table that is missing, and that has not been found under another name. */
    public static PenstockException dropped(TablePlan plan) {
        return new PenstockException(
                ErrorCode.TARGET_DIVERGED,
                "Cannot write to the target: its table %s has been dropped or renamed. If it was renamed, rename it back, and run again. Otherwise copy just that table again with `penstock run FILE --recopy %s`."
                        .formatted(plan.targetName(), Shell.word(plan.name())));
    }

    public static PenstockException renamed(TablePlan plan, TableName found, String sqlToRenameBack) {
        return PenstockException.fixable(
                ErrorCode.TARGET_DIVERGED,
                "Cannot write to the target: its table %s has been renamed to %s. Rename it back, and run again. That saves copying the table again with `penstock run FILE --recopy %s`."
                        .formatted(plan.targetName(), found, Shell.word(plan.name())),
                sqlToRenameBack);
    }

    /** Refuses a table that another pipeline keeps. Their tables come by their names. */
    public static void requireUnshared(TablePlan plan, Map<String, Set<TableName>> others) {
        others.forEach((name, tables) -> {
            if (tables.contains(plan.targetName().qualified(TableName.PUBLIC))) {
                throw new PenstockException(
                        ErrorCode.NAME_IN_USE,
                        (name.startsWith(TargetSettings.OF_COPY)
                                        ? "Cannot write to the target's table %s: the copies of %s keep it. If this is their file, check the next copy with `penstock copy FILE --dry-run`. To end them, give their file to the remove command, which leaves the rows."
                                        : "Cannot write to the target's table %s: the pipeline %s keeps it. Use another target or other `schemas`, or remove that pipeline.")
                                .formatted(plan.targetName(), name.replace(TargetSettings.OF_COPY, "")));
            }
        });
    }

    /** Another name must not lead among Penstock's own tables, whose names begin as that one does. */
    public static void requireNotOwn(TablePlan plan, TableName onTarget, TableName ownPrefix) {
        if (plan.isRenamedOnTarget()
                && (ownPrefix.isInDefaultSchema() || onTarget.schema().equals(ownPrefix.schema()))
                && onTarget.name().startsWith(ownPrefix.name())) {
            throw unusableName(plan, "the name %s is kept for Penstock's own tables".formatted(onTarget));
        }
    }

    /** The column and the row may each be unknown. */
    public static PenstockException rejected(
            TablePlan plan,
            @Nullable String column,
            @Nullable Row row,
            String error,
            Obstacle obstacle,
            @Nullable BrokenConstraint broken) {
        String what = (column == null ? "" : "the column %s of ".formatted(column))
                + (row == null ? "a row" : RowNames.ofStored(plan, row));
        String remedy = switch (obstacle) {
            case TYPE ->
                "Change that table or its types so that they take the source's rows, and start the job if it has stopped. Or correct the row at the source, and copy that table again with `penstock run FILE --recopy %s`.";
            case RULE ->
                "Change that table so that it takes the source's rows, and start the job if it has stopped. Or correct the row at the source, and copy that table again with `penstock run FILE --recopy %s`.";
            case OTHER_ROW ->
                "If someone else has added a row on the target that is in the way, delete that row, and start the job if it has stopped. If you cannot find it, or rows were edited there, make just that table equal to the source's with `penstock run FILE --recopy %s`.";
        };
        return new PenstockException(
                ErrorCode.TARGET_REJECTED,
                "Cannot write %s to the target's table %s: %s. %s"
                        .formatted(what, plan.targetName(), error, remedy.formatted(Shell.word(plan.name()))),
                broken);
    }

    /** Adds the SQL that drops a constraint of the user's. That is not offered as the fix where a stray row may be to blame. */
    public static PenstockException underUsersConstraint(
            PenstockException rejected, BrokenConstraint broken, String drop) {
        return broken.rule() == BrokenConstraint.Rule.UNIQUE || broken.rule() == BrokenConstraint.Rule.OTHER
                ? new PenstockException(
                        rejected.code(),
                        rejected.getMessage()
                                + " Penstock did not build that constraint, so only if the source's own rows break it, drop it yourself: "
                                + drop)
                : PenstockException.fixable(
                        rejected.code(),
                        rejected.getMessage()
                                + " Penstock did not build that constraint, and so leaves it to you to drop it.",
                        drop);
    }
}
