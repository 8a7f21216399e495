package io.penstock.model.table;

import io.penstock.model.filter.Filter;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which rows of a linked table are in its scope. A row <i>belongs</i> if it passes the table's filter, and is a starting row or is joined to one that belongs by a
 * link that it follows. It is <i>in the scope</i> if it belongs, or if a row in the scope refers to it. Both sets are the smallest that fit.
 *
 * @param also null unless the starting rows are {@link Start#SOME}
 * @param ownership null unless the foreign keys have chosen what the table follows
 */
public record Membership(
        Family family,
        Start start,
        @Nullable Filter also,
        @Nullable Ownership ownership) implements Serializable {
    /** Which of the rows that pass the table's filter belong without a link. */
    public enum Start {
        ALL,
        SOME,
        NONE
    }

    public Membership {
        if ((start == Start.SOME) == (also == null)) {
            throw new IllegalArgumentException("Invalid membership: " + start + " does not fit its filter");
        }
    }

    public Membership(Family family, Start start, @Nullable Filter also) {
        this(family, start, also, null);
    }

    /** Returns the columns of the table that its links compare, each once for each way in which that is done. */
    public List<Link.Side> sidesOf(TableName table) {
        return family.allLinks().stream()
                .flatMap(link -> Stream.concat(
                        link.to().equals(table) ? link.toSides().stream() : Stream.empty(),
                        link.from().equals(table) && !link.kind().cascades()
                                ? link.fromSides().stream()
                                : Stream.empty()))
                .distinct()
                .toList();
    }

    /**
     * Returns whether the linker follows what a foreign key of the table does to it.
     *
     * @param isDirect whether the change to the parent is in the log, and not itself the work of a cascade
     */
    public boolean followsCascade(TableName table, TableName parent, Set<String> columns, boolean isDirect) {
        return family.allLinks().stream()
                .anyMatch(link -> link.kind().cascades()
                        && link.from().equals(parent)
                        && link.to().equals(table)
                        && link.toSides().stream()
                                .map(side -> side.column().name())
                                .collect(Collectors.toSet())
                                .equals(columns)
                        && (isDirect || family.isWatched(link)));
    }

    public Membership in(Family other) {
        return new Membership(other, start, also, ownership);
    }

    Membership moved(IntUnaryOperator places) {
        return also == null ? this : new Membership(family, start, also.moved(places), ownership);
    }
}
