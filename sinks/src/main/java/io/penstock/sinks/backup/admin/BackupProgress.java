package io.penstock.sinks.backup.admin;

import io.penstock.backup.Backup;
import io.penstock.backup.Damage;
import io.penstock.backup.Link;
import io.penstock.model.error.PenstockException;
import io.penstock.model.feedback.SinkProgress;
import io.penstock.model.feedback.Term;
import io.penstock.model.position.Position;
import io.penstock.model.row.RowKey;
import io.penstock.model.scope.Scope;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The source's view of the backup. */
public final class BackupProgress implements SinkProgress {
    private static final long serialVersionUID = 1L;
    private static final Logger LOG = LoggerFactory.getLogger(BackupProgress.class);

    private final BackupSettings settings;
    private final Scope scope;
    private final Position.Format positions;
    private final Term term;
    private transient volatile @Nullable Link known;

    public BackupProgress(BackupSettings settings, Scope scope, Position.Format positions) {
        this(settings, scope, positions, Term.ANY);
    }

    private BackupProgress(BackupSettings settings, Scope scope, Position.Format positions, Term term) {
        this.term = term;
        this.settings = settings;
        this.scope = scope;
        this.positions = positions;
    }

    @Override
    public SinkProgress within(Term other) {
        return new BackupProgress(settings, scope, positions, other);
    }

    @Override
    public boolean claim(String lineage) {
        try (BackupAdmin backup = new BackupAdmin(settings)) {
            return backup.claim(lineage, scope);
        }
    }

    @Override
    public void join(String lineage) {
        try (BackupAdmin backup = new BackupAdmin(settings)) {
            backup.join(lineage, scope);
        }
    }

    @Override
    public Fence fence(String lineage) {
        try (BackupAdmin backup = new BackupAdmin(settings)) {
            return backup.fence(lineage, term);
        }
    }

    @Override
    public List<String> positions(String lineage) {
        try (BackupAdmin backup = new BackupAdmin(settings)) {
            backup.requireLineage(lineage);
            return backup.tip().map(tip -> tip.manifest().end().position()).stream()
                    .toList();
        }
    }

    @Override
    public boolean readMoved(String lineage, long afterRelease, Position checkpoint, Consumer<RowKey> keys) {
        try (BackupAdmin admin = new BackupAdmin(settings)) {
            admin.requireLineage(lineage);
            return admin.tip()
                    .map(tip -> new MovedKeys(admin.backup(), positions, afterRelease, checkpoint).read(tip, keys))
                    .orElse(true);
        }
    }

    /** The open window is lost with the job's state, so the source must be able to give it again. */
    @Override
    public Optional<Position> retainFrom(Position checkpointed) {
        try (Backup backup = settings.access().open()) {
            Link earlier = known;
            Optional<Link> tip = earlier == null ? backup.tip() : Optional.of(backup.tipFrom(earlier));
            known = tip.orElse(null);
            return tip.map(link -> positions.parse(link.manifest().end().position()))
                    .map(end -> end.contains(checkpointed) ? checkpointed : end)
                    .filter(checkpointed::contains);
        } catch (PenstockException | Damage e) {
            LOG.warn("Cannot read the backup's newest window, so the source keeps its log", e);
            return Optional.empty();
        }
    }
}
