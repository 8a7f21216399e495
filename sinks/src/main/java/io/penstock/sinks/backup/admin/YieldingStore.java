package io.penstock.sinks.backup.admin;

import io.penstock.backup.ObjectNames;
import io.penstock.backup.store.ForwardingStore;
import io.penstock.backup.store.Store;
import io.penstock.model.time.Deadline;
import java.time.Duration;

/** A job's way to its backup, which gives way to a newer job just before it would publish a window. */
final class YieldingStore extends ForwardingStore {
    /** An answer that took longer may date from before the process was paused. */
    private static final Duration FRESH = Duration.ofSeconds(2);

    private static final int MAX_LOOKS = 3;
    /** A job that has no target learns in no other way that it has been replaced, until its next window. */
    private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(10);

    private final Runnable requireNewest;
    private Deadline nextLook = Deadline.after(BETWEEN_LOOKS);

    YieldingStore(Store store, Runnable requireNewest) {
        super(store);
        this.requireNewest = requireNewest;
    }

    @Override
    public boolean create(String key, byte[] bytes) {
        if (key.startsWith(ObjectNames.WINDOWS + "/")) {
            look();
        }
        return super.create(key, bytes);
    }

    @Override
    public void replace(String key, byte[] bytes) {
        if (nextLook.hasPassed()) {
            look();
        }
        super.replace(key, bytes);
    }

    private void look() {
        Deadline stale;
        int looks = 0;
        do {
            stale = Deadline.after(FRESH);
            requireNewest.run();
        } while (stale.hasPassed() && ++looks < MAX_LOOKS);
        nextLook = Deadline.after(BETWEEN_LOOKS);
    }
}
