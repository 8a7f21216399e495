package io.penstock.cli.check;

import io.penstock.dialects.plain.PlainDatabase;
import io.penstock.dialects.plain.PlainTable;
import io.penstock.dialects.plain.Reference;
import io.penstock.job.link.Join;
import io.penstock.job.link.KeyGraph;
import io.penstock.job.link.LinkText;
import io.penstock.job.link.OwnershipAdvice;
import io.penstock.job.link.References;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.Column;
import io.penstock.model.table.Link;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.Tracking;
import io.penstock.sources.engine.admin.ForeignKey;
import io.penstock.sources.engine.admin.LinkCatalog;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What {@code check} says of one scope's links and foreign keys. */
final class LinkAdvice {
    private final Scope scope;
    private final KeyGraph keys;
    private final LinkCatalog catalog;
    private final LinkText text;

    LinkAdvice(Scope scope, KeyGraph keys, LinkCatalog catalog, LinkText text) {
        this.scope = scope;
        this.keys = keys;
        this.catalog = catalog;
        this.text = text;
    }

    /** Returns notes on the links that may take the wrong rows, or cost more than they need to. */
    List<String> notes() {
        List<Link> links = scope.families().stream()
                .flatMap(family -> family.links().stream())
                .sorted(Comparator.comparing(Link::toString))
                .toList();
        return Stream.of(
                        new OwnershipAdvice(scope, keys, text).notes(),
                        links.stream().filter(this::couldBeTrusted).map(LinkAdvice::untrusted),
                        links.stream().flatMap(link -> missingIndex(link).stream()))
                .flatMap(notes -> notes)
                .distinct()
                .toList();
    }

    /**
     * The foreign keys that can dangle.
     *
     * @param counted null if rows are not to be counted
     */
    List<CheckCommand.Dangling> dangling(@Nullable PlainDatabase counted, @Nullable String label) {
        Map<ForeignKey, Optional<Long>> shown = new LinkedHashMap<>();
        for (ForeignKey key : References.thatCanDangle(scope, keys)) {
            Optional<Long> rows = Optional.ofNullable(counted).map(source -> count(key, source));
            if (rows.orElse(0L) > 0 || !sharesFilter(key)) {
                shown.put(key, rows);
            }
        }
        return shown.entrySet().stream()
                .map(entry -> new CheckCommand.Dangling(
                        entry.getKey().child().toString(),
                        entry.getKey().name(),
                        entry.getKey().columns(),
                        entry.getKey().parent().toString(),
                        entry.getValue().orElse(null),
                        remedy(entry.getKey(), shown.keySet()),
                        label))
                .toList();
    }

    private boolean couldBeTrusted(Link link) {
        return !link.trusted() && keys.canBeTrusted(Join.of(link));
    }

    private static String untrusted(Link link) {
        return "Not trusted: %s, so each new row of %s costs a query. If no row of %s is ever there before the row that it joins, give the link `trust: true`"
                .formatted(link, link.from(), link.to());
    }

    private Optional<String> missingIndex(Link link) {
        List<Link.Side> usable = link.toSides().stream()
                .filter(side -> side.compared().equals(Link.Wrapper.NONE))
                .toList();
        List<Column> columns = usable.stream().map(Link.Side::column).distinct().toList();
        if (columns.isEmpty()) {
            return Optional.of(
                    "No index serves %s, since its columns differ in type or collation. Each of its queries reads all of %s"
                            .formatted(link, link.to()));
        }
        return keys.of(link.to()).isIndexed(columns.stream().map(Column::name).toList())
                ? Optional.empty()
                : Optional.of("No index: the source reads all of %s to find its linked rows. Run there: %s"
                        .formatted(link.to(), catalog.createIndex(link.to(), columns)));
    }

    /** Where every table has the tenant's column, each key could lead to another tenant. That is worth a word only if one does. */
    private boolean sharesFilter(ForeignKey key) {
        TablePlan child = scope.table(key.child());
        TablePlan parent = parentOf(key);
        return parent != null
                && child.where().equals(parent.where())
                && isFilteredAlone(child)
                && isFilteredAlone(parent);
    }

    private static boolean isFilteredAlone(TablePlan table) {
        return table.filter() != null
                && Stream.of(Link.Kind.values())
                        .allMatch(kind -> References.into(table, kind).isEmpty());
    }

    private long count(ForeignKey key, PlainDatabase source) {
        TablePlan parent = parentOf(key);
        return source.countDangling(
                new Reference(key.name(), key.child(), key.columns(), key.parent(), key.parentColumns()),
                PlainTable.ofSource(scope, scope.table(key.child())),
                parent == null ? null : PlainTable.ofSource(scope, parent));
    }

    /** An entry has one {@code referenced-by}, so the remedy is all of it, and the same for every key to that parent. */
    private String remedy(ForeignKey key, Set<ForeignKey> all) {
        TablePlan parent = parentOf(key);
        if (!isLinkable(key)) {
            return "No link can mend that while either table is copy-only or lacks a unique key";
        }
        String links = text.links(
                Stream.concat(
                                parent == null
                                        ? Stream.empty()
                                        : References.into(parent, Link.Kind.REFERENCED_BY).stream(),
                                all.stream()
                                        .filter(other -> other.parent().equals(key.parent()) && isLinkable(other))
                                        .map(other -> Join.up(Link.Kind.REFERENCED_BY, other)))
                        .distinct()
                        .toList(),
                keys);
        return parent == null
                ? "To take the rows that are referred to, add `%s: {%s}`"
                        .formatted(LinkText.scalar(text.name(key.parent())), links)
                : "To take the rows that are referred to, give %s `%s`".formatted(text.name(key.parent()), links);
    }

    private boolean isLinkable(ForeignKey key) {
        return Stream.of(key.child(), key.parent())
                .allMatch(table -> scope.has(table.id())
                        ? scope.table(table.id()).tracking() == Tracking.UNIQUE_KEY
                        : keys.of(table).hasKey());
    }

    private @Nullable TablePlan parentOf(ForeignKey key) {
        return scope.has(key.parent()) ? scope.table(key.parent()) : null;
    }
}
