package io.penstock.model.table;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.filter.Condition;
import io.penstock.model.filter.Filter;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.row.ValueKind;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table of a scope: which rows, and which of their columns. */
public final class TablePlan implements Serializable {
    private static final long serialVersionUID = 1L;

    private final long id;
    private final String dialect;
    private final TableSchema source;
    private final TableSchema output;
    private final @Nullable Filter filter;
    private final Map<String, List<TypeDefinition>> typeDefinitions;
    private final ColumnIntake intake;
    private final Tracking tracking;
    private final long copy;
    private final Origins origins;
    private final ColumnHistory history;
    private final FormerNames formerNames;
    private final @Nullable Membership membership;
    private final OnTarget onTarget;
    private final Concealment concealment;
    private final int[] keptPlaces;
    private final int[] sourceKeyPlaces;
    private final int[] outputKeyPlaces;

    /**
     * @param dialect whose SQL the types and the filter are in
     * @param source without a key, it is copy-only
     * @param kept the places of the columns to deliver, in order and with the whole key
     * @param typeDefinitions by column name, each list in an order in which it can be created
     */
    public TablePlan(
            String dialect,
            TableSchema source,
            List<Integer> kept,
            @Nullable Filter filter,
            Map<String, List<TypeDefinition>> typeDefinitions) {
        this(new Parts(dialect, source, kept, filter, typeDefinitions));
    }

    private TablePlan(Parts parts) {
        this.source = parts.source;
        this.tracking = parts.tracking;
        List<Integer> kept = parts.kept;
        if ((source.key().isEmpty() && !copyOnly()) || !kept.containsAll(source.key())) {
            throw new IllegalArgumentException("Invalid plan for " + source.name() + ": its key must be delivered");
        }
        this.formerNames = parts.formerNames;
        this.id = formerNames.storedOr(source.name()).id();
        this.dialect = parts.dialect;
        this.output = new TableSchema(
                source.name(),
                source.columnsAt(kept),
                source.key().stream().map(kept::indexOf).toList());
        this.filter = parts.filter;
        this.typeDefinitions = Map.copyOf(parts.typeDefinitions);
        this.intake = parts.intake;
        this.copy = parts.copy;
        this.membership = parts.membership;
        this.onTarget = parts.onTarget;
        this.concealment = parts.concealment;
        this.history = parts.history;
        this.origins = parts.origins.only(source.columnNames());
        this.keptPlaces = toArray(kept);
        this.sourceKeyPlaces = toArray(source.key());
        this.outputKeyPlaces = toArray(output.key());
    }

    /** Returns the same plan, as the request means it: a list of columns leaves out any that is added later. */
    public TablePlan forRequest(TableRequest request) {
        return with(parts -> {
            parts.intake = ColumnIntake.of(request.columns().isEmpty(), source, kept());
            parts.tracking = switch (request.mode()) {
                case COPY_ONLY -> Tracking.COPY_ONLY;
                case ONCE -> source.key().isEmpty() ? Tracking.ONCE_WITHOUT_KEY : Tracking.UNIQUE_KEY;
                case FOLLOW, SKIP -> tracking;
            };
            parts.onTarget = request.onTarget();
            parts.concealment = Concealment.askedBy(request);
        });
    }

    public Concealment concealment() {
        return concealment;
    }

    /** With masks, the plan takes no new column. */
    public TablePlan concealing(Concealment hidden) {
        return with(parts -> {
            parts.concealment = hidden;
            parts.intake = hidden.masks() == null ? intake : ColumnIntake.NOTHING_NEW;
        });
    }

    /** Returns whether its destinations know its rows by other keys than the source does. */
    public boolean hasMaskedKey() {
        return !concealment.secret().isEmpty() && concealment.hidesAnyOf(source.keyColumns());
    }

    /** Returns the same plan, for a key that the source does not enforce. */
    public TablePlan byNamedKey() {
        return with(parts -> parts.tracking = Tracking.NAMED_KEY);
    }

    /** Returns the same plan, for a table whose rows its links choose. It must have a unique key. */
    public TablePlan linked(Membership by) {
        return with(parts -> parts.membership = by);
    }

