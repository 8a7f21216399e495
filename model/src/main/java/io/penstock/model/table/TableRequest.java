package io.penstock.model.table;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.mask.MaskRequest;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table as the user asked for it, before the source has read any of it.
 *
 * @param columns the columns to keep; empty for all
 * @param key the columns that identify a row; empty for the table's own key
 * @param pattern the entry of the pipeline file that chose the table, unless that names it
 */
public record TableRequest(
        String name,
        @Nullable String where,
        List<String> columns,
        List<String> exclude,
        List<String> key,
        Mode mode,
        @Nullable String pattern,
        Relations relations,
        OnTarget onTarget,
        MaskRequest masks)
        implements Serializable {
    /** What is done with the table. */
    public enum Mode {
        FOLLOW,
        COPY_ONLY,
        /** The table is read by a one-off copy, which needs no log and no key. */
        ONCE,
        SKIP
    }

    /** Asks for a table that is followed by its own key. */
    public TableRequest(String name, @Nullable String where, List<String> columns, List<String> exclude) {
        this(name, where, columns, exclude, List.of(), Mode.FOLLOW, null);
    }

    /** Asks for a table without links of its own. */
    public TableRequest(
            String name,
            @Nullable String where,
            List<String> columns,
            List<String> exclude,
            List<String> key,
            Mode mode,
            @Nullable String pattern) {
        this(
                name,
                where,
                columns,
                exclude,
                key,
                mode,
                pattern,
                Relations.NONE,
                OnTarget.AS_AT_SOURCE,
                MaskRequest.NONE);
    }

    public TableRequest with(OnTarget other) {
        return new TableRequest(name, where, columns, exclude, key, mode, pattern, relations, other, masks);
    }

    public TableRequest with(Relations other) {
        return new TableRequest(name, where, columns, exclude, key, mode, pattern, other, onTarget, masks);
    }

    public TableRequest with(MaskRequest other) {
        return new TableRequest(name, where, columns, exclude, key, mode, pattern, relations, onTarget, other);
    }

    /** Returns the same entry, for a one-off copy. */
    public TableRequest once() {
        return new TableRequest(
                name,
                where,
                columns,
                exclude,
                List.of(),
                mode == Mode.SKIP ? mode : Mode.ONCE,
                pattern,
                relations,
                onTarget,
                masks);
    }

    /** Returns whether the entries are those of a one-off copy. */
    public static boolean areOnce(List<TableRequest> entries) {
        return entries.stream().anyMatch(entry -> entry.mode == Mode.ONCE);
    }

    /** Returns whether the log is not asked for it. */
    public boolean copyOnly() {
        return mode == Mode.COPY_ONLY || mode == Mode.ONCE;
    }

    /** Returns whether it has an {@code also} but can have no {@code follows}, without which its {@code where} alone decides. */
    public boolean hasIdleAlso() {
        return relations.also() != null && !relations.has(Link.Kind.FOLLOWS) && (!relations.related() || where != null);
    }

    public TableRequest named(String otherName) {
        return new TableRequest(otherName, where, columns, exclude, key, mode, pattern, relations, onTarget, masks);
    }

    /** Returns what this pattern asks of one of the tables that it matches. */
    public TableRequest forMatch(String table) {
        return new TableRequest(table, where, columns, exclude, key, mode, name, relations, onTarget, masks);
    }

    /** Returns a problem of this table, with the way out that a pattern leaves. */
    public PenstockException explain(PenstockException problem) {
        if (pattern == null) {
            return problem;
        }
        boolean ofFilter = problem.code() == ErrorCode.UNKNOWN_COLUMN || problem.code() == ErrorCode.INVALID_FILTER;
        String remedy = "The pattern %s chose it; an entry of its own can %s."
                .formatted(
                        pattern,
                        ofFilter
                                ? "give it another filter, link it with `follows`, copy it whole, or say `skip: true`"
                                : "say `skip: true`");
        return problem.withRemedy(
                ofFilter || (where == null && relations.isEmpty())
                        ? remedy
                        : remedy
                                + " Such an entry takes every row, unless you repeat the pattern's filter or links in it.");
    }
}
