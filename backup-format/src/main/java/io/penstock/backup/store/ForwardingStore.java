package io.penstock.backup.store;

import java.util.List;
import java.util.Optional;

/** A store that passes every call on to another. A subclass overrides the calls that it has a reason to change. */
public abstract class ForwardingStore implements Store {
    private final Store next;

    protected ForwardingStore(Store next) {
        this.next = next;
    }

    @Override
    public Optional<byte[]> read(String key, int limitBytes) {
        return next.read(key, limitBytes);
    }

    @Override
    public boolean create(String key, byte[] bytes) {
        return next.create(key, bytes);
    }

    @Override
    public void replace(String key, byte[] bytes) {
        next.replace(key, bytes);
    }

    @Override
    public List<String> list(String folder) {
        return next.list(folder);
    }

    @Override
    public void delete(String key) {
        next.delete(key);
    }

    @Override
    public void requireCreateOnlyWrites() {
        next.requireCreateOnlyWrites();
    }

    @Override
    public void close() {
        next.close();
    }
}
