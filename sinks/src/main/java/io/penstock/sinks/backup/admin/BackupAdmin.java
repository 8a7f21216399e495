package io.penstock.sinks.backup.admin;

import io.penstock.backup.Backup;
import io.penstock.backup.Damage;
import io.penstock.backup.Link;
import io.penstock.backup.ObjectNames;
import io.penstock.backup.manifest.Manifest;
import io.penstock.backup.store.Store;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.feedback.SinkProgress;
import io.penstock.model.feedback.Term;
import io.penstock.model.position.Phase;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.time.Deadline;
import io.penstock.model.time.WaitMeter;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.ProgressReader;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the command line and the source ask of a pipeline's backup. One thread uses it. */
public final class BackupAdmin implements ProgressReader {
    private final BackupSettings settings;
    private final Backup backup;
    private @Nullable Link known;
    private Term term = Term.ANY;

    public BackupAdmin(BackupSettings settings) {
        this.settings = settings;
        this.backup = settings.access().open();
    }

    /** The backup's calls on the store count as waits. */
    public BackupAdmin(BackupSettings settings, WaitMeter waits) {
        this.settings = settings;
        this.backup = settings.access()
                .open(store -> new YieldingStore(waits.around(Store.class, store), this::requireNewest));
    }

    /** Returns the newest window; empty until the copy is whole. */
    public Optional<Link> tip() {
        try {
            Link tip = known == null ? backup.tip().orElse(null) : backup.tipFrom(known);
            known = tip;
            return Optional.ofNullable(tip);
        } catch (Damage damage) {
            throw settings.refusal(damage);
        }
    }

    /** Returns empty if no pipeline has begun here. With a target, it has only what the newest window holds. */
    @Override
    public Optional<Progress> progress() {
        return owner().map(claim -> {
            Report report = settings.alone() ? Report.read(backup, claim.lineage()) : Report.blank(claim.lineage());
            Link tip = known;
            if (tip == null || report.position() != null) {
                return report.toProgress(claim.definition());
            }
            Manifest.End end = tip.manifest().end();
            return new Progress(
                    claim.lineage(),
                    claim.definition(),
                    0,
                    end.live() ? Phase.LIVE : Phase.CATCHING_UP,
                    end.position(),
                    end.horizon(),
                    Instant.ofEpochMilli(tip.manifest().times().currentAsOf()),
                    0,
                    0,
                    0,
                    0);
        });
    }

    /** Refuses a backup that holds a chain. Returns whether this pipeline had begun a copy here. */
    public boolean requireFree() {
        Optional<Claim> earlier = owner();
        if (known != null || !backup.store().list(ObjectNames.COMPACTIONS).isEmpty()) {
            throw new PenstockException(
                    ErrorCode.BACKUP_NOT_EMPTY,
                    "Cannot start: %s holds a backup, and there is no state to resume from. Give the --state-dir that it ran with (on a cluster, its savepoint), go on from it with `penstock run FILE --from-backup`, copy every table into it again with `penstock run FILE --recopy`, or choose another path."
                            .formatted(backup.location()));
        }
        return earlier.isPresent();
    }

    /** Refuses a backup that this job could not go on with. */
    public void checkResume() {
        if (owner().isEmpty()) {
            throw notBegun();
        }
        tip().ifPresent(backup::requireKeyFor);
    }

    /** Refuses while a job writes a backup that has no target. Its job has no connection to look for, but keeps saying how far it is. */
    public void requireIdle() {
        Optional<Progress> before = progress();
        Deadline deadline = Deadline.after(BackupSettings.REPORT_INTERVAL.multipliedBy(3));
        while (before.isPresent() && deadline.pause()) {
            if (!progress().equals(before)) {
                throw new PenstockException(
                        ErrorCode.ALREADY_RUNNING,
                        "Cannot remove the pipeline %s: a running job is writing its backup in %s. Stop that job first."
                                .formatted(settings.pipeline(), backup.location()));
            }
        }
    }

    /** Lets another pipeline have a path whose first copy never ended. A chain stays as it is. */
    public void release() {
        if (backup.store().list(ObjectNames.WINDOWS).isEmpty()
                && Claim.read(backup)
                        .filter(claim -> claim.pipeline().equals(settings.pipeline()))
                        .isPresent()) {
            backup.store().delete(ObjectNames.WRITER);
            backup.store().delete(ObjectNames.PROGRESS);
            backup.store().delete(ObjectNames.CLAIM);
        }
    }

    @Override
    public void close() {
        backup.close();
    }

    boolean claim(String lineage, Scope scope) {
        boolean restart = requireFree();
        backup.store().requireCreateOnlyWrites();
        new Claim(
                        Claim.FORMAT,
                        settings.pipeline(),
                        lineage,
                        ScopeDefinition.of(scope).text())
                .write(backup);
        return restart;
    }

    /** A chain goes on; whatever else is here is claimed. */
    void join(String lineage, Scope scope) {
        if (tip().isEmpty()) {
            claim(lineage, scope.awaitingAll(ScopeDefinition.NEW_TABLE));
        }
    }

    /** Of two writers that go on from one window, only one can publish the next. The term sees to it that this is the newer. */
    SinkProgress.Fence fence(String lineage, Term own) {
        requireLineage(lineage);
        backup.store().requireCreateOnlyWrites();
        NewestWriter.take(backup, own);
        // An older job may have published a window just before that.
        tip();
        long epoch = settings.alone()
                ? own.epochAfter(Report.read(backup, lineage).epoch(), "the backup in " + backup.location())
                : 0;
        List<String> end = Stream.ofNullable(known)
                .map(tip -> tip.manifest().end().position())
                .toList();
        return new SinkProgress.Fence(
                epoch,
                end,
                end,
                Stream.ofNullable(known)
                        .map(tip -> tip.manifest().end().horizon())
                        .toList(),
                List.of(owner().orElseThrow().definition()),
                known == null ? 0 : known.manifest().end().chunks(),
                known == null ? 0 : known.manifest().end().release());
    }

    /** From now on, no window is published here once a job of a later term has taken the backup over. */
    public void writeWithin(Term own) {
        term = own;
    }

    public Term newestTerm() {
        return NewestWriter.read(backup);
    }

    private void requireNewest() {
        NewestWriter.require(backup, term);
    }

    public Backup backup() {
        return backup;
    }

    public void requireLineage(String lineage) {
        Claim claim = owner().orElseThrow(this::notBegun);
        if (!claim.lineage().equals(lineage)) {
            throw settings.diverged(
                    "it comes from another run of this pipeline (%s, not %s)".formatted(claim.lineage(), lineage));
        }
        tip().ifPresent(backup::requireKeyFor);
    }

    private Optional<Claim> owner() {
        Optional<Claim> owner = tip().map(Link::manifest)
                .map(tip -> new Claim(
                        Claim.FORMAT, tip.origin().pipeline(), tip.origin().lineage(), tip.definition()))
                .or(() -> Claim.read(backup));
        if (owner.isPresent() && !owner.get().pipeline().equals(settings.pipeline())) {
            throw new PenstockException(
                    ErrorCode.NAME_IN_USE,
                    "Cannot write to %s: it is the backup of the pipeline %s. Choose another path."
                            .formatted(backup.location(), owner.get().pipeline()));
        }
        return owner;
    }

    private PenstockException notBegun() {
        return new PenstockException(
                ErrorCode.BACKUP_DIVERGED,
                "Cannot resume: %s holds no backup of this pipeline, so it was emptied, or added to the file after the copy. Put the backup back, or undo the edit. %s"
                        .formatted(backup.location(), PenstockException.START_OVER));
    }
}