    /** Returns the same columns of the rows that another filter passes, with no links. */
    public TablePlan filteredBy(@Nullable Filter other) {
        return with(parts -> {
            parts.filter = other;
            parts.membership = null;
        });
    }

    /** Returns the plan unlinked, if its family only serves to follow cascades. It has the same rows, and a cascade has it copied again. */
    public TablePlan withoutCascadeLinks() {
        return membership != null && membership.family().isForCascades() ? filteredBy(filter) : this;
    }

    /** Returns null unless the table is linked. If it is, its filter alone does not say which rows are in the scope. */
    public @Nullable Membership membership() {
        return membership;
    }

    public boolean isLinked() {
        return membership != null;
    }

    /** Returns whether its filter alone does not say which rows are in the scope. A linked table that only brings others' rows has no such links. */
    public boolean isChosenByLinks() {
        return membership != null
                && (membership.start() != Membership.Start.ALL
                        || membership.family().into(name()).stream()
                                .anyMatch(link -> link.kind() == Link.Kind.REFERENCED_BY));
    }

    /** Names the copy that the table's rows came from: zero for the pipeline's first, and higher for each later one. */
    public long copy() {
        return copy;
    }

    public TablePlan fromCopy(long number) {
        return with(parts -> parts.copy = number);
    }

    /** Returns the origins as far as they are known. An engine that numbers tables and columns gives them; for any other, the log's statements do. */
    public Origins origins() {
        return origins;
    }

    /** The plan's own origins stay where the known ones have none. */
    public TablePlan withOrigins(Origins known) {
        return with(parts -> parts.origins = known.orElse(origins));
    }

    /** Returns what has been done to its columns since its copy. */
    public ColumnHistory history() {
        return history;
    }

    public TablePlan withHistory(ColumnHistory known) {
        return with(parts -> parts.history = known);
    }

    /** Returns a plan that {@linkplain ServingPlan serves} others, with the bases of these plans' filters too. */
    public TablePlan watching(List<TablePlan> others) {
        List<Filter.Basis> bases = Stream.concat(Stream.of(this), others.stream())
                .flatMap(plan -> plan.filterBases().stream())
                .distinct()
                .toList();
        if (bases.equals(filterBases())) {
            return this;
        }
        Filter watched = filter == null
                ? new Filter("true", List.of(), new Condition.Opaque(), bases)
                : new Filter(filter.sql(), filter.inputs(), filter.condition(), bases);
        return with(parts -> parts.filter = watched);
    }

    public Tracking tracking() {
        return tracking;
    }

    /** Returns whether it is copied once and not kept current. Only such a table can have no key. */
    public boolean copyOnly() {
        return tracking == Tracking.COPY_ONLY || tracking == Tracking.ONCE_WITHOUT_KEY;
    }

    /** Returns whether the source holds two keys equal only if they are the same bytes: not so under most of MySQL's collations. */
    public boolean comparesKeysByBytes() {
        return source.keyColumns().stream()
                .allMatch(column -> column.portable().family() == PortableType.Family.BYTES
                        || (column.kind() != ValueKind.OTHER && column.kind() != ValueKind.DECIMAL));
    }

    /** Returns whether a column that is added at the source would be delivered. */
    public boolean takesNewColumns() {
        return intake.byDefault();
    }

    ColumnIntake intake() {
        return intake;
    }

    public TableShape shape() {
        return new TableShape(source.columns(), output.columnNames(), typeDefinitions, origins, history);
    }

    /** The shape must have the columns of the key and of the filter. */
    public TablePlan reshaped(TableShape shape) {
        List<String> names = shape.columns().stream().map(Column::name).toList();
        IntUnaryOperator moved =
                place -> names.indexOf(source.columns().get(place).name());
        return with(parts -> {
            parts.source = new TableSchema(
                    name(),
                    shape.columns(),
                    source.key().stream().map(moved::applyAsInt).toList());
            parts.kept = shape.delivered().stream().map(names::indexOf).toList();
            parts.filter = filter == null ? null : filter.moved(moved);
            parts.typeDefinitions = shape.typeDefinitions();
            parts.origins = shape.origins().orElse(origins);
            parts.history = shape.history().equals(ColumnHistory.NONE) ? history : shape.history();
            parts.membership = membership == null ? null : membership.moved(moved);
        });
    }

