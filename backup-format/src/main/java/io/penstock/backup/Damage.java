package io.penstock.backup;

import io.penstock.backup.store.StoreLocation;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import org.jspecify.annotations.Nullable;

/** Something in a backup is missing, or is not what was written. */
public final class Damage extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String key;

    /** The evidence follows the object's name, as in "is missing". */
    public Damage(String key, String evidence) {
        super(evidence);
        this.key = key;
    }

    /** Words the failure for a reader that has come as far as the point, if it has come to any. */
    public PenstockException refusal(StoreLocation location, @Nullable RestorePoint lastGood) {
        return refusal(
                location,
                lastGood == null
                        ? "No restore point before it is good."
                        : "The last good restore point is %s. A restore reaches it with the option --to-window %d."
                                .formatted(lastGood, lastGood.window()));
    }

    public PenstockException refusal(StoreLocation location, String whatIsLeft) {
        return new PenstockException(
                ErrorCode.BACKUP_DAMAGED,
                "Cannot trust the backup in %s: %s %s. %s Put back an intact copy to go further."
                        .formatted(location, key, getMessage(), whatIsLeft),
                this);
    }
}
