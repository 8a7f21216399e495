package io.penstock.functions.link;

import io.penstock.model.error.PenstockException;
import io.penstock.model.feedback.SinkProgress;
import io.penstock.model.position.Position;
import io.penstock.model.row.RowKey;
import io.penstock.model.stream.ScopeStart;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes up for what a scope's sinks hold without the linker's knowing: what an undone run gave them, and what a repair has found. */
final class Recovery {
    private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);

    private Recovery() {}

    /**
     * Queries that are made again can find other rows than they did, and no change in the log need name the difference. So every key is unsure that a sink took in
     * or gave up after the checkpoint. Returns false if they cannot say which those are.
     */
    static boolean doubtUndone(ScopeLinker scope, SinkProgress sinks, ScopeStart start, Position position) {
        SinkProgress.Fence fence = start.fence();
        if (fence == null) {
            return false;
        }
        AtomicBoolean knowsAll = new AtomicBoolean(true);
        Consumer<RowKey> moved = key -> {
            if (!doubt(scope, sinks, key, true)) {
                knowsAll.set(false);
            }
        };
        return fence.release() <= scope.lastRelease()
                || (sinks.readMoved(start.lineage(), scope.lastRelease(), position, moved) && knowsAll.get());
    }

    /** Returns false if the target is away. */
    static boolean readRepairs(ScopeLinker scope, SinkProgress sinks, String lineage) {
        try {
            sinks.doubts(lineage, key -> doubt(scope, sinks, key, false));
            return true;
        } catch (PenstockException e) {
            LOG.info("Cannot read the keys of a repair yet: {}", e.getMessage());
            return false;
        }
    }

    /** Returns false if the key is masked, and the source's cannot be had from it. */
    private static boolean doubt(ScopeLinker scope, SinkProgress sinks, RowKey stored, boolean wasInScope) {
        ScopeLinker.Member member = scope.memberOf(stored.table());
        if (member == null) {
            return true;
        }
        Optional<RowKey> key = sinks.sourceKey(member.table().plan(), stored);
        key.ifPresent(known -> {
            scope.hold();
            member.family().intake.doubt(member.table(), known, wasInScope);
        });
        return key.isPresent();
    }
}
