package io.penstock.model.scope;

import io.penstock.model.codec.Digest;
import io.penstock.model.filter.Filter;
import io.penstock.model.table.Column;
import io.penstock.model.table.ColumnHistory;
import io.penstock.model.table.FormerNames;
import io.penstock.model.table.Membership;
import io.penstock.model.table.Origins;
import io.penstock.model.table.Ownership;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.Renaming;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.Tracking;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One table of a {@link ScopeDefinition}.
 *
 * @param schema the digest of its columns and key, after a mark of how its rows are tracked
 * @param filter a digest of it, and after a mark those of its links
 * @param delivered the digest of the delivered columns' names
 * @param fields all of the source's columns
 * @param copy see {@link TablePlan#copy}
 * @param origins as its plan had them
 * @param history as its plan had that
 * @param ownership as its plan had that
 * @param renamed what the log has done to its names since; only a checkpoint has this
 * @param masks null in a scope without masks
 * @param reason why it is awaited or being copied, in words that follow "because"; empty in the other states
 */
public record TableRecord(
        String schema,
        String filter,
        String delivered,
        List<Field> fields,
        long copy,
        Origins origins,
        ColumnHistory history,
        @Nullable Ownership ownership,
        @Nullable Renaming renamed,
        OtherNames otherNames,
        @Nullable MaskRecord masks,
        TableState state,
        String reason) {
    private static final String LINKS = "+links-v1:";

    /**
     * A column of the source's.
     *
     * @param type a digest
     */
    public record Field(String name, String type, boolean nullable, boolean delivered) {}

    /**
     * Why a table must be copied again.
     *
     * @param reason follows the word "because"
     * @param atSource whether DDL is the cause, and not an edit
     */
    public record Difference(String reason, boolean atSource) {}

    public static TableRecord of(TablePlan table) {

        List<String> delivered = table.output().columnNames();
        return new TableRecord(
                markOf(table.tracking()) + table.source().digest(),
                choiceOf(table),
                Digest.hex(delivered),
                table.source().columns().stream()
                        .map(column -> new Field(
                                column.name(),
                                column.typeDigest(),
                                column.nullable(),
                                delivered.contains(column.name())))
                        .toList(),
                table.copy(),
                table.origins(),
                table.history(),
                Optional.ofNullable(table.membership())
                        .map(Membership::ownership)
                        .orElse(null),
                null,
                OtherNames.of(table),
                MaskRecord.of(table),
                TableState.CURRENT,
                "");
    }

    /** Returns the record of a table that has never been copied. */
    static TableRecord awaited(TablePlan table, String reason) {
        return new TableRecord(
                "-",
                "-",
                "-",
                List.of(),
                0,
                Origins.UNKNOWN,
                ColumnHistory.NONE,
                null,
                null,
                OtherNames.of(table),
                null,
                TableState.AWAITED,
                reason);
    }

    boolean isKnown() {
        return !schema.equals("-");
    }

    /** Returns whether today's table has exactly the columns and the key that this one had. */
    public boolean isLike(TablePlan table) {
        return schema.equals(of(table).schema);
    }

    /** Returns whether the columns of the plan's key have the types that they had then. */
    public boolean hasKeyOf(TablePlan table) {
        return table.source().keyColumns().stream()
                .allMatch(column -> field(column.name())
                        .filter(field -> field.type().equals(column.typeDigest()))
                        .isPresent());
    }

    public boolean isLinked() {
        return filter.contains(LINKS);
    }

    /** Returns whether today's plan has its filter and its links. */
    public boolean hasChoiceOf(TablePlan table) {
        return filter.equals(choiceOf(asCopied(table)));
    }

    public List<String> deliveredNames() {
        return fields.stream().filter(Field::delivered).map(Field::name).toList();
    }

    /** Returns the columns that are not delivered only because they came after the scope's masks. */
    public List<String> heldBackNames() {
        return fields.stream()
                .filter(field -> !field.delivered())
                .map(Field::name)
                .filter(name -> masks != null && !masks.memory().named().containsKey(name))
                .toList();
    }

    public Optional<Field> field(String name) {
        return fields.stream().filter(field -> field.name().equals(name)).findFirst();
    }

    /** Returns whether the log keeps its rows up to date, and they come from that copy. Only what is followed in place can then differ. */
    public boolean isOfCopy(long number) {
        return isFollowed() && copy == number;
    }

    /** Returns whether a later record of the same copy has these very columns, or has come from them in place. */
    public boolean leadsTo(TableRecord later) {
        ColumnHistory since = later.history;
        Set<List<String>> forms = new HashSet<>();
        later.fields.forEach(field -> forms.add(List.of(field.name(), field.type())));
        since.past().forEach(form -> forms.add(List.of(form.name(), form.type())));
        return fields.stream()
                        .allMatch(field -> forms.contains(List.of(field.name(), field.type()))
                                && (since.nameNow(field.name()).equals(Renaming.GONE)
                                        || Objects.equals(
                                                history.fills().get(field.name()),
                                                since.fills().get(since.nameNow(field.name())))))
                && history.past().stream()
                        .allMatch(form -> since.past()
                                .contains(new ColumnHistory.Past(form.name(), form.type(), since.nameNow(form.now()))));
    }

    /** Returns whether the log's changes to it are delivered. */
    public boolean isFollowed() {
        return state == TableState.CURRENT || state == TableState.COPYING;
    }

    TableRecord in(TableState other, String why) {
        return new TableRecord(
                schema,
                filter,
                delivered,
                fields,
                copy,
                origins,
                history,
                ownership,
                renamed,
                otherNames,
                masks,
                other,
                why);
    }

    TableRecord stale(String why) {
        return in(TableState.AWAITED, why);
    }

    /** Returns the origins of the table, which the definition knows by that name, and of each of its fields. */
    public Origins allOrigins(Object name) {
        return origins.orNamed(copy, name, fieldNames());
    }

    List<String> fieldNames() {
        return fields.stream().map(Field::name).toList();
    }

    TableRecord renamedSince(@Nullable Renaming renaming) {
        return new TableRecord(
                schema,
                filter,
                delivered,
                fields,
                copy,
                origins,
                history,
                ownership,
                renaming,
                otherNames,
                masks,
                state,
                reason);
    }

    TableRecord calledAlso(OtherNames names) {
        return new TableRecord(
                schema, filter, delivered, fields, copy, origins, history, ownership, renamed, names, masks, state,
                reason);
    }

    /** Returns the record of a table that is followed from one name at the source to another. Its origin must not change with that. */
    TableRecord movedTo(TableName from, TableName to, List<TableName> inLog) {
        return new TableRecord(
                schema,
                filter,
                delivered,
                fields,
                copy,
                new Origins(allOrigins(from).table(), origins.columns()),
                history,
                ownership,
                renamed == null ? null : new Renaming(to.toString(), renamed.columns()),
                new OtherNames(
                        otherNames.onTarget(), otherNames.schemas(), FormerNames.of(to, storedName(from), inLog)),
                masks,
                state,
                reason);
    }

    /** See {@link TablePlan#storedName}. */
    public TableName storedName(TableName today) {
        return otherNames.former().storedOr(today);
    }

    /** Returns the record for a target that has given the table, which had that name, another; or its columns those new ones. */
    public TableRecord withNames(Object name, Map<String, String> columns) {
        Origins all = allOrigins(name);
        Map<String, String> moved = new HashMap<>();
        all.columns().forEach((column, origin) -> moved.put(columns.getOrDefault(column, column), origin));
        return new TableRecord(
                schema,
                filter,
                delivered,
                fields.stream()
                        .map(field -> new Field(
                                columns.getOrDefault(field.name(), field.name()),
                                field.type(),
                                field.nullable(),
                                field.delivered()))
                        .toList(),
                copy,
                new Origins(all.table(), moved),
                history,
                ownership,
                null,
                otherNames,
                masks == null ? null : masks.renaming(column -> columns.getOrDefault(column, column)),
                state,
                reason);
    }

    /** Returns today's plan without the columns that have been added since: the log says when they came, and whether they can be followed. */
    TablePlan narrow(TablePlan table) {
        List<Column> columns = table.source().columns();
        Set<String> names = fields.stream().map(Field::name).collect(Collectors.toSet());
        List<Column> known = columns.stream()
                .filter(column -> names.contains(column.name()))
                // The log can still have NULL in a column that refuses it by now.
                .map(column -> field(column.name()).orElseThrow().nullable() ? column.orNull() : column)
                .toList();
        if (known.isEmpty()
                || IntStream.range(0, columns.size())
                        .filter(place ->
                                table.filterReads(place) || table.source().key().contains(place))
                        .anyMatch(place -> !names.contains(columns.get(place).name()))) {
            return table;
        }
        // The log can still hold duplicates from before the source began to enforce the key.
        boolean enforcedSince = is(Tracking.NAMED_KEY) && table.tracking() == Tracking.UNIQUE_KEY;
        TablePlan asCopied = asCopied(table);
        return (enforcedSince ? asCopied.byNamedKey() : asCopied)
                .withColumns(known, table.shape().typeDefinitions());
    }

    /** Returns whether today's plan differs only in ways that DDL can bring about without a change to any value. Only the log can tell if it has. */
    boolean mayHaveBeenAlteredTo(TablePlan table) {
        if (state != TableState.CURRENT
                || table.copyOnly()
                || !schema.matches(markOf(table.tracking()) + "\\w+")
                || (table.copy() != 0 && table.copy() != copy)
                || !hasChoiceOf(table)
                || !hasMasksOf(table)
                || (origins.isKnown()
                        && table.origins().isKnown()
                        && !origins.table().equals(table.origins().table()))) {
            return false;
        }
        List<List<String>> kept = new ArrayList<>();
        for (int place = 0; place < table.source().columns().size(); place++) {
            Column column = table.source().columns().get(place);
            Field field = field(column.name()).orElse(null);
            if (field == null) {
                if (table.filterReads(place) || table.source().key().contains(place)) {
                    return false;
                }
            } else if (field.delivered() != table.output().columns().contains(column)
                    || (!field.type().equals(column.typeDigest())
                            && column.portable().family() != PortableType.Family.TEXT)) {
                return false;
            } else {
                kept.add(List.of(column.name(), column.typeDigest()));
            }
        }
        return !kept.equals(fields.stream()
                .map(field -> List.of(field.name(), field.type()))
                .toList());
    }

    /** Returns the record that it would have if the log led to today's plan. */
    TableRecord alteredTo(TablePlan table) {
        return of(asCopied(table).fromCopy(copy)).calledAlso(otherNames);
    }

    /** Rows that were copied without the linker are right until the first cascade, which has them copied with it. */
    private TablePlan asCopied(TablePlan table) {
        return isLinked() ? table : table.withoutCascadeLinks();
    }

    /** The plan must have been narrowed. */
    Optional<Difference> differenceFrom(TablePlan table) {
        TableRecord now = of(table);
        if (now.is(Tracking.COPY_ONLY) != is(Tracking.COPY_ONLY)) {
            return Optional.of(new Difference("its copy-only is different", false));
        } else if (!now.filter.equals(filter)) {
            boolean sameFilter =
                    now.filter.regionMatches(0, filter, 0, Digest.hex(List.of()).length());
            return Optional.of(
                    new Difference(sameFilter ? "its links are different" : "its filter is different", false));
        } else if (!now.schema.equals(schema)) {
            return Optional.of(new Difference("its columns or key differ from when it was copied", true));
        }
        if (!now.delivered.equals(delivered)) {
            return Optional.of(new Difference("its chosen columns are different", false));
        }
        return hasMasksOf(table)
                ? Optional.empty()
                : Optional.of(new Difference("its masks or their key are different", false));
    }

    /** Returns whether today's plan would give the same masked values. */
    public boolean hasMasksOf(TablePlan table) {
        return MaskRecord.digestOf(masks).equals(MaskRecord.digestOf(MaskRecord.of(table)));
    }

    private static String choiceOf(TablePlan table) {
        Membership links = table.membership();
        return digestOf(table.filter())
                + (links == null
                        ? ""
                        : LINKS
                                + Digest.hex(List.of(
                                        links.family().digest(), links.start().name(), digestOf(links.also()))));
    }

    private static String digestOf(@Nullable Filter filter) {
        return Digest.hex(filter == null ? List.of() : List.of(filter.sql()));
    }

    private boolean is(Tracking tracking) {
        return schema.startsWith(markOf(tracking));
    }

    private static String markOf(Tracking tracking) {
        return switch (tracking) {
            case UNIQUE_KEY -> "";
            case NAMED_KEY -> "named-key:";
            case COPY_ONLY, ONCE_WITHOUT_KEY -> "copy-only:";
        };
    }
}
