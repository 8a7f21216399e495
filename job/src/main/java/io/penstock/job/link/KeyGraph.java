package io.penstock.job.link;

import io.penstock.model.scope.Scope;
import io.penstock.model.table.Link;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.admin.ForeignKey;
import io.penstock.sources.engine.admin.LinkCatalog;
import io.penstock.sources.engine.admin.TableKeys;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Some tables with their indexes, and the foreign keys that lead from them. */
public final class KeyGraph {
    private final Map<TableName, TableKeys> tables;

    public KeyGraph(Map<TableName, TableKeys> tables) {
        this.tables = tables;
    }

    public static KeyGraph of(Scope scope, LinkCatalog catalog) {
        return new KeyGraph(
                catalog.keys(scope.tables().stream().map(TablePlan::name).toList()));
    }

    public TableKeys of(TableName table) {
        return tables.getOrDefault(table, TableKeys.NONE);
    }

    public List<ForeignKey> from(TableName child) {
        return of(child).foreignKeys();
    }

    /** Returns the links that a bare name can mean. A table follows itself down a key, and is referenced by itself up one. */
    public List<Join> between(Link.Kind kind, TableName from, TableName to) {
        boolean self = from.equals(to);
        Stream<Join> down = from(to).stream()
                .filter(key -> key.parent().equals(from) && (!self || kind == Link.Kind.FOLLOWS))
                .map(key -> Join.down(kind, key));
        Stream<Join> up = from(from).stream()
                .filter(key -> key.parent().equals(to) && (!self || kind == Link.Kind.REFERENCED_BY))
                .map(key -> Join.up(kind, key));
        return Stream.concat(down, up).distinct().toList();
    }

    /** Returns whether an inserted row can be the first with its value. It cannot if other rows may share the value, or if it refers to a parent. */
    public boolean canBeTrusted(Join join) {
        boolean runsUp = from(join.from()).stream()
                .anyMatch(key -> Join.up(join.kind(), key).equals(join));
        return runsDownValidatedKey(join)
                || (join.kind() == Link.Kind.FOLLOWS
                        && !runsUp
                        && of(join.from()).isUnique(join.fromColumns()));
    }

    /** InnoDB lets a key lead to columns that are not unique. A new parent can then have older children. */
    public boolean runsDownValidatedKey(Join join) {
        return of(join.from()).isUnique(join.fromColumns())
                && from(join.to()).stream()
                        .anyMatch(key ->
                                key.validated() && Join.down(join.kind(), key).equals(join));
    }
}
