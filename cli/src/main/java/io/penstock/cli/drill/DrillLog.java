package io.penstock.cli.drill;

import io.penstock.backup.Backup;
import io.penstock.backup.Damage;
import io.penstock.job.run.cluster.Savepoints;
import io.penstock.model.error.PenstockException;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Remembers, beside the chain, which savepoints drills have taken. No other is ever deleted. */
record DrillLog(Backup backup, Savepoints savepoints) {
    private static final Logger LOG = LoggerFactory.getLogger(DrillLog.class);
    private static final String FOLDER = "drills";
    private static final Pattern KEY = Pattern.compile(FOLDER + "/\\d{15}\\.json");
    private static final int FORMAT = 1;

    private record Entry(int format, String savepoint) {}

    void add(Instant start, String savepoint) {
        backup.writeSealed(
                String.format(Locale.ROOT, "%s/%015d.json", FOLDER, start.toEpochMilli()),
                new Entry(FORMAT, savepoint));
    }

    /** A savepoint that cannot be deleted, perhaps because it is gone already, is left to the user. */
    void keepLast(int count) {
        List<String> keys = backup.store().list(FOLDER).stream()
                .filter(key -> KEY.matcher(key).matches())
                .toList();
        for (String key : keys.subList(0, Math.max(0, keys.size() - count))) {
            try {
                backup.readSealed(key, Entry.class, FORMAT).ifPresent(entry -> savepoints.dispose(entry.savepoint()));
            } catch (PenstockException | Damage e) {
                LOG.warn("Cannot delete the savepoint of {}", key, e);
            }
            backup.store().delete(key);
        }
    }
}
