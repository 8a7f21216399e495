package io.penstock.job.stream;

import static java.util.Objects.requireNonNull;

import io.penstock.api.ScopedChange;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.row.Row;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The one kind of {@link ScopedChange}.
 *
 * @param cells of a delete, only the key's
 * @param commit null for a copied row
 */
public record TableChange(
        ChangeLayout layout,
        ScopedChange.Kind kind,
        Row cells,
        @Nullable Commit commit) implements ScopedChange {
    /** The change's transaction. */
    public record Commit(long millis, String position) {}

    @Override
    public String table() {
        return layout.table();
    }

    @Override
    public Map<String, String> key() {
        Map<String, String> key = new LinkedHashMap<>();
        layout.key().forEach(place -> key.put(layout.columns().get(place), requireNonNull(cells.text(place))));
        return key;
    }

    @Override
    public Map<String, @Nullable String> row() {
        Map<String, @Nullable String> row = new LinkedHashMap<>();
        for (int place = 0; kind != ScopedChange.Kind.OUT && place < cells.size(); place++) {
            row.put(layout.columns().get(place), cells.text(place));
        }
        return row;
    }

    @Override
    public @Nullable Object value(String column) {
        int place = layout.columns().indexOf(column);
        if (place < 0 || cells.isAbsent(place)) {
            throw new IllegalArgumentException("Cannot read %s of %s: %s"
                    .formatted(
                            column,
                            this,
                            place < 0 ? "its columns are " + layout.columns() : "a row that left has only its key"));
        }
        String text = cells.text(place);
        try {
            return text == null ? null : JavaValues.parse(layout.families().get(place), text);
        } catch (DateTimeException | NumberFormatException e) {
            throw unfit(place, "Java's class for it", "Take its text from row().");
        }
    }

    /** The parser's own exception is left out, since it quotes the value. */
    public PenstockException unfit(int place, String holder, String remedy) {
        return new PenstockException(
                ErrorCode.UNFIT_VALUE,
                "Cannot read the column %s of the row %s of %s: %s cannot hold the value. %s"
                        .formatted(layout.columns().get(place), key(), table(), holder, remedy));
    }

    @Override
    public @Nullable Instant commitTime() {
        return commit == null ? null : Instant.ofEpochMilli(commit.millis());
    }

    @Override
    public @Nullable String position() {
        return commit == null ? null : commit.position();
    }

    /** Shows no value but the key, as logs must not. */
    @Override
    public String toString() {
        return kind + " " + table() + " " + key();
    }
}
