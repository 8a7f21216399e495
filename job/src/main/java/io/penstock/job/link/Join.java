package io.penstock.job.link;

import io.penstock.model.table.Link;
import io.penstock.model.table.TableName;
import io.penstock.sources.engine.admin.ForeignKey;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A link by the names of its tables and columns.
 *
 * @param columns in the order of their names, so that a link is the same however it was written
 */
public record Join(Link.Kind kind, TableName from, TableName to, List<Columns> columns) {
    /** A column of each table. */
    public record Columns(String from, String to) {}

    public Join {
        columns = columns.stream()
                .distinct()
                .sorted(Comparator.comparing(Columns::to).thenComparing(Columns::from))
                .toList();
    }

    public static Join of(Link link) {
        return new Join(
                link.kind(),
                link.from(),
                link.to(),
                link.pairs().stream()
                        .map(pair -> new Columns(
                                pair.from().column().name(), pair.to().column().name()))
                        .toList());
    }

    /** Returns the link from a key's parent to its child. */
    public static Join down(Link.Kind kind, ForeignKey key) {
        return new Join(
                kind,
                key.parent(),
                key.child(),
                IntStream.range(0, key.columns().size())
                        .mapToObj(place -> new Columns(
                                key.parentColumns().get(place), key.columns().get(place)))
                        .toList());
    }

    /** Returns the link from a key's child to its parent. */
    public static Join up(Link.Kind kind, ForeignKey key) {
        return down(kind, key).reversed(kind);
    }

    public Join reversed(Link.Kind other) {
        return new Join(
                other,
                to,
                from,
                columns.stream()
                        .map(pair -> new Columns(pair.to(), pair.from()))
                        .toList());
    }

    public List<String> fromColumns() {
        return columns.stream().map(Columns::from).toList();
    }

    public List<String> toColumns() {
        return columns.stream().map(Columns::to).toList();
    }
}
