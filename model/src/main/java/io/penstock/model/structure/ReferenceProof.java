package io.penstock.model.structure;

import io.penstock.model.filter.Filter;
import io.penstock.model.row.ValueKind;
import io.penstock.model.table.Column;
import io.penstock.model.table.Link;
import io.penstock.model.table.Membership;
import io.penstock.model.table.TablePlan;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What the filters and links of a child and its parent prove of their foreign key, if it holds at the source. */
public record ReferenceProof(TablePlan child, Feature.ForeignKey key, TablePlan parent) {
    /** Returns whether each child in the scope has its parent there, in whichever way the child came in. */
    public boolean holds() {
        if ((parent.filter() == null && startOf(parent) == Membership.Start.ALL)
                || bringsParent(Link.Kind.REFERENCED_BY)) {
            return true;
        }
        // A row that is only referred to need not pass its filter, and brings no followers.
        return comesFromParent(Link.Kind.REFERENCED_BY)
                && ((startOf(child) == Membership.Start.NONE && comesFromParent(Link.Kind.FOLLOWS))
                        || (parent.filter() == null && bringsParent(Link.Kind.FOLLOWS))
                        || (startOf(parent) == Membership.Start.ALL && sharesFilter()));
    }

    /** Returns whether some link from the child asks no more of the parent than the key does. */
    private boolean bringsParent(Link.Kind kind) {
        return linksInto(parent, kind)
                .anyMatch(link -> link.from().equals(child.name())
                        && keyPairs()
                                .containsAll(link.pairs().stream()
                                        .map(ReferenceProof::namesOf)
                                        .toList()));
    }

    /** Returns whether every link of that kind into the child starts at the very row that the key refers to. */
    private boolean comesFromParent(Link.Kind kind) {
        return linksInto(child, kind)
                .allMatch(link -> link.from().equals(parent.name())
                        && link.pairs().stream()
                                .map(pair -> namesOf(pair.reversed()))
                                .toList()
                                .containsAll(keyPairs()));
    }

    /** Returns whether the parent has the child's very filter, on columns that the key makes equal. */
    private boolean sharesFilter() {
        Filter ofParent = parent.filter();
        Filter ofChild = child.filter();
        return ofParent != null
                && ofChild != null
                && ofChild.sql().equals(ofParent.sql())
                && parent.source().columnsAt(ofParent.inputs()).stream().allMatch(this::isShared);
    }

    /** Each pair has the child's column, and then the parent's. */
    private List<List<String>> keyPairs() {
        return IntStream.range(0, key.columns().size())
                .mapToObj(index ->
                        List.of(key.columns().get(index), key.parentColumns().get(index)))
                .toList();
    }

    private static List<String> namesOf(Link.Pair pair) {
        return List.of(pair.from().column().name(), pair.to().column().name());
    }

    private static Stream<Link> linksInto(TablePlan table, Link.Kind kind) {
        return Stream.ofNullable(table.membership())
                .flatMap(membership -> membership.family().into(table.name()).stream())
                .filter(link -> link.kind() == kind);
    }

    private static Membership.Start startOf(TablePlan table) {
        Membership membership = table.membership();
        return membership == null ? Membership.Start.ALL : membership.start();
    }

    /** Under a collation, values that are equal can still differ to a filter. */
    private boolean isShared(Column column) {
        int index = key.parentColumns().indexOf(column.name());
        return index >= 0 && key.columns().get(index).equals(column.name()) && column.kind() != ValueKind.OTHER;
    }
}
