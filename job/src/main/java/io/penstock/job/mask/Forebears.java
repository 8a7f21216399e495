package io.penstock.job.mask;

import io.penstock.model.scope.Ancestor;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.Origins;
import io.penstock.model.table.TablePlan;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The definitions in which a table's earlier columns and masks are looked up.
 *
 * @param known null at the scope's first start
 * @param past see {@link io.penstock.model.mask.MaskRequest#past}
 */
public record Forebears(@Nullable ScopeDefinition known, ScopeDefinition past) {
    /** @param isTraced whether a column that has been renamed since is sure to be known by its former name */
    record Found(Ancestor ancestor, boolean isTraced) {}

    /** Only numbers, or a log without a gap, show a rename. */
    Optional<Found> of(TablePlan table, boolean readsLog) {
        return in(known, table, readsLog).or(() -> in(past, table, false));
    }

    private static Optional<Found> in(@Nullable ScopeDefinition definition, TablePlan table, boolean isLogged) {
        Origins today = table.origins();
        return Optional.ofNullable(definition)
                .flatMap(stored -> Ancestor.of(table, stored))
                .map(ancestor -> new Found(
                        ancestor,
                        today.isKnown()
                                ? today.table()
                                        .equals(ancestor.stored().origins().table())
                                : isLogged));
    }
}
