package io.penstock.job.restore;

import io.penstock.backup.BackupAccess;
import io.penstock.backup.chain.Goal;
import io.penstock.backup.manifest.Manifest;
import io.penstock.job.guard.Consent;
import io.penstock.model.access.Endpoint;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.Blueprint;
import io.penstock.sinks.engine.OnDrop;
import io.penstock.sinks.engine.Unfit;
import java.util.List;
import java.util.Map;

/**
 * What a restore is asked to do.
 *
 * @param tables as the backup prints their names, or without the schema; empty for all
 * @param expectedHashes of manifests that the chain must have
 * @param onDrop for a follower
 * @param create how much of the structure created tables get; only their keys for a follower
 */
public record RestoreRequest(
        BackupAccess backup,
        Endpoint target,
        Map<Unfit, Unfit.Remedy> unfitValues,
        Goal goal,
        List<String> tables,
        Consent consent,
        boolean follow,
        List<String> expectedHashes,
        OnDrop onDrop,
        RestoreNames names,
        Blueprint.Level create) {
    /** Returns the tables that are asked for, under the names that they are given; see {@link TableChoice#of}. */
    Scope tablesOf(Manifest window, Manifest newest) {
        return names.giveTo(TableChoice.of(window, newest, tables), window, target);
    }
}
