package io.penstock.job.link;

import static java.util.Objects.requireNonNull;

import io.penstock.model.codec.Digest;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.scope.TableRecord;
import io.penstock.model.table.Link;
import io.penstock.model.table.Membership;
import io.penstock.model.table.Ownership;
import io.penstock.model.table.Relations;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps DDL from changing whose rows a scope takes. A related table follows whatever its foreign keys say, so one that is dropped or added could lose a tenant's rows,
 * or bring in another's. The job then stops until the file says what is meant, and a new table is left out until then.
 */
public final class OwnershipGuard {
    private final Map<TableName, TableRequest> entries;
    private final String digest;
    private final KeyGraph keys;
    private final LinkText text;

    /** @param written the scope's entries, as the file has them */
    public OwnershipGuard(
            List<TableRequest> written, Map<TableName, TableRequest> entries, KeyGraph keys, LinkText text) {
        this.entries = entries;
        this.digest = Digest.hex(
                written.stream().map(OwnershipGuard::digestOf).sorted().toList());
        this.keys = keys;
        this.text = text;
    }

    /** Returns the same plans with their {@link Ownership}, and with a problem for each table whose owners are not those that were known. */
    public LinkPlanner.Result check(
            LinkPlanner.Result planned, @Nullable ScopeDefinition known, Set<TableName> newcomers) {
        if (!planned.problems().isEmpty()) {
            return planned;
        }
        OwnershipAdvice advice = new OwnershipAdvice(new Scope("", planned.plans()), keys, text);
        Scope scope = new Scope(
                "",
                planned.plans().stream()
                        .map(table -> withOwnership(table, advice))
                        .toList());
        List<LinkPlanner.Problem> problems = new ArrayList<>();
        for (TableName table : entries.keySet()) {
            TablePlan plan = scope.has(table) ? scope.table(table) : null;
            Ownership now = Optional.ofNullable(plan)
                    .map(TablePlan::membership)
                    .map(Membership::ownership)
                    .orElse(new Ownership(digest, 0, 0, 0));
            TableRecord stored = known == null ? null : known.recordOf(table).orElse(null);
            if (newcomers.contains(table) && now.shared() > 0) {
                problems.add(
                        problem(table, advice.sharedParents(table).findFirst().orElseThrow() + "."));
            } else if (stored != null
                    && (plan == null || !stored.hasChoiceOf(plan))
                    && hasOtherOwners(stored.ownership(), now)) {
                problems.add(problem(table, describeChange(table, plan)));
            }
        }
        return new LinkPlanner.Result(scope.tables(), problems);
    }

    /** The one gain that is safe is a further NOT NULL key of a table that has one, from a parent that is not shared. */
    private static boolean hasOtherOwners(@Nullable Ownership before, Ownership now) {
        return before != null
                && before.entries().equals(now.entries())
                && (now.links() - now.required() != before.links() - before.required()
                        || now.required() < before.required()
                        || (now.required() > 0 && before.required() == 0)
                        || now.shared() > before.shared());
    }

    private TablePlan withOwnership(TablePlan table, OwnershipAdvice advice) {
        Membership links = table.membership();
        Relations relations = requireNonNull(entries.get(table.name())).relations();
        List<Join> followed = References.into(table, Link.Kind.FOLLOWS);
        if (links == null || !relations.related() || relations.has(Link.Kind.FOLLOWS)) {
            return table;
        }
        long required = keys.from(table.name()).stream()
                .filter(key -> !key.nullable() && followed.contains(Join.down(Link.Kind.FOLLOWS, key)))
                .count();
        return table.linked(new Membership(
                links.family(),
                links.start(),
                links.also(),
                new Ownership(
                        digest,
                        followed.size(),
                        (int) required,
                        advice.doubtfulLinks(table.name()).size())));
    }

    private String describeChange(TableName table, @Nullable TablePlan plan) {
        List<Join> followed = plan == null ? List.of() : References.into(plan, Link.Kind.FOLLOWS);
        return "Cannot go on with %s: a foreign key has changed, so that `related` would now give it %s. That could lose its rows, or take other tenants'. Put the key back; or say in the table's own entry what it follows, with `join` if need be, or `skip: true`."
                .formatted(table, followed.isEmpty() ? "nothing to follow" : "`" + text.links(followed, keys) + "`");
    }

    private static LinkPlanner.Problem problem(TableName table, String message) {
        return new LinkPlanner.Problem(List.of(table), new PenstockException(ErrorCode.BAD_PIPELINE_FILE, message));
    }

    private static String digestOf(TableRequest entry) {
        List<String> parts = new ArrayList<>(List.of(
                entry.name(),
                entry.mode().name(),
                Objects.toString(entry.where()),
                Objects.toString(entry.relations().also()),
                Boolean.toString(entry.relations().related())));
        entry.relations()
                .links()
                .forEach(link -> parts.addAll(
                        List.of(link.kind().name(), link.table(), link.join().toString())));
        return Digest.hex(parts);
    }
}
