package io.penstock.functions.link;

import io.penstock.model.table.Link;

/** How much a row counts for. Each rank has all that the lower ones have. Their order is stored. */
enum Rank {
    NONE,
    /** It is known for the sake of a cascade, and is not delivered. */
    WATCHED,
    IN_SCOPE,
    BELONGS;

    /** Returns the rank that a link needs of the row that it starts from, and gives to those that it joins. */
    static Rank of(Link.Kind kind) {
        return switch (kind) {
            case FOLLOWS -> BELONGS;
            case REFERENCED_BY -> IN_SCOPE;
            case WATCHES -> WATCHED;
            case CASCADES_DELETE, CASCADES_UPDATE -> NONE;
        };
    }

    boolean isAbove(Rank other) {
        return compareTo(other) > 0;
    }
}
