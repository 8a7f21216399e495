package io.penstock.sources.log.resume;

import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Position;
import io.penstock.model.row.RowKey;
import io.penstock.sources.engine.LogArchive;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The keys that a backup may have from read-backs of a run that was undone. When a replayed read-back misses, only these need a delete in the backup: any other
 * could be the key of a row that has never matched.
 */
public final class BackedUpKeys implements Predicate<RowKey> {
    public static final BackedUpKeys NONE = new BackedUpKeys();

    private static final Logger LOG = LoggerFactory.getLogger(BackedUpKeys.class);
    private static final int MAX_KEYS = 500_000;

    private final Set<RowKey> keys = new HashSet<>();
    private boolean unknown;

    private BackedUpKeys() {}

    /** Throws if the backup's store is away. Where the windows are gone or too large, every key counts, since a needless delete does less harm than a missing one. */
    static BackedUpKeys after(Position checkpoint, LogArchive archive) {
        BackedUpKeys found = new BackedUpKeys();
        try {
            archive.readBackAfter(checkpoint, found::add);
        } catch (PenstockException e) {
            if (e.code().retryable()) {
                throw e;
            }
            LOG.info("Cannot tell what the backup has beyond the checkpoint: {}", e.getMessage());
            found.unknown = true;
        }
        return found;
    }

    @Override
    public boolean test(RowKey key) {
        return unknown || keys.contains(key);
    }

    private void add(RowKey key) {
        if (keys.size() < MAX_KEYS) {
            keys.add(key);
        } else {
            unknown = true;
        }
    }
}
