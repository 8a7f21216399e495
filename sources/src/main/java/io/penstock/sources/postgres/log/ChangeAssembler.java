package io.penstock.sources.postgres.log;

import static java.util.Objects.requireNonNull;

import io.penstock.model.position.Transaction;
import io.penstock.model.row.Row;
import io.penstock.model.table.Alteration;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.LogReader;
import io.penstock.sources.postgres.log.PgOutputDecoder.Relation;
import io.penstock.sources.postgres.position.PostgresPosition;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns pgoutput's messages into the scope's changes and transactions. */
final class ChangeAssembler implements PgOutputDecoder.Handler {
    private static final int BEGIN_AND_COMMIT = 2;

    private final CatalogWatch catalog;
    private final LogClock clock;
    private final HistoryCheck history;
    private final RowRelay relay;
    private final int timeline;

    // Each Relation message replaces what we knew of that relation.
    private final Map<Long, RelationLayout> layouts = new HashMap<>();

    private final Map<Long, Relation> descriptions = new HashMap<>();
    private final Set<Long> outdated = new HashSet<>();
    // These are the tables that we do not follow.
    private final Set<Long> ignored = new HashSet<>();

    // These relations were described before our position, perhaps as they were before their copy. They count only if
    // they are used after it.
    private final Map<Long, Relation> deferred = new HashMap<>();
    private @Nullable TablePlan justDescribed;
    private LogReader.@Nullable Listener listener;
    private long lsn;
    private long announcedMillis;
    private boolean inTransaction;

    // The stream starts at the slot, which can be before our position.
    private boolean alreadyRead = true;
    private int xid;
    // This LSN is within the commit record of the last transaction. It is zero once a look at the catalog has seen
    // that.
    private long commitLsn;
    private boolean awaitsConfirmation;
    private long changes;
    private long messages;

    ChangeAssembler(
            CatalogWatch catalog, LogClock clock, HistoryCheck history, RowRelay relay, PostgresPosition start) {
        this.relay = relay;
        this.history = history;
        this.catalog = catalog;
        this.clock = clock;
        this.timeline = start.timeline();
        this.lsn = start.lsn();
    }

    void deliverTo(LogReader.Listener newListener) {
        listener = newListener;
    }

    /** A new shape needs a position of its own, which a quiet server may never reach. */
    boolean awaitsMoreLog() {
        return catalog.columns().isDueAfter(lsn) || catalog.isAlteredAt(lsn);
    }

    /** After a clean look at the catalog, an empty transaction confirms those that came before it. */
    void confirm() {
        if (awaitsConfirmation && !inTransaction && isConfirmed(lsn)) {
            announce(lsn, 0, announcedMillis, 0, 0);
        }
    }

    /** This is called after each look at the catalog. */
    void passOnNewShapes() {
        for (ColumnTracker.Reshaped reshaped : catalog.columns().takeReshaped()) {
            TablePlan table = reshaped.plan();
            Alteration alteration = reshaped.alteration();
            if (alteration == null) {
                requireNonNull(listener).reshape(table);
            } else {
                requireNonNull(listener).alter(table, alteration);
                listener.raiseHorizon(catalog.alterationHorizon());
            }
            // Each layout is made anew only when it is next used, since the log may describe its relation again before
            // that.
            layouts.forEach((oid, layout) -> {
                if (layout.table().id() == table.id()) {
                    outdated.add(oid);
                }
            });
        }
    }

    /** Between transactions, log that held nothing for us moves the position all the same, or the slot would pin it. */
    void advance(long sentLsn) {
        if (inTransaction || sentLsn < lsn) {
            return;
        }
        history.reached(sentLsn);
        long millis = clock.timeAt(sentLsn);
        if (sentLsn > lsn || millis > announcedMillis) {
            announce(sentLsn, 0, millis, 0, 0);
        }
    }

    @Override
    public void begin(long commitStartLsn, int newXid) {
        alreadyRead = commitStartLsn < lsn;
        commitLsn = commitStartLsn + 1;
        inTransaction = true;
        xid = newXid;
        changes = 0;
        messages = 0;
    }

    @Override
    public void relation(Relation relation) {
        if (alreadyRead) {
            deferred.put(relation.oid(), relation);
            return;
        }
        deferred.remove(relation.oid());
        catalog.layoutOf(relation, xid, commitLsn)
                .ifPresentOrElse(
                        layout -> {
                            layouts.put(relation.oid(), layout);
                            descriptions.put(relation.oid(), relation);
                            ignored.remove(relation.oid());
                            justDescribed = layout.table();
                        },
                        () -> ignored.add(relation.oid()));
        passOnNewShapes();
        outdated.remove(relation.oid());
    }

