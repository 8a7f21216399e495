package io.penstock.backup;

import io.penstock.backup.store.ForwardingStore;
import io.penstock.backup.store.Store;
import io.penstock.model.error.PenstockException;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a copy of each manifest and data file that is read, as it is stored, so that a later reader need not fetch it again. */
final class DownloadingStore extends ForwardingStore {
    private static final Logger LOG = LoggerFactory.getLogger(DownloadingStore.class);

    /** The objects in these folders never change. */
    private static final List<String> KEPT_FOLDERS =
            List.of(ObjectNames.DATA, ObjectNames.WINDOWS, ObjectNames.COMPACTIONS);

    private final Store remote;
    private final Store local;

    DownloadingStore(Store remote, Store local) {
        super(remote);
        this.remote = remote;
        this.local = local;
    }

    @Override
    public Optional<byte[]> read(String key, int limitBytes) {
        if (KEPT_FOLDERS.stream().noneMatch(folder -> key.startsWith(folder + "/"))) {
            return remote.read(key, limitBytes);
        }
        return local.read(key, limitBytes).or(() -> {
            Optional<byte[]> fetched = remote.read(key, limitBytes);
            fetched.filter(bytes -> bytes.length <= limitBytes).ifPresent(bytes -> keep(key, bytes));
            return fetched;
        });
    }

    private void keep(String key, byte[] bytes) {
        try {
            local.replace(key, bytes);
        } catch (PenstockException e) {
            LOG.info("Cannot keep {}, so it may be downloaded again: {}", key, e.getMessage());
        }
    }

    @Override
    public void close() {
        remote.close();
        local.close();
    }
}
