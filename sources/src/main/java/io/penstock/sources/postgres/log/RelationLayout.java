package io.penstock.sources.postgres.log;

import io.penstock.dialects.postgres.PostgresCatalog;
import io.penstock.model.error.Counts;
import io.penstock.model.row.Row;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.postgres.log.PgOutputDecoder.Relation;
import io.penstock.sources.postgres.log.PgOutputDecoder.RelationColumn;
import io.penstock.sources.postgres.table.TableColumns;
import java.util.List;

/** Maps a relation's tuples to its table's rows by column name: a partition can have its own order and its own identity. */
final class RelationLayout {
    private static final int NOT_SENT = -1;
    private static final int NOT_YET_ADDED = -2;

    private final TablePlan table;
    private final int tupleSize;
    private final int[] tupleIndexByPlace;
    private final boolean[] identityByPlace;
    private final boolean sameOrder;
    private final TypedValues typedValues;
    private final byte[][] fills;
    private final boolean hasOwnGeneration;

    /**
     * The relation must have the table's columns unchanged, though it may be from before the last of them were added, and have some that are dropped since.
     *
     * @param ownGenerated the columns that it generates in another way than its table
     */
    RelationLayout(TableColumns columns, Relation relation, List<String> ownGenerated) {
        List<PostgresCatalog.Attribute> attributes = columns.attributes();
        this.table = columns.plan();
        this.typedValues = new TypedValues(table);
        this.tupleSize = relation.columns().size();
        this.tupleIndexByPlace = new int[attributes.size()];
        this.fills = table.source().columnNames().stream()
                .map(table.history()::fillOf)
                .toArray(byte[][]::new);
        this.identityByPlace = new boolean[attributes.size()];
        List<String> sentNames =
                relation.columns().stream().map(RelationColumn::name).toList();
        List<String> names = table.source().columnNames();
        int lastSent = hasUnknownColumns(table, relation)
                ? names.size()
                : sentNames.stream().mapToInt(names::indexOf).max().orElse(names.size());
        for (int place = 0; place < attributes.size(); place++) {
            PostgresCatalog.Attribute attribute = attributes.get(place);
            int index = sentNames.indexOf(attribute.column().name());
            RelationColumn sent = index == NOT_SENT ? null : relation.columns().get(index);
            boolean generated = attribute.column().generation() != null
                    || ownGenerated.contains(attribute.column().name());
            boolean notYetAdded = place > lastSent
                    && !generated
                    && table.source().columns().get(place).nullable();
            boolean asPlanned = sent == null
                    ? notYetAdded || generated
                    : sent.typeOid() == attribute.typeOid() && sent.typeModifier() == attribute.typeModifier();
            if (!asPlanned) {
                throw ScopeDefinition.schemaChanged(
                        table.name(),
                        "its column %s was dropped, renamed or retyped"
                                .formatted(attribute.column().name()));
            }
            tupleIndexByPlace[place] = notYetAdded ? NOT_YET_ADDED : index;
            identityByPlace[place] = sent != null && sent.identity();
        }
        this.sameOrder = sentNames.equals(table.source().columnNames());
        this.hasOwnGeneration = ownGenerated.stream()
                .filter(name -> !sentNames.contains(name))
                .map(names::indexOf)
                .anyMatch(table::needs);
    }

    /** Returns whether a value that we need is neither in the log nor what the table's own expression gives. */
    boolean hasOwnGeneration() {
        return hasOwnGeneration;
    }

    TablePlan table() {
        return table;
    }

    TypedValues typedValues() {
        return typedValues;
    }

    static boolean hasUnknownColumns(TablePlan table, Relation relation) {
        return !table.source()
                .columnNames()
                .containsAll(relation.columns().stream()
                        .map(RelationColumn::name)
                        .filter(name -> !name.equals(OlderRelation.DROPPED))
                        .toList());
    }

    Row whole(byte[][] tuple) {
        return sameOrder && tuple.length == tupleSize ? new Row(tuple) : pick(tuple, false);
    }

    /** Returns only the identity's cells; the others are absent. */
    Row identity(byte[][] tuple) {
        return pick(tuple, true);
    }

    private Row pick(byte[][] tuple, boolean identityOnly) {
        if (tuple.length != tupleSize) {
            throw PgOutputDecoder.unreadable(
                    "a row of %s has %s, not %d".formatted(table.name(), Counts.of(tuple.length, "column"), tupleSize));
        }
        byte[][] cells = new byte[tupleIndexByPlace.length][];
        for (int place = 0; place < cells.length; place++) {
            int index = tupleIndexByPlace[place];
            cells[place] = index == NOT_YET_ADDED
                    ? fills[place]
                    : index == NOT_SENT || (identityOnly && !identityByPlace[place]) ? Row.ABSENT : tuple[index];
        }
        return new Row(cells);
    }
}
