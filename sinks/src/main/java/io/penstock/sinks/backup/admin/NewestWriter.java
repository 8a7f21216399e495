package io.penstock.sinks.backup.admin;

import io.penstock.backup.Backup;
import io.penstock.backup.ObjectNames;
import io.penstock.backup.manifest.Json;
import io.penstock.model.feedback.Term;

/**
 * The term of the newest job that has taken a backup over. Two jobs can never both publish a window, but without this note the older one
 * could be first.
 */
record NewestWriter(int format, long term) {
    private static final int FORMAT = 1;

    static Term read(Backup backup) {
        return SideFile.read(backup, ObjectNames.WRITER, NewestWriter.class, FORMAT)
                .map(note -> new Term(note.term))
                .orElse(Term.ANY);
    }

    static void take(Backup backup, Term own) {
        if (require(backup, own).number() < own.number()) {
            backup.store().replace(ObjectNames.WRITER, Json.write(new NewestWriter(FORMAT, own.number())));
        }
    }

    /** Refuses an older job, and otherwise returns the stored term. */
    static Term require(Backup backup, Term own) {
        Term stored = own.equals(Term.ANY) ? own : read(backup);
        own.requireNotBefore(stored, "the backup in " + backup.location());
        return stored;
    }
}
