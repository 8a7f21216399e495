package io.penstock.backup;

import io.penstock.backup.store.Store;
import io.penstock.model.error.PenstockException;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a copy of each manifest and data file that is read, as it is stored, so that a later reader need not fetch it again. */
record DownloadingStore(Store remote, Store local) implements Store {
    private static final Logger LOG = LoggerFactory.getLogger(DownloadingStore.class);

    /** The objects in these folders never change. */
    private static final List<String> KEPT_FOLDERS =
            List.of(ObjectNames.DATA, ObjectNames.WINDOWS, ObjectNames.COMPACTIONS);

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
    public boolean create(String key, byte[] bytes) {
        return remote.create(key, bytes);
    }

    @Override
    public void replace(String key, byte[] bytes) {
        remote.replace(key, bytes);
    }

    @Override
    public List<String> list(String folder) {
        return remote.list(folder);
    }

    @Override
    public void delete(String key) {
        remote.delete(key);
    }

    @Override
    public void requireCreateOnlyWrites() {
        remote.requireCreateOnlyWrites();
    }

    @Override
    public void close() {
        remote.close();
        local.close();
    }
}
