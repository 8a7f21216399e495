package io.penstock.backup.write;

import io.penstock.backup.Backup;
import io.penstock.backup.Damage;
import io.penstock.backup.Link;
import io.penstock.backup.chain.Chain;
import io.penstock.backup.chain.Goal;
import io.penstock.backup.manifest.Manifest;
import java.nio.file.Path;
import java.time.Duration;

/** Holds a chain to {@code backup.keep}. A chain can be cut only at a compaction, so it makes one in each half of that time. */
public final class Retention {
    private Retention() {}

    /** Reads only a few manifests, unless there is something to do. Every restore point of the last {@code keep} stays. */
    public static void apply(Backup backup, Duration keep, long nowMillis, Path spillDirectory) {
        try {
            backup.tip().ifPresent(tip -> apply(backup, tip, keep, nowMillis, spillDirectory));
        } catch (Damage damage) {
            throw damage.refusal(backup.location(), "Nothing was pruned.");
        }
    }

    private static void apply(Backup backup, Link tip, Duration keep, long nowMillis, Path spillDirectory) {
        Chain chain = Chain.of(backup);
        Manifest base = backup.read(chain.bases().get(0)).manifest();
        long spanMillis = tip.manifest().times().lastCommit() - base.times().lastCommit();
        if (tip.manifest().end().live() && spanMillis >= keep.dividedBy(2).toMillis()) {
            Compaction.of(backup, chain.toTip(), spillDirectory);
        }
        Goal oldestKept = new Goal(Long.MAX_VALUE, nowMillis - keep.toMillis());
        if (Pruning.raisesFloor(backup, oldestKept)) {
            Pruning.plan(backup, oldestKept).carryOut(backup);
        }
    }
}
