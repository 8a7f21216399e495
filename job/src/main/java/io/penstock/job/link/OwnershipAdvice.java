package io.penstock.job.link;

import io.penstock.model.scope.Scope;
import io.penstock.model.table.Link;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.admin.ForeignKey;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Points out the common shapes in which links take too little or too much. */
public final class OwnershipAdvice {
    private final Scope scope;
    private final KeyGraph keys;
    private final LinkText text;

    public OwnershipAdvice(Scope scope, KeyGraph keys, LinkText text) {
        this.scope = scope;
        this.keys = keys;
        this.text = text;
    }

    public Stream<String> notes() {
        return scope.tables().stream()
                .map(TablePlan::name)
                .flatMap(table -> Stream.of(treeTops(table), sharedParents(table), strayJoins(table))
                        .flatMap(notes -> notes));
    }

    /** Where a tree follows only nullable keys, its lower rows may have nothing but their parent. */
    private Stream<String> treeTops(TableName table) {
        List<Join> followed = followedBy(table);
        List<Join> nullable = keys.from(table).stream()
                .filter(key -> key.nullable() && !key.parent().equals(table))
                .map(key -> Join.down(Link.Kind.FOLLOWS, key))
                .toList();
        if (followed.isEmpty() || !nullable.containsAll(followed)) {
            return Stream.empty();
        }
        return keys.between(Link.Kind.FOLLOWS, table, table).stream()
                .map(down ->
                        "Can miss rows: a row of %s with NULL in %s does not come with its parent by %s. To take whole subtrees, give %s `%s`"
                                .formatted(
                                        table,
                                        followed.stream()
                                                .flatMap(join -> join.toColumns().stream())
                                                .distinct()
                                                .collect(Collectors.joining(", ")),
                                        String.join(", ", down.toColumns()),
                                        text.name(table),
                                        text.links(
                                                Stream.concat(followed.stream(), Stream.of(down))
                                                        .toList(),
                                                keys)));
    }

    /** Links are joined by OR, so a parent that several tenants share brings the children of them all. */
    Stream<String> sharedParents(TableName table) {
        List<Join> shared = doubtfulLinks(table);
        List<Join> own = followedBy(table).stream()
                .filter(join -> !shared.contains(join))
                .toList();
        boolean hasOwner = own.stream().anyMatch(join -> !join.from().equals(table));
        if (shared.isEmpty()) {
            return Stream.empty();
        }
        return Stream.of(
                "Can take others' rows: %s follows %s, whose rows may be shared with others outside the scope. %s"
                        .formatted(
                                table,
                                shared.stream()
                                        .map(join -> join.from().toString())
                                        .distinct()
                                        .collect(Collectors.joining(", ")),
                                hasOwner
                                        ? "To take only its own, give %s `%s`"
                                                .formatted(text.name(table), text.links(own, keys))
                                        : "If they do not own its rows, take the table that does and follow that, or skip "
                                                + text.name(table)));
    }

    /** Returns the links from a shared parent. But what hangs on such a row alone, as a user's settings do, is that row's own. */
    List<Join> doubtfulLinks(TableName table) {
        List<Join> others = followedBy(table).stream()
                .filter(join -> !join.from().equals(table))
                .toList();
        List<Join> shared = others.stream()
                .filter(join -> !runsUp(join) && isShared(join.from()))
                .toList();
        List<ForeignKey> required =
                keys.from(table).stream().filter(key -> !key.nullable()).toList();
        boolean isTheirs = shared.equals(others)
                && required.stream().allMatch(key -> scope.has(key.parent()))
                && required.stream().anyMatch(key -> shared.contains(Join.down(Link.Kind.FOLLOWS, key)));
        return isTheirs ? List.of() : shared;
    }

    /** Columns that were mistyped or swapped can still be of the right types. */
    private Stream<String> strayJoins(TableName table) {
        return Stream.of(Link.Kind.FOLLOWS, Link.Kind.REFERENCED_BY)
                .flatMap(kind -> References.into(scope.table(table.id()), kind).stream())
                .flatMap(join -> {
                    List<Join> declared = keys.between(join.kind(), join.from(), table);
                    return declared.isEmpty() || declared.contains(join)
                            ? Stream.empty()
                            : Stream.of(
                                    "Not along a foreign key: %s has `%s`, though the foreign keys give `%s`. Check that those are the columns you mean"
                                            .formatted(
                                                    table,
                                                    text.links(List.of(join), keys),
                                                    text.links(declared, keys)));
                });
    }

    /** A shared table belongs to the scope through one that can refer to it many times, as a user does through memberships. */
    private boolean isShared(TableName table) {
        return followedBy(table).stream()
                .anyMatch(join -> runsUp(join) && !keys.of(join.from()).isUnique(join.fromColumns()));
    }

    private boolean runsUp(Join join) {
        return keys.from(join.from()).stream()
                .anyMatch(key -> Join.up(join.kind(), key).equals(join));
    }

    private List<Join> followedBy(TableName table) {
        return References.into(scope.table(table.id()), Link.Kind.FOLLOWS);
    }
}
