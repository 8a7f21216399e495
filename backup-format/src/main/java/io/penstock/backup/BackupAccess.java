package io.penstock.backup;

import io.penstock.backup.signing.SigningKey;
import io.penstock.backup.signing.VerifyingKey;
import io.penstock.backup.store.Store;
import io.penstock.backup.store.StoreLocation;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Capabilities;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * How to open a backup. It holds no key, only where one is found.
 *
 * @param publicKey every manifest must be signed by it; without it, by the signing key, if there is one
 * @param encryptionKey null if the backup is not encrypted
 * @param engines what each engine declares about itself
 */
public record BackupAccess(
        StoreLocation location,
        @Nullable KeyReference signingKey,
        @Nullable KeyReference publicKey,
        @Nullable EncryptionKey encryptionKey,
        Map<String, Capabilities> engines,
        StoreOpener stores)
        implements Serializable {
    /** Opens the store at a location. */
    @FunctionalInterface
    public interface StoreOpener extends Serializable {
        Store open(StoreLocation location);
    }

    public BackupAccess(
            StoreLocation location,
            @Nullable KeyReference signingKey,
            @Nullable KeyReference publicKey,
            Map<String, Capabilities> engines) {
        this(location, signingKey, publicKey, null, engines, StoreLocation::open);
    }

    public BackupAccess {
        engines = Map.copyOf(engines);
    }

    public BackupAccess encryptedBy(@Nullable EncryptionKey key) {
        return new BackupAccess(location, signingKey, publicKey, key, engines, stores);
    }

    /** Returns the access for a command that reads files more than once. Those of a bucket are kept in the directory, which the caller deletes. */
    public BackupAccess downloadingTo(Path directory) {
        StoreLocation local = StoreLocation.parse(directory.toString(), directory);
        StoreOpener remote = stores;
        return location.bucket() == null
                ? this
                : new BackupAccess(
                        location,
                        signingKey,
                        publicKey,
                        encryptionKey,
                        engines,
                        bucket -> new DownloadingStore(remote.open(bucket), local.open()));
    }

    public Backup open() {
        return open(store -> store);
    }

    public Backup open(UnaryOperator<Store> wrapper) {
        SigningKey signer = signingKey == null ? null : SigningKey.parse(signingKey.read(), signingKey.toString());
        VerifyingKey own = signer == null ? null : signer.verifyingKey();
        VerifyingKey given = publicKey == null ? own : VerifyingKey.parse(publicKey.read(), publicKey.toString());
        if (own != null && given != null && !own.id().equals(given.id())) {
            throw new PenstockException(
                    ErrorCode.BAD_KEY,
                    "Cannot use the keys in %s and %s: they are not a pair. Give only the signing key."
                            .formatted(signingKey, publicKey));
        }
        Encryption encryption = new Encryption(location, encryptionKey == null ? null : encryptionKey.read());
        return new Backup(location, wrapper.apply(stores.open(location)), encryption, signer, given, engines);
    }
}
