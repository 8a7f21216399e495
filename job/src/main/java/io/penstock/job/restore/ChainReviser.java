package io.penstock.job.restore;

import io.penstock.backup.Backup;
import io.penstock.backup.BackupAccess;
import io.penstock.backup.chain.Chain;
import io.penstock.backup.manifest.Manifest;
import io.penstock.model.access.Endpoint;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.Reviser;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Plans a restore's tables from the backup.
 *
 * @param tables as {@link RestoreRequest} has them
 * @param atPoint the tables at the point where the restore ends; null for a follower, which goes by the newest window
 */
record ChainReviser(
        BackupAccess access,
        List<String> tables,
        RestoreNames names,
        Endpoint target,
        @Nullable Scope atPoint,
        Blueprint structure)
        implements Reviser {
    @Override
    public boolean followsChanges() {
        return true;
    }

    @Override
    public List<Scope> plan(List<ScopeDefinition> known) {
        return List.of(resume(known.get(0), atPoint != null ? atPoint : newest()));
    }

    @Override
    public Blueprint blueprint(int scope, List<TablePlan> created) {
        return structure;
    }

    /** The log says nothing of a copy-only table. */
    @Override
    public boolean expectsNewTables(List<ScopeDefinition> known) {
        return atPoint == null;
    }

    @Override
    public boolean hasNewTables(List<ScopeDefinition> known) {
        return newest().tables().stream()
                .anyMatch(table -> table.copyOnly() && !known.get(0).continues(table));
    }

    /** A table that the backup has altered within one copy goes on with its newest columns, by which every window can be read. */
    static Scope resume(ScopeDefinition known, Scope wanted) {
        return known.namedAsIn(wanted).expecting(wanted).resume(wanted, true);
    }

    private Scope newest() {
        try (Backup backup = access.open()) {
            Chain chain = Chain.of(backup);
            Manifest tip = chain.newest().orElseGet(() -> chain.toTip().last().manifest());
            return names.giveTo(TableChoice.of(tip, tip, tables), tip, target);
        }
    }
}
