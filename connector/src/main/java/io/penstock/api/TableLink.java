package io.penstock.api;

import io.penstock.model.table.Link;
import io.penstock.model.table.LinkRequest;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.annotation.PublicEvolving;
import org.jspecify.annotations.Nullable;

/** A link to another table, for one that its name alone does not describe. It never changes: each method gives a new one. */
@PublicEvolving
public final class TableLink {
    private final String table;
    private final Map<String, String> join;
    private final @Nullable Boolean trust;

    private TableLink(String table, Map<String, String> join, @Nullable Boolean trust) {
        this.table = table;
        this.join = join;
        this.trust = trust;
    }

    /** Without a join, the link goes by the one foreign key between the two tables. */
    public static TableLink to(String table) {
        return new TableLink(table, Map.of(), null);
    }

    /** Adds a column of the table that has the link, and the column of the other one that must equal it. */
    public TableLink join(String column, String otherColumn) {
        Map<String, String> all = new LinkedHashMap<>(join);
        if (all.put(column, otherColumn) != null) {
            throw new IllegalArgumentException("Invalid link to %s: it joins %s twice".formatted(table, column));
        }
        return new TableLink(table, all, trust);
    }

    /** Says whether no row is ever there before the row that it joins. Without this, that is assumed of a validated foreign key alone. */
    public TableLink trust(boolean trusted) {
        return new TableLink(table, join, trusted);
    }

    LinkRequest request(Link.Kind kind) {
        return new LinkRequest(kind, table, join, trust);
    }
}
