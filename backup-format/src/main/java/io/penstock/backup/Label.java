package io.penstock.backup;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.util.List;
import java.util.Optional;

/**
 * Says which window a savepoint closed. Labels lie beside the chain, and are sealed and signed like manifests.
 *
 * @param savepoint the name of its directory
 * @param hash of the window's manifest
 * @param position the savepoint's, in the source's log
 * @param restorePoint whether the window ends at that very position, and the scope was live there
 */
public record Label(int format, String savepoint, long window, String hash, String position, boolean restorePoint) {
    private static final int FORMAT = 1;

    public static Label of(String savepoint, Link window, String position, boolean restorePoint) {
        return new Label(FORMAT, nameOf(savepoint), window.window(), window.hash(), position, restorePoint);
    }

    /** The savepoint is its path, or only its name. */
    public static Optional<Label> find(Backup backup, String savepoint) {
        String key = ObjectNames.label(nameOf(savepoint));
        try {
            Optional<Label> label = backup.readSealed(key, Label.class, FORMAT);
            if (label.isPresent() && !label.get().savepoint().equals(nameOf(savepoint))) {
                throw new Damage(key, "is the label of another savepoint");
            }
            return label;
        } catch (Damage damage) {
            throw damage.refusal(
                    backup.location(),
                    "A restore needs no label if you choose the restore point with --to-window in place of --to-savepoint.");
        }
    }

    public static List<Label> all(Backup backup) {
        return backup.store().list(ObjectNames.LABELS).stream()
                .flatMap(key -> ObjectNames.savepointOf(key).stream())
                .flatMap(name -> find(backup, name).stream())
                .toList();
    }

    /** Refuses a savepoint that the backup cannot be restored to exactly. */
    public static Label require(Backup backup, String savepoint) {
        Label label = find(backup, savepoint)
                .orElseThrow(
                        () -> refusal(
                                backup,
                                savepoint,
                                "the backup does not list that savepoint, so it is another pipeline's, was taken during the copy or while this scope was not being written, or has been pruned"));
        if (!label.restorePoint()) {
            throw refusal(backup, savepoint, "the scope was catching up when it was taken");
        }
        return label;
    }

    public void write(Backup backup) {
        backup.writeSealed(key(), this);
    }

    public String key() {
        return ObjectNames.label(savepoint);
    }

    private static String nameOf(String savepoint) {
        return savepoint.replaceFirst("/+(_metadata)?\\z", "").replaceFirst("(?s).*/", "");
    }

    private static PenstockException refusal(Backup backup, String savepoint, String evidence) {
        return new PenstockException(
                ErrorCode.NO_RESTORE_POINT,
                "Cannot restore the backup in %s to the savepoint %s: %s. Choose another point; `penstock backup list BACKUP` shows them."
                        .formatted(backup.location(), nameOf(savepoint), evidence));
    }
}