    /**
     * Returns the plan for the table when it has these columns, which may be more or fewer. A column that is new to the plan holds
     * NULL in every older row, whatever the catalog says of it by now.
     */
    public TablePlan withColumns(List<Column> columns, Map<String, List<TypeDefinition>> types) {
        Map<String, Boolean> wasNullable =
                source.columns().stream().collect(Collectors.toMap(Column::name, Column::nullable));
        for (Column column : columns) {
            if (!wasNullable.containsKey(column.name())) {
                Alteration.requireFreeName(this, column);
            }
        }
        List<String> wasDelivered = output.columnNames();
        List<String> delivered = columns.stream()
                .map(Column::name)
                .filter(column ->
                        wasNullable.containsKey(column) ? wasDelivered.contains(column) : intake.takes(column))
                .toList();
        return reshaped(new TableShape(
                columns.stream()
                        .map(column -> wasNullable.getOrDefault(column.name(), true) ? column.orNull() : column)
                        .toList(),
                delivered,
                delivered.stream().filter(types::containsKey).collect(Collectors.toMap(column -> column, types::get))));
    }

    /** The id outlasts a rename that is followed in place. */
    public long id() {
        return id;
    }

    /** A target of this dialect can keep the columns' own types; any other goes by their portable ones. */
    public boolean isIn(String otherDialect) {
        return dialect.equals(otherDialect);
    }

    public String dialect() {
        return dialect;
    }

    public TableName name() {
        return source.name();
    }

    public FormerNames formerNames() {
        return formerNames;
    }

    public TablePlan withFormerNames(FormerNames names) {
        return names.equals(formerNames) ? this : with(parts -> parts.formerNames = names);
    }

    public TableName storedName() {
        return formerNames.storedOr(name());
    }

    /** Returns the same columns and rows, with the names that a later plan of the table has for it and for its relatives. */
    public TablePlan namedAsIn(TablePlan later) {
        return with(parts -> {
            parts.source = new TableSchema(later.name(), source.columns(), source.key());
            parts.formerNames = later.formerNames;
            parts.onTarget = later.onTarget;
            parts.origins = new Origins(later.origins.table(), origins.columns());
            parts.membership = membership == null || later.membership == null
                    ? membership
                    : membership.in(later.membership.family());
        });
    }

    public OnTarget onTarget() {
        return onTarget;
    }

    public TablePlan onTarget(OnTarget wanted) {
        return with(parts -> parts.onTarget = wanted);
    }

    /** Returns the name with a default schema as the source has it. Each engine's {@code nameOf} makes its own name of this. */
    public TableName targetName() {
        return onTarget.nameOf(name());
    }

    public boolean isRenamedOnTarget() {
        return !targetName().equals(name());
    }

    /** Returns the source's schemas that it and the types of its delivered columns are in. */
    public Set<String> schemasUsed() {
        Set<String> schemas = new TreeSet<>(Set.of(name().schema()));
        output.columns().stream()
                .flatMap(column -> typeDefinitions(column).stream())
                .filter(type -> type.kind() != TypeDefinition.Kind.EXTENSION)
                .forEach(type -> schemas.add(type.schema()));
        return schemas;
    }

    /** Returns every column: the shape of the rows that the log gives and the filter reads. */
    public TableSchema source() {
        return source;
    }

    /** Returns the delivered columns: the shape of every row that leaves the source operator. */
    public TableSchema output() {
        return output;
    }

    public @Nullable Filter filter() {
        return filter;
    }

    public List<Filter.Basis> filterBases() {
        return filters().flatMap(each -> each.bases().stream()).distinct().toList();
    }

    /** Returns the filter as it stands in a query, beside other conditions. */
    public String where() {
        return filter == null ? "true" : Filter.enclose(filter.sql());
    }

