package io.penstock.backup.manifest;

import io.penstock.model.table.ColumnHistory;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A {@link ColumnHistory}, by which a table's older files are read. */
public record StoredHistory(List<Past> past, Map<String, String> fills) {
    /** An earlier name and type of a column. Its name now is empty if it was dropped. */
    public record Past(String name, String typeDigest, String now) {}

    /** Returns null if there is nothing to store. */
    static @Nullable StoredHistory of(ColumnHistory history) {
        return history.equals(ColumnHistory.NONE)
                ? null
                : new StoredHistory(
                        history.past().stream()
                                .map(form -> new Past(form.name(), form.type(), form.now()))
                                .toList(),
                        new TreeMap<>(history.fills()));
    }

    ColumnHistory load() {
        return new ColumnHistory(
                past.stream()
                        .map(form -> new ColumnHistory.Past(form.name(), form.typeDigest(), form.now()))
                        .toList(),
                fills);
    }
}
