package io.penstock.job.pipeline;

import io.penstock.model.error.Findings;
import io.penstock.model.table.TableRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the entries under {@code tables}. */
final class TablesBlock {
    private static final List<String> KEYS = List.of("where", "columns", "exclude", "skip", "key", "copy-only");

    private TablesBlock() {}

    static List<TableRequest> read(Entry block) {
        if (block.entries().isEmpty()) {
            throw block.error("tables is empty. List at least one.");
        }
        Findings mistakes = new Findings();
        List<TableRequest> tables = new ArrayList<>();
        block.entries().values().forEach(table -> mistakes.attempt(() -> tables.add(table(table))));
        mistakes.throwAllProblems();
        return tables;
    }

    private static TableRequest table(Entry table) {
        if (!table.isMap()) {
            return new TableRequest(table.key(), table.isEmpty() ? null : filter(table), List.of(), List.of());
        }
        Map<String, Entry> keys = table.entries(KEYS);
        Entry where = keys.get("where");
        Entry exclude = keys.get("exclude");
        Entry key = keys.get("key");
        boolean copyOnly = isTrue(keys.get("copy-only"));
        if (keys.containsKey("columns") && exclude != null) {
            throw exclude.error("%s has both columns and exclude. Keep one.".formatted(table.key()));
        } else if (key != null && copyOnly) {
            throw key.error("%s has both key and copy-only. Keep one.".formatted(table.key()));
        }
        TableRequest.Mode taken = copyOnly ? TableRequest.Mode.COPY_ONLY : TableRequest.Mode.FOLLOW;
        return new TableRequest(
                table.key(),
                where == null ? null : filter(where),
                names(keys.get("columns")),
                names(exclude),
                names(key),
                isTrue(keys.get("skip")) ? TableRequest.Mode.SKIP : taken,
                null);
    }

    private static List<String> names(@Nullable Entry list) {
        return list == null ? List.of() : list.texts();
    }

    private static boolean isTrue(@Nullable Entry flag) {
        if (flag != null && (flag.isEmpty() || !flag.text().matches("(?i)true|false"))) {
            throw flag.error("%s must be true or false.".formatted(flag.key()));
        }
        return flag != null && Boolean.parseBoolean(flag.text());
    }

    private static String filter(Entry entry) {
        if (entry.text().isBlank()) {
            throw entry.error("the filter of %s is blank. Write one, or leave it out to take the whole table."
                    .formatted(entry.key()));
        }
        return entry.text().strip();
    }
}
