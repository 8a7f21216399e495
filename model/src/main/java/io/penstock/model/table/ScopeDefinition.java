package io.penstock.model.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.penstock.model.Digest;
import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import io.penstock.model.filter.Filter;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * What a scope meant when its rows were copied. Neither an edited filter nor an altered table gives any event for
 * the rows that it affects, so this is stored and compared at every start.
 */
public final class ScopeDefinition {
    private static final int DIGESTED_FIELDS = 4;

    private final SortedMap<String, Table> tables;

    /** The names are those of all the source's columns; an earlier release did not store them. */
    private record Table(String schema, String filter, String columns, List<String> names) {
        boolean is(Tracking tracking) {
            return schema.startsWith(markOf(tracking));
        }
    }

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
                            markOf(table.tracking()) + table.source().digest(),
                            Digest.hex(filter == null ? List.of() : List.of(filter.sql())),
                            Digest.hex(table.output().columnNames()),
                            table.source().columnNames()));
        }
        return new ScopeDefinition(tables);
    }

    public static ScopeDefinition parse(String text) {
        SortedMap<String, Table> tables = new TreeMap<>();
        text.lines().map(line -> line.split(" ", -1)).forEach(fields -> {
            if (fields.length < DIGESTED_FIELDS) {
                throw new PenstockException(
                        ErrorCode.UNREADABLE_STATE,
                        "Cannot read the stored list of tables. " + PenstockException.START_OVER);
            }
            tables.put(
                    URLDecoder.decode(fields[0], UTF_8),
                    new Table(
                            fields[1],
                            fields[2],
                            fields[3],
                            Arrays.stream(fields)
                                    .skip(DIGESTED_FIELDS)
                                    .map(name -> URLDecoder.decode(name, UTF_8))
                                    .toList()));
        });
        return new ScopeDefinition(tables);
    }

    /** One line to a table: its name, the digests of its schema, filter and delivered columns, and its columns' names. */
    public String text() {
        return tables.entrySet().stream()
                .map(entry -> String.join(
                                " ",
                                URLEncoder.encode(entry.getKey(), UTF_8),
                                entry.getValue().schema(),
                                entry.getValue().filter(),
                                entry.getValue().columns())
                        + entry.getValue().names().stream()
                                .map(name -> " " + URLEncoder.encode(name, UTF_8))
                                .collect(joining()))
                .collect(joining("\n"));
    }

    /** As they are printed. */
    public Set<String> tableNames() {
        return Collections.unmodifiableSet(tables.keySet());
    }

    /** Whether it has a table that would be the same one on a target, whichever engine each comes from. */
    public boolean includes(TableName table) {
        return tables.containsKey(table.qualified(TableName.PUBLIC).toString())
                || tables.containsKey(table.relativeTo(TableName.PUBLIC).toString());
    }

    /** Whether it knows of more columns. Columns are only ever added, so it is then the newer. */
    public boolean isWiderThan(ScopeDefinition other) {
        return width() > other.width();
    }

    /**
     * The scope as it was then, without the columns that have been added since: the log says when they came, and whether
     * they can be followed. Any other difference is refused.
     */
    public Scope narrow(Scope scope) {
        Scope narrowed = new Scope(
                scope.name(), scope.tables().stream().map(this::narrow).toList());
        requireUnchanged(narrowed);
        return narrowed;
    }

    private TablePlan narrow(TablePlan table) {
        Table stored = tables.get(table.name().toString());
        List<Column> columns = table.source().columns();
        if (stored == null
                || IntStream.range(0, columns.size())
                        .filter(place ->
                                table.filterReads(place) || table.source().key().contains(place))
                        .anyMatch(place ->
                                !stored.names().contains(columns.get(place).name()))) {
            return table;
        }
        // The log can still hold duplicates from before the source began to enforce the key.
        boolean enforcedSince = stored.is(Tracking.NAMED_KEY) && table.tracking() == Tracking.UNIQUE_KEY;
        return (enforcedSince ? table.byNamedKey() : table)
                .withColumns(
                        columns.stream()
                                .filter(column -> stored.names().contains(column.name()))
                                .toList(),
                        table.shape().typeDefinitions());
    }

    /** Stands before the digest of a table's schema. */
    private static String markOf(Tracking tracking) {
        return switch (tracking) {
            case UNIQUE_KEY -> "";
            case NAMED_KEY -> "named-key:";
            case COPY_ONLY -> "copy-only:";
        };
    }

    private int width() {
        return tables.values().stream().mapToInt(table -> table.names().size()).sum();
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
            } else if (after.is(Tracking.COPY_ONLY) != before.is(Tracking.COPY_ONLY)) {
                throw edited("copy-only of " + name + " is different");
            } else if (!after.filter().equals(before.filter())) {
                throw edited("the filter of " + name + " is different");
            } else if (!after.schema().equals(before.schema())) {
                throw schemaChanged(name, "its columns or key differ from when it was copied");
            } else if (!after.columns().equals(before.columns())) {
                throw edited("the chosen columns of " + name + " are different");
            }
        });
    }

    public static PenstockException schemaChanged(Object table, String evidence) {
        return new PenstockException(
                ErrorCode.SCHEMA_CHANGED,
                "Cannot go on with %s: %s, and only a new nullable column without a default is followed. %s"
                        .formatted(table, evidence, PenstockException.START_OVER));
    }

    public static PenstockException edited(String evidence) {
        return new PenstockException(
                ErrorCode.PIPELINE_CHANGED,
                "Cannot resume: the pipeline file has changed since the copy (%s). Undo the edit. %s"
                        .formatted(evidence, PenstockException.START_OVER));
    }
}
