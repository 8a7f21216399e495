package io.penstock.functions.mask;

import static java.util.Objects.requireNonNull;

import io.penstock.model.mask.ColumnMask;
import io.penstock.model.mask.Mask;
import io.penstock.model.row.Row;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Masks the cells of one column. */
final class CellMask {
    private final ColumnMask column;
    private final Keyed keyed;
    private final UnaryOperator<String> function;

    CellMask(Keyed keyed, ColumnMask column) {
        this.column = column;
        this.keyed = keyed;
        this.function = functionOf(keyed, column);
    }

    /** NULL stays NULL, and an absent cell absent. */
    byte[] apply(Row row, int place) {
        if (!row.hasValue(place)) {
            return row.cell(place);
        }
        return switch (column.kind()) {
            case SET_NULL, DERIVED -> Row.NULL;
            case CONSTANT -> Row.cellOf(column.mask().constant());
            case HASH, EMAIL, NAME, SCRAMBLE, SHIFT_DATE, KEEP, PATHS ->
                Row.cellOf(function.apply(requireNonNull(row.text(place))));
        };
    }

    /** Returns the real value behind a key's masked one. Only integers and UUIDs can be had back. */
    Optional<String> reveal(String masked) {
        return switch (column.form().family()) {
            case INTEGER -> new Numbers(keyed).reveal(masked);
            case UUID ->
                Optional.of(masked).filter(Identifiers::isUuid).map(uuid -> new Identifiers(keyed).uuid(uuid, false));
            case TEXT, DECIMAL, BYTES, DATE, JSON, ADDRESS, OTHER -> Optional.empty();
        };
    }

    private static UnaryOperator<String> functionOf(Keyed keyed, ColumnMask column) {
        Texts texts = new Texts(keyed, column.form(), column.folding());
        Identifiers identifiers = new Identifiers(keyed);
        Documents documents = new Documents(keyed, column.mask());
        Dates dates = new Dates(keyed);
        return switch (column.form().family()) {
            // Of what cannot be read as a document, nobody can say which parts are harmless.
            case TEXT ->
                column.kind() == Mask.Kind.PATHS
                        ? text -> documents.mask(text).orElseGet(() -> texts.mask(Mask.Kind.SCRAMBLE, text))
                        : text -> texts.mask(column.kind(), text);
            case JSON -> text -> documents.mask(text).orElse("null");
            case INTEGER, DECIMAL -> new Numbers(keyed)::mask;
            case BYTES -> identifiers::bytes;
            case UUID -> text -> identifiers.uuid(text, true);
            case ADDRESS -> identifiers::address;
            // Only infinity is no date.
            case DATE -> text -> dates.shift(text).orElse(text);
            case OTHER ->
                text -> {
                    throw new IllegalStateException("The mask " + column.kind() + " does not fit its column");
                };
        };
    }
}
