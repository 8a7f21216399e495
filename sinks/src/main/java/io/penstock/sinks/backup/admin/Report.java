package io.penstock.sinks.backup.admin;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.penstock.backup.Backup;
import io.penstock.backup.ObjectNames;
import io.penstock.backup.manifest.Json;
import io.penstock.model.position.Phase;
import io.penstock.sinks.engine.Progress;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How far the backup has come, the open window included. It is only for people and for the command that waits:
 * nothing is resumed from it.
 *
 * @param currentAsOf by the source's clock; zero if unknown
 */
record Report(
        int format,
        String lineage,
        long epoch,
        String phase,
        @JsonSetter(nulls = Nulls.SET) @Nullable String position,
        long currentAsOf,
        long copiedRows,
        long movedIn,
        long movedOut,
        long updated) {
    static final int FORMAT = 1;

    static Report blank(String lineage) {
        return new Report(FORMAT, lineage, 0, Phase.COPYING.label(), null, 0, 0, 0, 0, 0);
    }

    static Report read(Backup backup, String lineage) {
        return SideFile.read(backup, ObjectNames.PROGRESS, Report.class, FORMAT)
                .filter(report -> report.lineage().equals(lineage))
                .orElseGet(() -> blank(lineage));
    }

    void write(Backup backup) {
        backup.store().replace(ObjectNames.PROGRESS, Json.write(this));
    }

    Progress toProgress(String definition) {
        return new Progress(
                lineage,
                definition,
                epoch,
                Phase.ofLabel(phase),
                position,
                null,
                currentAsOf == 0 ? null : Instant.ofEpochMilli(currentAsOf),
                copiedRows,
                movedIn,
                movedOut,
                updated);
    }
}
