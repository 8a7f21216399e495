package io.penstock.job.link;

import io.penstock.model.error.Findings;
import io.penstock.model.table.Column;
import io.penstock.model.table.Link;
import io.penstock.sources.engine.admin.LinkCatalog;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Asks the source how columns compare, once for each two types. */
final class Comparisons {
    private record Type(String sql, @Nullable String collation) {
        static Type of(Column column) {
            return new Type(column.type(), column.collation());
        }
    }

    private final LinkCatalog catalog;
    private final Map<List<Type>, Link.Pair> known = new HashMap<>();

    Comparisons(LinkCatalog catalog) {
        this.catalog = catalog;
    }

    Link.Pair pair(Column from, Column to) {
        Link.Pair like = known.computeIfAbsent(List.of(Type.of(from), Type.of(to)), types -> catalog.pair(from, to));
        return new Link.Pair(
                new Link.Side(from, like.from().compared(), like.from().canonical()),
                new Link.Side(to, like.to().compared(), like.to().canonical()),
                like.form());
    }

    /** Returns whether the pair compares its {@code to} column as that one's indexes do. Otherwise it may take two values of a key for one. */
    boolean keepsRuleOfTo(Link.Pair pair) {
        return new Findings()
                .find(() -> pair(pair.to().column(), pair.to().column()))
                .filter(own ->
                        own.to().equals(pair.to()) && (own.form() == pair.form() || pair.form() == Link.Form.NUMBER))
                .isPresent();
    }
}
