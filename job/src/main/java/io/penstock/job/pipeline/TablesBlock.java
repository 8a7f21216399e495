package io.penstock.job.pipeline;

import io.penstock.model.error.Findings;
import io.penstock.model.table.Link;
import io.penstock.model.table.LinkRequest;
import io.penstock.model.table.OnTarget;
import io.penstock.model.table.Relations;
import io.penstock.model.table.TableRequest;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the entries under {@code tables}. */
final class TablesBlock {
    private static final List<String> KEYS = List.of(
            "where",
            "columns",
            "exclude",
            "skip",
            "key",
            "copy-only",
            "follows",
            "referenced-by",
            "also",
            "related",
            "rename",
            "types",
            "mask");
    private static final List<String> LINK_KEYS = List.of("table", "join", "trust");

    private TablesBlock() {}

    static List<TableRequest> read(Entry block) {
        if (block.entries().isEmpty()) {
            throw block.error("tables is empty. List at least one, as in `orders: region = 'EU'`.");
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
        for (String misplaced : List.of("join", "trust")) {
            Entry found = table.entries().get(misplaced);
            if (found != null) {
                throw found.error("%s belongs inside a link, as in `follows: {table: orders, %s}`."
                        .formatted(misplaced, misplaced.equals("join") ? "join: {order_id: id}" : "trust: true"));
            }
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
        TableRequest request = new TableRequest(
                table.key(),
                where == null ? null : filter(where),
                names(keys.get("columns")),
                names(exclude),
                names(key),
                isTrue(keys.get("skip")) ? TableRequest.Mode.SKIP : taken,
                null,
                relations(keys),
                onTarget(table, keys),
                MaskBlocks.columns(keys.get("mask")));
        if (request.hasIdleAlso()) {
            throw table.error(
                    "%s has also, which adds rows to those that it follows, but no follows. Add that, or write the filter as where."
                            .formatted(table.key()));
        }
        return request;
    }

    private static Relations relations(Map<String, Entry> keys) {
        Entry also = keys.get("also");
        return new Relations(
                Stream.concat(
                                links(keys.get("follows"), Link.Kind.FOLLOWS),
                                links(keys.get("referenced-by"), Link.Kind.REFERENCED_BY))
                        .toList(),
                also == null ? null : filter(also),
                isTrue(keys.get("related")));
    }

    private static Stream<LinkRequest> links(@Nullable Entry entry, Link.Kind kind) {
        if (entry != null && (entry.isEmpty() || entry.items().isEmpty())) {
            throw entry.error("%s needs a table, or a list of one or more.".formatted(entry.key()));
        }
        return entry == null ? Stream.empty() : entry.items().stream().map(item -> link(item, kind));
    }

    private static LinkRequest link(Entry link, Link.Kind kind) {
        if (!link.isMap()) {
            return new LinkRequest(kind, link.text(), Map.of(), null);
        }
        Map<String, Entry> keys = link.entries(LINK_KEYS);
        Entry join = keys.get("join");
        Entry trust = keys.get("trust");
        Map<String, String> columns = new LinkedHashMap<>();
        if (join != null) {
            if (!join.isMap() || join.entries().isEmpty()) {
                throw join.error("join needs each column of this table with the other table's, as in {order_id: id}.");
            }
            join.entries().forEach((own, other) -> columns.put(own, other.text()));
        }
        return new LinkRequest(kind, link.required("table").text(), columns, trust == null ? null : trust.flag());
    }

    private static OnTarget onTarget(Entry table, Map<String, Entry> keys) {
        OnTarget asNamed = new OnTarget(null, null, Map.of(), types(keys.get("types")));
        Entry rename = keys.get("rename");
        if (rename != null && table.key().replaceAll("\"[^\"]*\"|`[^`]*`", "").contains("*")) {
            throw rename.error(
                    "rename gives one table a name, and %s is a pattern. Give that table an entry of its own, or rename a whole schema with the target's `schemas`."
                            .formatted(table.key()));
        }
        return rename == null ? asNamed : TargetNaming.rename(asNamed, rename.text(), rename::error);
    }

    private static Map<String, String> types(@Nullable Entry block) {
        Map<String, String> types = new LinkedHashMap<>();
        if (block != null) {
            block.entries().forEach((column, type) -> types.put(column, type.text()));
        }
        return types;
    }

    private static List<String> names(@Nullable Entry list) {
        return list == null ? List.of() : list.texts();
    }

    private static boolean isTrue(@Nullable Entry flag) {
        return flag != null && flag.flag();
    }

    private static String filter(Entry entry) {
        if (entry.text().isBlank()) {
            throw entry.error("the filter of %s is blank. Write one, or leave it out to take the whole table."
                    .formatted(entry.key()));
        }
        return entry.text().strip();
    }
}
