package io.penstock.sinks.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.penstock.backup.Link;
import io.penstock.backup.WindowStarts;
import io.penstock.backup.manifest.FileEntry;
import io.penstock.backup.manifest.Json;
import io.penstock.backup.manifest.Manifest;
import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import io.penstock.model.Position;
import io.penstock.model.WaitMeter;
import io.penstock.model.stream.Element;
import io.penstock.model.table.TableName;
import io.penstock.sinks.ScopeSink;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One scope's backup, from its first copy's files on. It publishes windows as they close; a checkpoint holds the one that is open. */
public final class ScopeBackup implements ScopeSink {
    private final BackupSettings settings;
    private final Position.Format positions;
    private final WaitMeter waits;
    private final BackupState restored;
    private final List<FileEntry> copied;
    private long copiedRows;
    private @Nullable BackupAdmin admin;
    private @Nullable Reporter reporter;
    private volatile @Nullable ChainWriter writer;

    /** For one of several scopes. */
    public record Factory(int scope, BackupSettings settings, Position.Format positions) implements ScopeSink.Factory {
        @Override
        public String name() {
            return "backup " + settings.pipeline();
        }

        @Override
        public WaitMeter.Party party() {
            return WaitMeter.Party.STORE;
        }

        @Override
        public ScopeSink open(byte @Nullable [] state, Element.Resume resume, WaitMeter waits) throws IOException {
            ScopeBackup backup = new ScopeBackup(
                    settings,
                    positions,
                    waits,
                    BackupState.restore(
                            Stream.ofNullable(state).toList(), BackupState.initial(resume.lineage(), false)));
            try {
                backup.accept(resume);
                return backup;
            } catch (RuntimeException e) {
                backup.close();
                throw e;
            }
        }
    }

    ScopeBackup(BackupSettings settings, Position.Format positions, WaitMeter waits, BackupState restored) {
        this.settings = settings;
        this.positions = positions;
        this.waits = waits;
        this.restored = restored;
        this.copied = new ArrayList<>(restored.copied());
        this.copiedRows = rowsInFiles();
    }

    /** From any thread; empty until the log is open. */
    Optional<ChainWriter> writer() {
        return Optional.ofNullable(writer);
    }

    /** From {@link CopyFilesOperator}. */
    void take(String note) throws IOException {
        if (note.isEmpty()) {
            copiedRows += CopyFilesOperator.ROWS_PER_NOTE;
        } else {
            copied.add(Json.read(note.getBytes(UTF_8), FileEntry.class));
        }
        reporter().copied(Math.max(copiedRows, rowsInFiles()));
    }

    @Override
    public void accept(Element element) {
        if (element instanceof Element.Resume resume) {
            writer = resume(resume);
        } else {
            requireNonNull(writer).accept(element);
        }
    }

    @Override
    public void relieve() {
        requireNonNull(writer).relieve();
    }

    @Override
    public byte[] checkpoint(@Nullable String savepoint) {
        Draft draft = writer == null ? restored.draft() : writer.checkpoint(savepoint);
        return Json.write(new BackupState(
                BackupState.FORMAT, restored.lineage(), false, draft == null ? copied : List.of(), draft));
    }

    @Override
    public void close() {
        if (writer != null) {
            writer.close();
        }
        if (admin != null) {
            admin.close();
        }
    }

    private ChainWriter resume(Element.Resume resume) {
        admin().requireLineage(restored.lineage());
        Link tip = admin().tip().orElse(null);
        if (tip != null
                && !resume.afresh()
                && !resume.sinkPositions()
                        .contains(
                                positions.parse(tip.manifest().end().position()).text())) {
            // Transactions that we must skip would not be stamped as replayed.
            throw new PenstockException(
                    ErrorCode.UNREACHABLE,
                    "Cannot resume yet: another job has just written to the backup in %s. Stop that job."
                            .formatted(settings.access().location()));
        }
        reporter()
                .resumed(
                        resume.epoch(),
                        rowsInFiles(),
                        resume.sinkPositions().stream().map(positions::parse).toList());
        return new ChainWriter(settings, admin().backup(), reporter(), positions, resume, tip, draftAfter(tip, resume));
    }

    /** The checkpoint's own window, unless that has been published since: its files are then listed already, or never will be. */
    private Draft draftAfter(@Nullable Link tip, Element.Resume resume) {
        Draft saved = restored.draft();
        long next = tip == null ? 0 : tip.window() + 1;
        if (saved != null && saved.manifest().window() >= next) {
            Manifest open = saved.manifest();
            if (open.window() > next || !Objects.equals(open.parent(), tip == null ? null : tip.hash())) {
                throw settings.diverged("the checkpoint saw window %d there, which is gone or is another by now"
                        .formatted(open.window() - 1));
            }
            return saved;
        }
        return new Draft(
                tip == null
                        ? WindowStarts.first(
                                settings.origin(restored.lineage()),
                                new Manifest.End(resume.position(), resume.horizon(), false, resume.notes()),
                                resume.scope(),
                                copied.stream()
                                        .filter(file -> resume.scope()
                                                .has(TableName.parse(file.table())
                                                        .id()))
                                        .toList())
                        : WindowStarts.after(
                                tip, tip.manifest().definition(), tip.manifest().tables()),
                0,
                false,
                List.of());
    }

    private long rowsInFiles() {
        return copied.stream().mapToLong(FileEntry::rows).sum();
    }

    private BackupAdmin admin() {
        if (admin == null) {
            admin = new BackupAdmin(settings, waits);
        }
        return admin;
    }

    private Reporter reporter() {
        if (reporter == null) {
            reporter = new Reporter(admin().backup(), restored.lineage(), settings.alone());
        }
        return reporter;
    }
}
