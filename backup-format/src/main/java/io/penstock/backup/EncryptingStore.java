package io.penstock.backup;

import io.penstock.backup.store.ForwardingStore;
import io.penstock.backup.store.Store;
import java.util.Optional;

/** A store whose objects pass through a backup's {@link Encryption}. */
final class EncryptingStore extends ForwardingStore {
    private final Store plain;
    private final Encryption encryption;

    EncryptingStore(Store plain, Encryption encryption) {
        super(plain);
        this.plain = plain;
        this.encryption = encryption;
    }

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
}
