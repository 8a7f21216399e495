package io.penstock.backup.chain;

import io.penstock.backup.Backup;
import io.penstock.backup.Link;

/** A re-copy can store only its difference, so a table's rows may go back to windows of its earlier copies. */
public final class CopyAncestry {
    private CopyAncestry() {}

    /** Returns the first window, from the given one on, whose rows and changes the table's copy of that number may build on. */
    public static long firstNeeded(Backup backup, Link from, long table, long copy) {
        Guard guard = new Guard(backup, Guard.Depth.TALLY);
        long first = from.window();
        Link link = from;
        while (copyIn(link, table) < copy) {
            Link next = backup.window(link.window() + 1);
            guard.requireLinked(link, next);
            if (copyIn(next, table) != copyIn(link, table)
                    && next.manifest()
                            .table(table)
                            .filter(link.manifest()::hasAlike)
                            .isEmpty()) {
                first = next.window();
            }
            link = next;
        }
        return first;
    }

    private static long copyIn(Link link, long table) {
        return link.manifest()
                .table(table)
                .map(stored -> link.manifest().copies().get(stored.label()))
                .orElse(-1L);
    }
}
