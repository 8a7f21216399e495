package io.penstock.backup.manifest;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.penstock.model.filter.Filter;
import io.penstock.model.table.Link;
import io.penstock.model.table.Membership;
import io.penstock.model.table.TablePlan;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How links chose a table's rows. It is for people: reading a backup never needs it.
 *
 * @param start which of the rows that pass the table's filter belong without a link
 * @param also chooses those, if they are some
 */
public record StoredLinks(
        Membership.Start start,
        @JsonSetter(nulls = Nulls.SET) @Nullable String also,
        List<Join> follows,
        List<Join> referencedBy) {
    /**
     * A link from another table, or from this one.
     *
     * @param columns this table's, each of which equals the one at its place in {@code otherColumns}
     */
    public record Join(String table, List<String> columns, List<String> otherColumns) {
        public Join {
            if (columns.size() != otherColumns.size()) {
                throw new IllegalArgumentException("the columns of the link from " + table + " are not in pairs");
            }
        }

        private String describe() {
            return IntStream.range(0, columns.size())
                    .mapToObj(index -> columns.get(index) + " = " + otherColumns.get(index))
                    .collect(joining(", ", table + " (", ")"));
        }
    }

    /** Returns null if its filter alone chooses its rows. */
    static @Nullable StoredLinks of(TablePlan table) {
        Membership membership = table.membership();
        if (membership == null || !table.isChosenByLinks()) {
            return null;
        }
        Filter also = membership.also();
        List<Link> links = membership.family().into(table.name());
        return new StoredLinks(
                membership.start(),
                also == null ? null : table.concealment().shown(also, table.source()),
                joins(links, Link.Kind.FOLLOWS),
                joins(links, Link.Kind.REFERENCED_BY));
    }

    /** Returns a phrase for each way in, as in {@code follows orders (order_id = id)}. */
    public List<String> describe() {
        return Stream.of(
                        Stream.ofNullable(also).map(filter -> "also " + filter),
                        follows.stream().map(join -> "follows " + join.describe()),
                        referencedBy.stream().map(join -> "referenced by " + join.describe()))
                .flatMap(phrases -> phrases)
                .toList();
    }

    private static List<Join> joins(List<Link> links, Link.Kind kind) {
        return links.stream()
                .filter(link -> link.kind() == kind)
                .map(link -> new Join(link.from().toString(), namesOf(link.toSides()), namesOf(link.fromSides())))
                .distinct()
                .sorted(Comparator.comparing(Join::describe))
                .toList();
    }

    private static List<String> namesOf(List<Link.Side> sides) {
        return sides.stream().map(side -> side.column().name()).toList();
    }
}
