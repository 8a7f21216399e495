package io.penstock.job.mask;

import static java.util.Objects.requireNonNull;

import io.penstock.job.mask.JoinedColumns.Place;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.mask.Mask;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives a column's mask to those that it is joined to, so that the join holds and none of them has the real value.
 *
 * @param asked the mask that the file has for a column which is not delivered
 */
record MaskSpread(Map<TableName, TableDraft> tables, JoinedColumns joins, Function<Place, Optional<Mask>> asked) {
    void apply(Findings findings) {
        joins.groups().forEach(group -> findings.attempt(() -> spreadWithin(group)));
        // A migration can drop a foreign key, and only an edit of the file may take a mask away.
        for (TableDraft table : tables.values()) {
            for (Column column : table.delivered()) {
                Place place = new Place(table.plan().name(), column.name());
                if (maskOf(place) == null && joins.groupOf(place).stream().noneMatch(this::hasLostMask)) {
                    table.hadSpreadTo(column.name()).ifPresent(kind -> table.spreadTo(column.name(), kind));
                }
            }
        }
    }

    /** A derived column has no mask that could spread, and whatever refers to it has its real values. */
    void requireNoReferenceToDerived(Findings findings) {
        for (Set<Place> group : joins.groups()) {
            group.stream()
                    .filter(place -> isDelivered(place)
                            && joins.isReferredTo(place)
                            && draftOf(place).isDerived(place.column()))
                    .findFirst()
                    .flatMap(
                            derived -> group.stream()
                                    .filter(place -> isDelivered(place) && !hides(place))
                                    .findFirst()
                                    .map(
                                            other -> refusal(
                                                    derived,
                                                    other,
                                                    "that would give away what the source computes from a hidden column. Give one of them a mask, such as hash.")))
                    .ifPresent(findings::problem);
        }
    }

    private void spreadWithin(Set<Place> group) {
        // A reference may be wiped without harm to the others.
        List<Place> members =
                group.stream().filter(place -> !isWipedReference(place)).toList();
        List<Place> joined = members.stream().filter(this::isDelivered).toList();
        Place first = Stream.concat(joined.stream(), members.stream())
                .filter(this::hides)
                .findFirst()
                .orElse(null);
        if (first == null) {
            return;
        }
        Mask mask = requireNonNull(maskOf(first));
        for (Place other : joined.stream().filter(place -> !place.equals(first)).toList()) {
            Mask own = maskOf(other);
            if (!mask.keepsJoins()) {
                throw refusal(
                        first,
                        other,
                        "%s gives many values one mask. Use hash or scramble."
                                .formatted(mask.kind().label()));
            } else if (own == null) {
                draftOf(other).spreadTo(other.column(), mask.kind());
            } else if (!own.equals(mask)) {
                throw refusal(
                        first,
                        other,
                        "that has %s in place of %s. Give both the same mask, or name only one of them."
                                .formatted(own.kind().label(), mask.kind().label()));
            }
        }
    }

    static PenstockException refusal(Place masked, Place other, String evidence) {
        return new PenstockException(
                ErrorCode.BAD_MASK,
                "Cannot mask %s: foreign keys or links join it to %s, and %s".formatted(masked, other, evidence));
    }

    private boolean isWipedReference(Place place) {
        Mask mask = maskOf(place);
        return mask != null
                && (mask.kind() == Mask.Kind.SET_NULL || mask.kind() == Mask.Kind.CONSTANT)
                && !joins.isReferredTo(place);
    }

    private boolean isDelivered(Place place) {
        return tables.containsKey(place.table()) && draftOf(place).delivers(place.column());
    }

    private boolean hasLostMask(Place place) {
        return isDelivered(place) && draftOf(place).hasLostMask(place.column());
    }

    private boolean hides(Place place) {
        Mask mask = maskOf(place);
        return mask != null && mask.hides();
    }

    private @Nullable Mask maskOf(Place place) {
        return isDelivered(place)
                ? draftOf(place).maskOf(place.column())
                : asked.apply(place).orElse(null);
    }

    private TableDraft draftOf(Place place) {
        return requireNonNull(tables.get(place.table()));
    }
}
