package io.penstock.backup;

import io.penstock.backup.store.Store;
import java.util.List;
import java.util.Optional;

/** A store whose objects pass through a backup's {@link Encryption}. */
record EncryptingStore(Store plain, Encryption encryption) implements Store {
    /** A limit of zero asks only whether the object is there. */
    @Override
    public Optional<byte[]> read(String key, int limitBytes) {
        return limitBytes == 0
                ? plain.read(key, 0)
                : plain.read(key, encryption.storedLimit(limitBytes)).map(stored -> encryption.decrypt(key, stored));
    }

    @Override
    public boolean create(String key, byte[] bytes) {
        return plain.create(key, encryption.encrypt(key, bytes));
    }

    @Override
    public void replace(String key, byte[] bytes) {
        plain.replace(key, encryption.encrypt(key, bytes));
    }

    @Override
    public List<String> list(String folder) {
        return plain.list(folder);
    }

    @Override
    public void delete(String key) {
        plain.delete(key);
    }

    @Override
    public void requireCreateOnlyWrites() {
        plain.requireCreateOnlyWrites();
    }

    @Override
    public void close() {
        plain.close();
    }
}
