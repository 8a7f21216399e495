package io.penstock.sources.backup;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.Backup;
import io.penstock.backup.Damage;
import io.penstock.backup.Link;
import io.penstock.backup.RestorePoint;
import io.penstock.backup.chain.Guard;
import io.penstock.backup.chain.Replay;
import io.penstock.backup.manifest.Manifest;
import io.penstock.backup.parquet.StoredChange;
import io.penstock.backup.parquet.StoredCommit;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Position;
import io.penstock.model.position.Transaction;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Deadline;
import io.penstock.sources.engine.LogReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads one window after another, each only once it has passed the guard, and waits for more. */
final class ChainReader implements LogReader {
    static final Duration POLL_INTERVAL = Duration.ofMillis(500);
    static final Duration LISTING_INTERVAL = Duration.ofSeconds(30);
    private static final int CHANGES_PER_POLL = 256;

    private final Backup backup;
    private final Guard guard;
    private final ChainPosition until;
    private final FollowedTables tables;
    private ChainPosition position;
    private @Nullable Link link;
    private @Nullable Replay replay;
    private @Nullable StoredCommit commit;
    private @Nullable RestorePoint lastGood;
    private long changesLeft;
    private long millis;
    private Deadline nextListing = Deadline.after(Duration.ZERO);
    private Deadline nextLook = Deadline.after(Duration.ZERO);

    /** Takes the backup over. */
    ChainReader(Backup backup, FollowedTables tables, ChainPosition start, ChainPosition until) {
        this.backup = backup;
        this.guard = new Guard(backup, Guard.Depth.TALLY);
        this.position = start;
        this.until = until;
        this.tables = tables;
    }

    @Override
    public boolean poll(Listener listener) {
        try {
            if (!position.contains(until) && (replay != null || openNext(listener))) {
                read(listener);
                return true;
            }
        } catch (Damage damage) {
            throw isPruned()
                    ? lost("the windows after it have been pruned")
                    : damage.refusal(backup.location(), lastGood);
        }
        // A sink stores a position that came without rows only when it hears more.
        listener.commit(new Transaction(position.mark(), millis, 0, 0));
        Deadline.rest(Duration.ofMillis(20));
        return false;
    }

    @Override
    public void keepAlive() {}

    @Override
    public void confirm(Position confirmed) {}

    @Override
    public Position now() {
        return position;
    }

    @Override
    public void requireKnown(Position stored) {
        ChainPosition known = (ChainPosition) stored;
        try {
            known.findIn(backup);
        } catch (Damage damage) {
            throw lost("it does not have window %d any more".formatted(known.window()));
        }
    }

    @Override
    public String notes() {
        return "";
    }

    @Override
    public void close() {
        backup.close();
    }

    private boolean openNext(Listener listener) {
        Link current = link != null ? link : position.findIn(backup);
        link = current;
        if (position.commit() == ChainPosition.WHOLE) {
            if (!hasMoreAfter(current)) {
                return false;
            }
            Link next = backup.window(current.window() + 1);
            guard.requireLinked(current, next);
            current = next;
        }
        List<RestorePoint> last = new ArrayList<>(1);
        guard.requireLogComplete(current, point -> {
            last.clear();
            last.add(point);
        });
        last.forEach(point -> lastGood = point);
        tables.enter(current, listener);
        link = current;
        replay = Replay.byPlans(backup, current, table -> Optional.ofNullable(tables.get(table)));
        return true;
    }

    /** Returns true also if the next manifest is missing and a later one is there, which must not pass for a quiet source. */
    private boolean hasMoreAfter(Link current) {
        if (!nextLook.hasPassed()) {
            return false;
        }
        boolean more = backup.hasWindow(current.window() + 1) || backup.hasWindow(current.window() + 2);
        if (!more && nextListing.hasPassed()) {
            nextListing = Deadline.after(LISTING_INTERVAL);
            long tip = backup.tip().map(Link::window).orElse(-1L);
            if (tip < current.window()) {
                throw lost("it does not have that window any more");
            }
            more = tip > current.window();
        }
        nextLook = Deadline.after(more ? Duration.ZERO : POLL_INTERVAL);
        return more;
    }

    private void read(Listener listener) {
        Replay window = requireNonNull(replay);
        Link current = requireNonNull(link);
        StoredCommit open = commit != null ? commit : window.nextCommit();
        if (open == null) {
            // A window of DDL alone can end at its anchor.
            Manifest manifest = current.manifest();
            open = new StoredCommit(
                    1,
                    manifest.end().position(),
                    manifest.times().lastCommit(),
                    0,
                    0,
                    manifest.end().live(),
                    false);
        }
        boolean isLast = window.isAtLastCommit();
        ChainPosition after =
                new ChainPosition(current.window(), isLast ? ChainPosition.WHOLE : open.number(), current.hash());
        boolean isNew = !position.contains(after);
        if (commit == null) {
            commit = open;
            changesLeft = open.changes();
            if (isNew && (open.readBack() || !open.live())) {
                listener.raiseHorizon(open.live() ? after : after.next());
            }
        }
        for (int count = 0; count < CHANGES_PER_POLL && changesLeft > 0; count++, changesLeft--) {
            Replay.TableChange next = window.nextChange();
            TablePlan table = tables.get(next.table());
            if (isNew && table != null) {
                deliver(table, next.change(), listener);
            }
        }
        if (changesLeft == 0) {
            commit = null;
            replay = isLast ? null : window;
            if (isNew) {
                position = after;
                millis = open.millis();
                listener.commit(new Transaction(after.mark(), millis, open.changes(), open.logEvents()));
            }
        }
    }

    /** An update's own row stands in for the one before it, of which only the key is wanted. */
    private static void deliver(TablePlan table, StoredChange change, Listener listener) {
        switch (change.operation()) {
            case INSERT -> listener.change(table, null, change.row());
            case UPDATE -> listener.change(table, change.row(), change.row());
            case DELETE -> listener.change(table, change.row(), null);
            case TRUNCATE -> listener.truncate(table);
        }
    }

    private boolean isPruned() {
        return position.next().window() <= backup.floor() && backup.floor() > 0;
    }

    private PenstockException lost(String evidence) {
        return position.lost(backup, evidence);
    }
}
