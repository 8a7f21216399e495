package io.penstock.backup.store;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.util.Arrays;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds out whether a store keeps a second writer out. Some accept the condition on a write and ignore it. */
final class CreateOnlyProbe {
    private static final Logger LOG = LoggerFactory.getLogger(CreateOnlyProbe.class);

    private CreateOnlyProbe() {}

    static void run(Store store, StoreLocation location) {
        String key = Keys.newScratchKey();
        byte[] first = {1};
        boolean created = store.create(key, first);
        try {
            if (!created
                    || store.create(key, new byte[] {2})
                    || !Arrays.equals(first, store.read(key, first.length).orElse(null))) {
                throw refusal(location, "a second create-only write replaced the first");
            }
        } finally {
            try {
                store.delete(key);
            } catch (PenstockException e) {
                // A writer may be denied deletes on purpose.
                LOG.warn("Cannot delete the object that tested create-only writes. {}", e.sentence());
            }
        }
    }

    static PenstockException refusal(StoreLocation location, String evidence) {
        String remedy = location.bucket() == null
                ? "Use a file system that has hard links"
                : "Use a server that honours If-None-Match on PUT, or a directory";
        return new PenstockException(
                ErrorCode.SERVER_SETTING,
                "Cannot keep a backup in %s: %s, so two jobs could overwrite each other's windows. %s."
                        .formatted(location, evidence, remedy));
    }
}
