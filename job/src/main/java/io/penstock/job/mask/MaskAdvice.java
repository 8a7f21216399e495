package io.penstock.job.mask;

import static java.util.stream.Collectors.joining;

import io.penstock.functions.mask.MaskKey;
import io.penstock.functions.mask.PathProgress;
import io.penstock.job.link.LinkText;
import io.penstock.model.access.Password;
import io.penstock.model.error.Counts;
import io.penstock.model.mask.ColumnMask;
import io.penstock.model.mask.Mask;
import io.penstock.model.scope.Ancestor;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.Column;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What people are told of a scope's masks. */
public final class MaskAdvice {
    public static final String REMEMBERED =
            "Masks: new tables and columns are those that `known-columns` in the state directory lacks. Delete that file to start from the source as it is now";

    private static final int SAMPLED_DOCUMENTS = 200;
    private static final int MAX_TABLES = 20;
    private static final int GOOD_KEY_CHARS = 16;

    private MaskAdvice() {}

    /** The scope must have been planned without a problem. */
    public static List<String> notes(Scope scope, @Nullable Password key, SourceAdmin source) {
        List<String> notes = new ArrayList<>();
        for (TablePlan table : key == null ? List.<TablePlan>of() : scope.tables()) {
            table.output().columns().forEach(column -> notes.addAll(idlePaths(table, column, source)));
        }
        List<String> personal = scope.tables().stream()
                .flatMap(table -> suggestion(table).map(masks -> table.name() + ": " + masks).stream())
                .toList();
        // Most pipelines without masks are meant to have the real values.
        int most = key == null ? MAX_TABLES : personal.size();
        personal.stream().limit(most).forEach(table -> notes.add("Looks personal, and has no mask, in " + table));
        if (personal.size() > most) {
            notes.add("Columns also look personal in %s".formatted(Counts.of(personal.size() - most, "more table")));
        }
        if (key != null && MaskKey.of(key).typedChars() < GOOD_KEY_CHARS) {
            notes.add(
                    "The masking key is short, and whoever guesses it can undo the masks. `openssl rand -base64 32` makes a good one");
        }
        return notes;
    }

    /** Returns the {@code mask} for the table's columns that look personal and have none. */
    public static Optional<String> suggestion(TablePlan table) {
        return Optional.of(PersonalColumns.unmaskedIn(table))
                .filter(columns -> !columns.isEmpty())
                .map(columns -> columns.entrySet().stream()
                        .map(column -> LinkText.scalar(column.getKey()) + ": "
                                + column.getValue().label())
                        .collect(joining(", ", "mask: {", "}")));
    }

    /** Returns the YAML that gives a column that mask. */
    static String entry(String column, String mask) {
        return "mask: {%s: %s}".formatted(LinkText.scalar(column), mask);
    }

    /** Returns a sentence for each table that will get other masked values than it has. */
    public static List<String> changed(Scope scope, ScopeDefinition earlier) {
        return scope.tables().stream()
                .filter(table -> Ancestor.of(table, earlier)
                        .filter(had -> !had.stored().hasMasksOf(table))
                        .isPresent())
                .map(table -> "The masks of %s, or their key, differ from the last copy's".formatted(table.name()))
                .toList();
    }

    /** Returns a sentence for each table that has columns which are held back. */
    public static List<String> heldBack(ScopeDefinition definition) {
        return definition.heldBackColumns().entrySet().stream()
                .map(table -> "Held back: " + heldBack(table.getKey(), table.getValue()))
                .toList();
    }

    public static String heldBack(String table, List<String> columns) {
        return "%s of %s. A pipeline with masks delivers a new column once the file names it under `mask`, with `keep` if it is harmless, as in `%s`"
                .formatted(String.join(", ", columns), table, entry(columns.get(0), "keep"));
    }

    /** The catalog cannot show that a path is mistyped, but the documents can. */
    private static List<String> idlePaths(TablePlan table, Column column, SourceAdmin source) {
        ColumnMask mask = table.concealment().maskOf(column.name());
        if (mask == null || mask.kind() != Mask.Kind.PATHS) {
            return List.of();
        }
        List<String> documents = source.values().sample(table.name(), column, SAMPLED_DOCUMENTS);
        return mask.mask().paths().stream()
                .filter(at -> at.mask().hides() && !documents.isEmpty())
                .filter(at -> documents.stream().noneMatch(document -> PathProgress.reachesAny(at, document)))
                .map(at ->
                        "Masks nothing in a sample of the documents: %s, in %s of %s. Check its spelling and its capitals"
                                .formatted(at.path(), column.name(), table.name()))
                .toList();
    }
}