    @Override
    public void insert(long relation, byte[][] after) {
        if (isIgnored(relation)) {
            return;
        }
        RelationLayout layout = layout(relation);
        change(layout, null, layout.whole(after));
    }

    @Override
    public void update(long relation, byte @Nullable [][] before, boolean beforeIsWhole, byte[][] after) {
        if (isIgnored(relation)) {
            return;
        }
        RelationLayout layout = layout(relation);
        Row old = before == null
                ? layout.identity(after)
                : beforeIsWhole ? layout.whole(before) : layout.identity(before);
        change(layout, old, layout.whole(after));
    }

    @Override
    public void delete(long relation, byte[][] before, boolean beforeIsWhole) {
        if (isIgnored(relation)) {
            return;
        }
        RelationLayout layout = layout(relation);
        change(layout, beforeIsWhole ? layout.whole(before) : layout.identity(before), null);
    }

    @Override
    public void truncate(List<Long> truncated) {
        messages++;
        if (alreadyRead) {
            return;
        }
        truncated.forEach(this::describeIfDeferred);
        justDescribed = null;
        List<Long> relations =
                truncated.stream().filter(oid -> !ignored.contains(oid)).toList();
        for (TablePlan table :
                relations.stream().map(oid -> layout(oid).table()).distinct().toList()) {
            catalog.requireWhollyTruncated(table, relations);
            requireNonNull(listener).truncate(table);
        }
    }

    @Override
    public void commit(long endLsn, long commitMillis) {
        inTransaction = false;
        // Postgres 14 also sends transactions that hold nothing. The others count whichever tables we follow, so that
        // the history is the same each time.
        long events = messages == 0 ? 0 : messages + BEGIN_AND_COMMIT;
        if (events > 0) {
            history.committed(new PostgresPosition.Commit(endLsn, commitMillis));
        } else {
            history.reached(endLsn);
        }
        if (!alreadyRead) {
            clock.committedAt(commitMillis);
            announce(endLsn, xid, commitMillis, changes, events);
        }
    }

    private boolean isConfirmed(long endLsn) {
        return catalog.confirms(endLsn) && (commitLsn == 0 || catalog.hasSeen(xid, commitLsn));
    }

    private void announce(long endLsn, int id, long millis, long rows, long events) {
        catalog.reached(endLsn);
        if (endLsn > lsn && catalog.columns().isDueAfter(endLsn)) {
            catalog.columns().reach(endLsn);
            passOnNewShapes();
        }
        lsn = endLsn;
        announcedMillis = millis;
        awaitsConfirmation = !isConfirmed(endLsn);
        commitLsn = awaitsConfirmation ? commitLsn : 0;
        requireNonNull(listener)
                .commit(new Transaction(
                        PostgresPosition.mark(endLsn, timeline, id),
                        millis,
                        rows,
                        events,
                        millis,
                        !awaitsConfirmation));
    }

    private void change(RelationLayout layout, @Nullable Row before, @Nullable Row after) {
        changes++;
        relay.pass(layout, before, after, requireNonNull(listener));
        // Nothing in the log tells of an altered type. A new shape goes ahead of the transaction that has it.
        if (after != null && layout.typedValues().isNew(after)) {
            catalog.checkAfter(xid, commitLsn);
            passOnNewShapes();
        }
    }

    private void describeIfDeferred(long relation) {
        Relation described = deferred.isEmpty() ? null : deferred.get(relation);
        if (described != null) {
            relation(described);
        }
    }

    /** This is called for every row. */
    private boolean isIgnored(long relation) {
        messages++;
        if (alreadyRead) {
            return true;
        }
        describeIfDeferred(relation);
        boolean ignore = !ignored.isEmpty() && ignored.contains(relation);
        if (ignore && justDescribed != null) {
            throw catalog.publishedThroughRoot(justDescribed);
        }
        justDescribed = null;
        return ignore;
    }

    private RelationLayout layout(long relation) {
        RelationLayout layout = layouts.get(relation);
        if (layout == null) {
            throw PgOutputDecoder.unreadable("a row came before the description of its table");
        }
        if (!outdated.isEmpty() && outdated.remove(relation)) {
            layout = catalog.layoutOf(requireNonNull(descriptions.get(relation)), xid, commitLsn)
                    .orElseThrow();
            layouts.put(relation, layout);
            passOnNewShapes();
            outdated.remove(relation);
        }
        return layout;
    }
}
