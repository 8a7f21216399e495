package io.penstock.model.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.penstock.model.Digest;
import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import io.penstock.model.filter.Filter;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * What a scope meant when its rows were copied. Neither an edited filter nor an altered table gives any event for
 * the rows that it affects, so this is stored and compared at every start.
 */
public final class ScopeDefinition {
    private final SortedMap<String, Table> tables;

    private record Table(String schema, String filter, String columns) {}

    private ScopeDefinition(SortedMap<String, Table> tables) {
        this.tables = tables;
    }

    public static ScopeDefinition of(Scope scope) {
        SortedMap<String, Table> tables = new TreeMap<>();
        for (TablePlan table : scope.tables()) {
            Filter filter = table.filter();
            tables.put(
                    table.name().toString(),
                    new Table(
                            table.source().digest(),
                            Digest.hex(filter == null ? List.of() : List.of(filter.sql())),
                            Digest.hex(table.output().columnNames())));
        }
        return new ScopeDefinition(tables);
    }

    public static ScopeDefinition parse(String text) {
        SortedMap<String, Table> tables = new TreeMap<>();
        text.lines().map(line -> line.split(" ", -1)).forEach(fields -> {
            if (fields.length != 4) {
                throw new PenstockException(
                        ErrorCode.UNREADABLE_STATE,
                        "Cannot read the stored list of tables. " + PenstockException.START_OVER);
            }
            tables.put(URLDecoder.decode(fields[0], UTF_8), new Table(fields[1], fields[2], fields[3]));
        });
        return new ScopeDefinition(tables);
    }

    /** One line to a table: its name, then the digests of its schema, filter and delivered columns. */
    public String text() {
        return tables.entrySet().stream()
                .map(entry -> String.join(
                        " ",
                        URLEncoder.encode(entry.getKey(), UTF_8),
                        entry.getValue().schema(),
                        entry.getValue().filter(),
                        entry.getValue().columns()))
                .collect(joining("\n"));
    }

    /** Whether it has a table that would be the same one on a target, whichever engine each comes from. */
    public boolean includes(TableName table) {
        return tables.containsKey(table.qualified(TableName.PUBLIC).toString())
                || tables.containsKey(table.relativeTo(TableName.PUBLIC).toString());
    }

    /** Refuses a scope that differs from this one. */
    public void requireUnchanged(Scope scope) {
        Map<String, Table> now = of(scope).tables;
        now.keySet().stream()
                .filter(name -> !tables.containsKey(name))
                .findFirst()
                .ifPresent(name -> {
                    throw edited("it now lists " + name);
                });
        tables.forEach((name, before) -> {
            Table after = now.get(name);
            if (after == null) {
                throw edited("it no longer lists " + name);
            } else if (!after.schema().equals(before.schema())) {
                throw schemaChanged(name, "its columns or key differ from when it was copied");
            } else if (!after.filter().equals(before.filter())) {
                throw edited("the filter of " + name + " is different");
            } else if (!after.columns().equals(before.columns())) {
                throw edited("the chosen columns of " + name + " are different");
            }
        });
    }

    public static PenstockException schemaChanged(Object table, String evidence) {
        return new PenstockException(
                ErrorCode.SCHEMA_CHANGED,
                "Cannot go on with %s: %s, and schema changes are not followed. %s"
                        .formatted(table, evidence, PenstockException.START_OVER));
    }

    public static PenstockException edited(String evidence) {
        return new PenstockException(
                ErrorCode.PIPELINE_CHANGED,
                "Cannot resume: the pipeline file has changed since the copy (%s). Undo the edit. %s"
                        .formatted(evidence, PenstockException.START_OVER));
    }
}
