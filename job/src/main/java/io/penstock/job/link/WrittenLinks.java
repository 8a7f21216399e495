package io.penstock.job.link;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.error.Spelling;
import io.penstock.model.table.Link;
import io.penstock.model.table.LinkRequest;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.admin.LinkCatalog;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds the tables and the columns that an entry's own links mean. */
public final class WrittenLinks {
    private final List<TableName> tables;
    private final Function<String, Optional<TableName>> names;
    private final KeyGraph keys;
    private final LinkCatalog catalog;
    private final LinkText text;

    /** Takes all of the source's tables, and what finds one of them by a typed name. */
    public WrittenLinks(
            List<TableName> tables,
            Function<String, Optional<TableName>> names,
            KeyGraph keys,
            LinkCatalog catalog,
            LinkText text) {
        this.tables = tables;
        this.names = names;
        this.keys = keys;
        this.catalog = catalog;
        this.text = text;
    }

    boolean namesNoTable(LinkRequest link) {
        return names.apply(link.table()).isEmpty();
    }

    /** Returns the table at the link's other end, which the scope must take. */
    TableName otherEnd(TableName own, LinkRequest link, Predicate<TableName> taken) {
        TableName other = names.apply(link.table())
                .orElseThrow(() -> new PenstockException(
                        ErrorCode.UNKNOWN_TABLE,
                        "Cannot link %s to %s: the source has no such table.%s Name one table as SQL would, and no view, partition or pattern."
                                .formatted(
                                        own,
                                        link.table(),
                                        Spelling.suggest(
                                                link.table(),
                                                tables.stream().map(text::name).toList()))));
        if (!taken.test(other)) {
            throw new PenstockException(
                    ErrorCode.BAD_PIPELINE_FILE,
                    "Cannot link %s to %s, which is skipped, left out or not listed. Give it an entry under tables that takes it, or remove the link."
                            .formatted(own, other));
        }
        return other;
    }

    Join join(TablePlan own, LinkRequest link, TablePlan other) {
        if (!link.join().isEmpty()) {
            return new Join(
                    link.kind(),
                    other.name(),
                    own.name(),
                    link.join().entrySet().stream()
                            .map(pair -> new Join.Columns(column(other, pair.getValue()), column(own, pair.getKey())))
                            .toList());
        }
        List<Join> found = keys.between(link.kind(), other.name(), own.name());
        if (found.isEmpty()) {
            throw new PenstockException(
                    ErrorCode.BAD_PIPELINE_FILE,
                    "Cannot link %s to %s: there is no foreign key between them. Name the columns, those of %s first, as in `%s`."
                            .formatted(
                                    own.name(),
                                    other.name(),
                                    own.name(),
                                    text.links(List.of(guess(own, link.kind(), other)), keys)));
        } else if (found.size() > 1) {
            throw new PenstockException(
                    ErrorCode.BAD_PIPELINE_FILE,
                    "Cannot link %s to %s: there are %d foreign keys between them. Keep those that you mean of `%s`."
                            .formatted(own.name(), other.name(), found.size(), text.links(found, keys)));
        }
        return found.get(0);
    }

    /** The result is only an example. It names a column of the child only if that is named for the parent, since a wrong one that is pasted would take wrong rows. */
    private static Join guess(TablePlan own, Link.Kind kind, TablePlan other) {
        TablePlan parent = kind == Link.Kind.FOLLOWS ? other : own;
        TablePlan child = kind == Link.Kind.FOLLOWS ? own : other;
        Join down = new Join(
                kind,
                parent.name(),
                child.name(),
                parent.source().keyColumns().stream()
                        .map(key -> new Join.Columns(
                                key.name(),
                                child.source().columnNames().stream()
                                        .filter(column ->
                                                isNamedFor(column, parent.name().name(), key.name()))
                                        .findFirst()
                                        .orElse("COLUMN")))
                        .toList());
        return kind == Link.Kind.FOLLOWS ? down : down.reversed(kind);
    }

    private static boolean isNamedFor(String column, String parent, String key) {
        return Stream.of(parent, parent.replaceFirst("s$", ""))
                .flatMap(name -> Stream.of(name, name + "_" + key))
                .anyMatch(column::equalsIgnoreCase);
    }

    /** The exact name wins. */
    private String column(TablePlan table, String typed) {
        List<String> all = table.source().columnNames();
        return Stream.concat(
                        all.stream().filter(typed::equals), all.stream().filter(name -> catalog.means(typed, name)))
                .findFirst()
                .orElseThrow(() -> new PenstockException(
                        ErrorCode.UNKNOWN_COLUMN,
                        "Cannot find the column %s in %s.%s Correct the `join`, which gives each column of its own entry's table and then the other table's."
                                .formatted(typed, table.name(), Spelling.suggest(typed, all))));
    }
}
