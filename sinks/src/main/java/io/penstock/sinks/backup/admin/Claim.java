package io.penstock.sinks.backup.admin;

import io.penstock.backup.Backup;
import io.penstock.backup.ObjectNames;
import io.penstock.backup.manifest.Json;
import java.util.Optional;

/** Says whose a backup is while its first copy runs. From then on the manifests do. */
record Claim(int format, String pipeline, String lineage, String definition) {
    static final int FORMAT = 1;

    static Optional<Claim> read(Backup backup) {
        return SideFile.read(backup, ObjectNames.CLAIM, Claim.class, FORMAT);
    }

    void write(Backup backup) {
        backup.store().replace(ObjectNames.CLAIM, Json.write(this));
    }
}
