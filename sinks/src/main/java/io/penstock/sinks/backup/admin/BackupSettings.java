package io.penstock.sinks.backup.admin;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.BackupAccess;
import io.penstock.backup.Damage;
import io.penstock.backup.manifest.FeatureFormat;
import io.penstock.backup.manifest.Manifest;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.error.Shell;
import io.penstock.model.feedback.CatalogCheck;
import java.io.Serializable;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline's backup.
 *
 * @param keep for how long restore points are kept; null if nothing is ever pruned unasked
 * @param features null for a source that tells nothing of its structure
 * @param engine the source's
 * @param alone whether there is no target, so that the backup must say how far the job is
 */
public record BackupSettings(
        BackupAccess access,
        Rollover rollover,
        @Nullable Duration keep,
        @Nullable FeatureFormat features,
        String pipeline,
        String engine,
        boolean alone,
        CatalogCheck catalog)
        implements Serializable {
    /** How often a job without a target says how far it is. */
    public static final Duration REPORT_INTERVAL = Duration.ofSeconds(1);

    public Manifest.Origin origin(String lineage) {
        return new Manifest.Origin(
                pipeline, lineage, engine, requireNonNull(access.engines().get(engine)));
    }

    public PenstockException diverged(String evidence) {
        return new PenstockException(
                ErrorCode.BACKUP_DIVERGED,
                "Cannot add to the backup in %s: %s. Put the right backup back, or go on from this one with `penstock run FILE --from-backup`."
                        .formatted(access.location(), evidence));
    }

    /** A writer reads only the newest manifest. */
    PenstockException refusal(Damage damage) {
        return damage.refusal(
                access.location(),
                "`penstock backup verify %s` finds the last good restore point."
                        .formatted(Shell.word(access.location().url())));
    }
}
