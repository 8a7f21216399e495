package io.penstock.sources.backup;

import io.penstock.backup.BackupAccess;
import io.penstock.model.Position;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.Admission;
import io.penstock.sources.engine.ChunkReader;
import io.penstock.sources.engine.LogStart;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Gives the awaited tables' rows exactly as of the commit that the log has reached, so there is nothing to catch up on. */
final class ChainAdmission implements Admission {
    private final BackupAccess access;
    private final ChainPosition base;
    private final ChainPosition earliest;
    private final Path spillDirectory;
    private Position horizon;

    ChainAdmission(BackupAccess access, ChainPosition base, ChainPosition earliest, Path spillDirectory) {
        this.access = access;
        this.base = base;
        this.earliest = earliest;
        this.spillDirectory = spillDirectory;
        this.horizon = earliest;
    }

    @Override
    public Position earliest() {
        return earliest;
    }

    /** One pass over the chain serves all of the tables. */
    @Override
    public ChunkReader openReader(Position reached, List<TablePlan> tables) {
        ChainPosition at = (ChainPosition) reached;
        horizon = at;
        return ChainRows.read(access, base, at, tables, spillDirectory);
    }

    @Override
    public Position horizon() {
        return horizon;
    }

    @Override
    public String join(String notes, List<TablePlan> tables) {
        return notes;
    }

    @Override
    public Optional<String> joinAt(LogStart reached, List<TablePlan> tables) {
        return Optional.of(reached.notes());
    }
}
