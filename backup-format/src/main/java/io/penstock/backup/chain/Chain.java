package io.penstock.backup.chain;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.Backup;
import io.penstock.backup.Damage;
import io.penstock.backup.Link;
import io.penstock.backup.ObjectNames;
import io.penstock.backup.RestorePoint;
import io.penstock.backup.manifest.FileEntry;
import io.penstock.backup.manifest.Manifest;
import io.penstock.model.error.Counts;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The windows and compactions that a backup had when it was listed. Each method refuses damage, and names the last good restore point. */
public final class Chain {
    private final Backup backup;
    private final long floor;
    private final long tip;
    private final List<Long> compactions;

    private Chain(Backup backup, long floor, long tip, List<Long> compactions) {
        this.backup = backup;
        this.floor = floor;
        this.tip = tip;
        this.compactions = compactions;
    }

    public static Chain of(Backup backup) {
        // In this order, each object that is seen rests on something that is seen too.
        long floor = backup.floor();
        List<Long> compactions = backup.numbersIn(ObjectNames.COMPACTIONS).stream()
                .filter(number -> number >= floor)
                .toList();
        long tip = Stream.concat(backup.numbersIn(ObjectNames.WINDOWS).stream(), compactions.stream())
                .reduce(-1L, Math::max);
        if (tip >= 0) {
            return new Chain(backup, floor, Math.max(tip, floor), compactions);
        } else if (backup.store().read(ObjectNames.CLAIM, 0).isPresent()) {
            throw new PenstockException(
                    ErrorCode.NO_RESTORE_POINT,
                    "Cannot read the backup in %s: %s is missing, so its first copy is not whole. Run the pipeline until it is live."
                            .formatted(backup.location(), ObjectNames.numbered(ObjectNames.WINDOWS, 0)));
        }
        throw new PenstockException(
                ErrorCode.UNKNOWN_BACKUP,
                "Cannot find a backup in %s. Give the path that the pipeline file has as backup.path."
                        .formatted(backup.location()));
    }

    /** Gives every manifest, oldest first, with only the chain check. */
    public void list(Consumer<Link> links) {
        Guard guard = new Guard(backup, Guard.Depth.TALLY);
        try {
            forEachLink(guard, links);
        } catch (Damage damage) {
            throw damage.refusal(
                    backup.location(), "`penstock backup verify BACKUP` finds the last good restore point.");
        }
    }

    /** Passes every manifest through the guard, and on, oldest first. */
    public ChainStretch verify(Guard.Depth depth, Consumer<Link> links) {
        Guard guard = new Guard(backup, depth);
        Walk walk = new Walk(guard, Goal.NEWEST);
        return walk.run(() -> forEachLink(guard, link -> {
            walk.take(link);
            links.accept(link);
        }));
    }

    /** Walks from the newest copy or compaction to the newest window, whether or not that ends at a restore point. */
    public ChainStretch toTip() {
        return walk(bases().get(0), Goal.NEWEST);
    }

    /** Returns the newest copy or compaction that is not after the window, if one is kept. */
    public Optional<Link> baseUpTo(long window) {
        return bases().stream()
                .filter(base -> base.window() <= window)
                .findFirst()
                .map(base -> base(new Guard(backup, Guard.Depth.TALLY), base));
    }

    /** Returns a route that has a restore point. Windows after the goal are not looked at. */
    public ChainStretch to(Goal goal) {
        if (goal.isWindow() && (goal.window() < floor || goal.window() > tip)) {
            throw noPoint(goal, "it has the windows %d to %d".formatted(floor, tip));
        }
        for (ObjectNames.Owner base : bases()) {
            ChainStretch route = goal.canStartFrom(base) ? walk(base, goal) : null;
            RestorePoint point = route == null ? null : route.point();
            if (route != null && point != null) {
                Manifest.Times times = route.last().manifest().times();
                long end = Math.max(times.lastCommit(), times.currentAsOf());
                if (goal.isCommit() && goal.commit() >= commitsIn(route.last().manifest())) {
                    throw noPoint(
                            goal,
                            "that window has only "
                                    + Counts.of(commitsIn(route.last().manifest()), "commit"));
                } else if (goal.isWindow() && !goal.isCommit() && point.window() != goal.window()) {
                    throw noPoint(goal, "the scope was catching up all through it, and was last live in " + point);
                } else if (goal.isTime() && route.last().window() == tip && end < goal.millis()) {
                    throw noPoint(
                            goal,
                            "it is known to be whole only up to " + Instant.ofEpochMilli(end),
                            "A later time is in the window that is still open, if in any. Close that with `penstock savepoint FILE` while the job runs, or with `penstock run FILE --until-caught-up`, and try again.");
                }
                return route;
            }
        }
        throw noPoint(goal, "it has no commit up to there at which the scope was live");
    }

