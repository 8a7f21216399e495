package io.penstock.job.selection;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.filter.Condition;
import io.penstock.model.filter.Filter;
import io.penstock.model.position.Position;
import io.penstock.model.row.ValueKind;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.Feature;
import io.penstock.model.table.Column;
import io.penstock.model.table.Link;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableRequest;
import io.penstock.model.table.TableSchema;
import io.penstock.sources.engine.admin.ForeignKey;
import io.penstock.sources.engine.admin.LinkCatalog;
import io.penstock.sources.engine.admin.NameRules;
import io.penstock.sources.engine.admin.SourceAdmin;
import io.penstock.sources.engine.admin.TableKeys;
import io.penstock.sources.engine.admin.ValueCatalog;
import io.penstock.sources.engine.common.ColumnChoice;
import io.penstock.sources.engine.common.Refusals;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A source that is only a catalog. A table is written as {@code items: order>orders sku?>products note}, and has the key {@code id} unless its name ends in
 * {@code !}. A {@code ?} makes a column nullable, {@code >} gives it a validated foreign key, and {@code ~} one that is not validated.
 */
final class ModelCatalog implements SourceAdmin, LinkCatalog {
    private static final Pattern COLUMN = Pattern.compile("(\\w+)(\\??)(?:([>~])(\\w+))?");

    final Set<String> unreadable = new HashSet<>();
    int questions;
    int plannedTables;

    private final Map<TableName, TableSchema> schemas = new LinkedHashMap<>();
    private final Map<TableName, TableKeys> keys = new HashMap<>();

    ModelCatalog(String... tables) {
        Stream.of(tables).forEach(this::define);
    }

    /** A column whose name starts with {@code loose} is text that wins a comparison, and one called {@code blob} cannot be compared. */
    void define(String table) {
        String[] halves = table.split(":", -1);
        boolean keyed = !halves[0].endsWith("!");
        TableName name = name(halves[0].replace("!", ""));
        List<Column> columns = new ArrayList<>(List.of(column("id", false)));
        List<ForeignKey> foreignKeys = new ArrayList<>();
        COLUMN.matcher(halves[1]).results().forEach(part -> {
            boolean nullable = !part.group(2).isEmpty();
            columns.add(column(part.group(1), nullable));
            if (part.group(3) != null) {
                foreignKeys.add(new ForeignKey(
                        part.group(1),
                        name,
                        List.of(part.group(1)),
                        name(part.group(4)),
                        List.of("id"),
                        nullable,
                        part.group(3).equals(">"),
                        ForeignKey.Action.NONE,
                        ForeignKey.Action.NONE));
            }
        });
        schemas.put(name, new TableSchema(name, columns, keyed ? List.of(0) : List.of()));
        keys.put(
                name,
                new TableKeys(
                        foreignKeys, keyed ? List.of(new TableKeys.Index(List.of("id"), true, false)) : List.of()));
    }

    static TableName name(String table) {
        return new TableName("", table);
    }

    private static Column column(String name, boolean nullable) {
        String type = name.startsWith("loose") ? "loose" : name.equals("blob") ? "blob" : "text";
        return new Column(
                name,
                ValueKind.OTHER,
                type,
                null,
                new PortableType(PortableType.Family.TEXT, PortableType.UNBOUNDED, 0),
                nullable,
                false,
                null);
    }

    @Override
    public List<TableName> tables() {
        return List.copyOf(schemas.keySet());
    }

    @Override
    public String sqlName(TableName table) {
        return table.name();
    }

    @Override
    public ValueCatalog values() {
        throw new UnsupportedOperationException();
    }

    @Override
    public NameRules naming() {
        return new NameRules(List.of("shop"), NameRules.LetterCase.EXACT, true);
    }

    @Override
    public List<TablePlan> plan(List<TableRequest> requests, Findings findings) {
        questions++;
        plannedTables += requests.size();
        return requests.stream()
                .flatMap(request -> findings.find(() -> plan(request)).stream())
                .toList();
    }

    private TablePlan plan(TableRequest request) {
        TableSchema found = schemas.get(name(request.name()));
        if (unreadable.contains(request.name())) {
            throw new PenstockException(ErrorCode.MISSING_GRANT, "Cannot read " + request.name());
        } else if (found.key().isEmpty() && request.key().isEmpty() && !request.copyOnly()) {
            throw new PenstockException(ErrorCode.NO_USABLE_KEY, "Cannot follow " + request.name());
        }
        boolean named = !request.key().isEmpty();
        TableSchema schema = named ? new TableSchema(found.name(), found.columns(), List.of(0)) : found;
        TablePlan plan = new TablePlan(
                        "model",
                        schema,
                        ColumnChoice.keptPlaces(schema, request, String::equals),
                        request.where() == null ? null : opaque(request.where()),
                        Map.of())
                .forRequest(request);
        return named ? plan.byNamedKey() : plan;
    }

    private static Filter opaque(String sql) {
        return new Filter(sql, List.of(0), new Condition.Opaque());
    }

    @Override
    public LinkCatalog links() {
        return this;
    }

    @Override
    public Map<TableName, TableKeys> keys(Collection<TableName> tables) {
        questions++;
        return tables.stream().collect(Collectors.toMap(table -> table, keys::get));
    }

    @Override
    public boolean means(String typed, String column) {
        return typed.equalsIgnoreCase(column);
    }

    @Override
    public Link.Pair pair(Column from, Column to) {
        questions++;
        if (from.type().equals("blob") || to.type().equals("blob")) {
            throw Refusals.incomparable(from, to, Refusals.INEXACT_TYPES);
        }
        return new Link.Pair(side(from, to), side(to, from), Link.Form.BYTES);
    }

    private static Link.Side side(Column own, Column other) {
        boolean loses = other.type().equals("loose") && !own.type().equals("loose");
        return new Link.Side(own, loses ? new Link.Wrapper("loose(", ")") : Link.Wrapper.NONE, null);
    }

    @Override
    public Filter filter(TablePlan table, String sql) {
        return opaque(sql);
    }

    @Override
    public String createIndex(TableName table, List<Column> columns) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void checkFirstStart(Scope scope, boolean restart, Findings findings) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void checkResume(Findings findings) {
        throw new UnsupportedOperationException();
    }

    @Override
    public String identity(TablePlan table) {
        throw new UnsupportedOperationException();
    }

    @Override
    public OptionalLong estimateRows(TablePlan table) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Map<Long, List<Feature>> features(List<TablePlan> tables) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Position now() {
        throw new UnsupportedOperationException();
    }

    @Override
    public Status status() {
        throw new UnsupportedOperationException();
    }

    @Override
    public List<String> remove() {
        throw new UnsupportedOperationException();
    }

    @Override
    public void close() {}
}