    public List<TypeDefinition> typeDefinitions(Column column) {
        return typeDefinitions.getOrDefault(column.name(), List.of());
    }

    /** Returns whether the source's column is delivered, or read by a filter or a link. */
    public boolean needs(int place) {
        return Arrays.stream(keptPlaces).anyMatch(kept -> kept == place) || filterReads(place);
    }

    /** Returns whether the source's column has a say in which rows are in the scope. */
    public boolean filterReads(int place) {
        return filters().anyMatch(each -> each.inputs().contains(place))
                || (membership != null
                        && membership.sidesOf(name()).stream()
                                .anyMatch(side -> source.columnNames()
                                                .indexOf(side.column().name())
                                        == place));
    }

    /** Returns the places of the generated columns that are needed. */
    public List<Integer> neededGeneratedColumns() {
        return IntStream.range(0, source.columns().size())
                .filter(place -> source.columns().get(place).generation() != null)
                .filter(this::needs)
                .boxed()
                .toList();
    }

    public Row project(Row sourceRow) {
        return keptPlaces.length == sourceRow.size() ? sourceRow : sourceRow.select(keptPlaces);
    }

    public RowKey keyOfSourceRow(Row row) {
        return keyOf(row, sourceKeyPlaces);
    }

    public RowKey keyOfOutputRow(Row row) {
        return keyOf(row, outputKeyPlaces);
    }

    private RowKey keyOf(Row row, int[] places) {
        Row key = row.select(places);
        for (int place = 0; place < places.length; place++) {
            if (!key.hasValue(place)) {
                String evidence = key.isNull(place)
                        ? "a row has NULL in its key. Make those columns NOT NULL, or name others."
                        : "a change to it came without its key.";
                throw new PenstockException(
                        ErrorCode.NO_USABLE_KEY,
                        "Cannot follow %s: %s %s".formatted(name(), evidence, PenstockException.START_OVER));
            }
        }
        return RowKey.of(id, key);
    }

    private TablePlan with(Consumer<Parts> change) {
        Parts parts = new Parts(dialect, source, kept(), filter, typeDefinitions);
        parts.intake = intake;
        parts.tracking = tracking;
        parts.copy = copy;
        parts.origins = origins;
        parts.history = history;
        parts.formerNames = formerNames;
        parts.membership = membership;
        parts.onTarget = onTarget;
        parts.concealment = concealment;
        change.accept(parts);
        return new TablePlan(parts);
    }

    private Stream<Filter> filters() {
        return Stream.concat(
                Stream.ofNullable(filter), Stream.ofNullable(membership == null ? null : membership.also()));
    }

    private List<Integer> kept() {
        return Arrays.stream(keptPlaces).boxed().toList();
    }

    private static int[] toArray(List<Integer> places) {
        return places.stream().mapToInt(Integer::intValue).toArray();
    }

    /** What a plan is made from. */
    private static final class Parts {
        final String dialect;
        TableSchema source;
        List<Integer> kept;

        @Nullable
        Filter filter;

        Map<String, List<TypeDefinition>> typeDefinitions;
        ColumnIntake intake;
        Tracking tracking;
        long copy;
        Origins origins = Origins.UNKNOWN;
        ColumnHistory history = ColumnHistory.NONE;
        FormerNames formerNames = FormerNames.NONE;

        @Nullable
        Membership membership;

        OnTarget onTarget = OnTarget.AS_AT_SOURCE;
        Concealment concealment = Concealment.NONE;

        Parts(
                String dialect,
                TableSchema source,
                List<Integer> kept,
                @Nullable Filter filter,
                Map<String, List<TypeDefinition>> typeDefinitions) {
            this.dialect = dialect;
            this.source = source;
            this.kept = kept;
            this.filter = filter;
            this.typeDefinitions = typeDefinitions;
            this.intake = ColumnIntake.of(true, source, kept);
            this.tracking = source.key().isEmpty() ? Tracking.COPY_ONLY : Tracking.UNIQUE_KEY;
        }
    }
}
