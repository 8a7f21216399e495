package io.penstock.backup.write;

import io.penstock.backup.Link;
import io.penstock.backup.manifest.FileEntry;
import io.penstock.backup.manifest.Manifest;
import io.penstock.backup.manifest.StoredTable;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import java.util.List;

/** The manifests of windows that hold nothing from the log yet, from which a {@link WindowWriter} goes on. */
public final class WindowStarts {
    private static final Manifest.Totals NOTHING = new Manifest.Totals(0, 0, 0, 0, 0);

    private WindowStarts() {}

    /** Returns the first window, which begins with the copy's files. */
    public static Manifest first(Manifest.Origin origin, Manifest.End start, Scope scope, List<FileEntry> copied) {
        List<StoredTable> tables = scope.tables().stream().map(StoredTable::of).toList();
        return new Manifest(
                Manifest.FORMAT,
                Manifest.Kind.FULL,
                0,
                null,
                null,
                origin,
                start.position(),
                start,
                new Manifest.Times(0, 0, 0),
                NOTHING,
                ScopeDefinition.of(scope).text(),
                tables,
                List.of(),
                List.copyOf(copied));
    }

    public static Manifest after(Link parent, String definition, List<StoredTable> tables) {
        return from(parent, Manifest.Kind.INCREMENTAL, definition, tables);
    }

    static Manifest compacting(Link window) {
        return from(
                window,
                Manifest.Kind.COMPACTED,
                window.manifest().definition(),
                window.manifest().tables());
    }

    private static Manifest from(Link parent, Manifest.Kind kind, String definition, List<StoredTable> tables) {
        Manifest before = parent.manifest();
        return new Manifest(
                Manifest.FORMAT,
                kind,
                kind == Manifest.Kind.COMPACTED ? parent.window() : parent.window() + 1,
                parent.hash(),
                null,
                before.origin(),
                before.end().position(),
                before.end(),
                new Manifest.Times(
                        0, before.times().lastCommit(), before.times().currentAsOf()),
                NOTHING,
                definition,
                tables,
                List.of(),
                List.of());
    }
}