    /** Walks from the newest copy or compaction that is older than the first time, or else from the oldest, to the window that has the second. */
    public ChainStretch between(long fromMillis, long toMillis) {
        Guard guard = new Guard(backup, Guard.Depth.TALLY);
        try {
            return walk(
                    bases().stream()
                            .filter(base -> base(guard, base).manifest().times().lastCommit() < fromMillis)
                            .findFirst()
                            .orElse(oldestBase()),
                    new Goal(Long.MAX_VALUE, toMillis));
        } catch (Damage damage) {
            throw damage.refusal(
                    backup.location(), "`penstock backup verify BACKUP` finds the last good restore point.");
        }
    }

    /** Catches a store that was rolled back, or replaced whole, by a hash that was kept elsewhere. */
    public void requireHolds(String hash) {
        for (long number = tip; number >= floor; number--) {
            if (readable(number)
                    .filter(link -> link.hash().equalsIgnoreCase(hash))
                    .isPresent()) {
                return;
            }
        }
        throw new Damage(
                        "the manifest with the hash " + hash,
                        "is missing or damaged, so windows were removed from the end, or this is another chain")
                .refusal(backup.location(), "Its newest window is %d.".formatted(tip));
    }

    public Manifest manifestOf(RestorePoint point) {
        try {
            return backup.window(point.window()).manifest();
        } catch (Damage damage) {
            throw damage.refusal(backup.location(), "It was whole a moment ago.");
        }
    }

    /** Returns the newest window's manifest, if that can be read. */
    public Optional<Manifest> newest() {
        return readable(tip).map(Link::manifest);
    }

    /** Returns empty if the window's manifest is missing or damaged. */
    public Optional<Link> readable(long window) {
        try {
            return Optional.of(backup.window(window));
        } catch (Damage damage) {
            return Optional.empty();
        }
    }

    /** Returns the compactions, newest first, and then the first window if it is kept. */
    public List<ObjectNames.Owner> bases() {
        return Stream.concat(
                        compactions.stream()
                                .sorted(Comparator.reverseOrder())
                                .map(number -> new ObjectNames.Owner(number, true)),
                        Stream.of(oldestBase()))
                .distinct()
                .toList();
    }

    public ObjectNames.Owner oldestBase() {
        return new ObjectNames.Owner(floor, floor > 0);
    }

    public ChainStretch walk(ObjectNames.Owner base, Goal goal) {
        Guard guard = new Guard(backup, Guard.Depth.TALLY);
        Walk walk = new Walk(guard, goal);
        return walk.run(() -> {
            Link link = base(guard, base);
            walk.take(link);
            while (link.window() < Math.min(tip, goal.window())
                    && link.manifest().times().lastCommit() <= goal.millis()) {
                link = next(guard, link);
                walk.take(link);
            }
        });
    }

    private void forEachLink(Guard guard, Consumer<Link> links) {
        Link link = base(guard, oldestBase());
        while (true) {
            links.accept(link);
            if (link.manifest().kind() != Manifest.Kind.COMPACTED && compactions.contains(link.window())) {
                links.accept(base(guard, new ObjectNames.Owner(link.window(), true)));
            }
            if (link.window() == tip) {
                return;
            }
            link = next(guard, link);
        }
    }

    private Link base(Guard guard, ObjectNames.Owner owner) {
        Link base = backup.read(owner);
        guard.requireLinked(owner.compacted() ? backup.window(owner.window()) : null, base);
        return base;
    }

    private Link next(Guard guard, Link parent) {
        Link link = backup.window(parent.window() + 1);
        guard.requireLinked(parent, link);
        return link;
    }

    private PenstockException noPoint(Goal goal, String evidence) {
        return noPoint(goal, evidence, "Choose another point; `penstock backup list BACKUP` shows them.");
    }

    private PenstockException noPoint(Goal goal, String evidence, String remedy) {
        return new PenstockException(
                ErrorCode.NO_RESTORE_POINT,
                "Cannot restore the backup in %s to %s: %s. %s"
                        .formatted(backup.location(), goal.describe(), evidence, remedy));
    }

    private static long commitsIn(Manifest window) {
        return window.filesOf(FileEntry.Kind.COMMITS).stream()
                .mapToLong(FileEntry::rows)
                .sum();
    }

    /** Keeps the last good restore point as it goes. */
    private final class Walk {
        private final Guard guard;
        private final Goal goal;
        private @Nullable Link base;
        private @Nullable Link last;
        private @Nullable RestorePoint point;
        private @Nullable RestorePoint unproven;

        Walk(Guard guard, Goal goal) {
            this.guard = guard;
            this.goal = goal;
        }

        void take(Link link) {
            // Of a window that begins after the goal, it is enough to know that it does.
            if (link.manifest().times().firstCommit() <= goal.millis()) {
                guard.requireComplete(link, next -> unproven = goal.admits(next) ? next : unproven);
            }
            point = unproven;
            base = base == null ? link : base;
            last = link;
        }

        ChainStretch run(Runnable steps) {
            try {
                steps.run();
            } catch (Damage damage) {
                throw point == null && bases().size() > 1
                        ? damage.refusal(
                                backup.location(),
                                "`penstock backup verify BACKUP` finds the last good restore point; a damaged compaction can be deleted, if the windows before it are kept.")
                        : damage.refusal(backup.location(), point);
            }
            return new ChainStretch(requireNonNull(base), requireNonNull(last), point);
        }
    }
}
