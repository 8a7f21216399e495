package io.penstock.sinks.backup;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.Link;
import io.penstock.backup.manifest.FileEntry;
import io.penstock.backup.manifest.Json;
import io.penstock.backup.manifest.Manifest;
import io.penstock.backup.write.Unstored;
import io.penstock.backup.write.WindowStarts;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.feedback.SinkProgress;
import io.penstock.model.feedback.Term;
import io.penstock.model.position.Position;
import io.penstock.model.position.Transaction;
import io.penstock.model.scope.Scope;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.ScopeStart;
import io.penstock.model.table.TableName;
import io.penstock.model.time.WaitMeter;
import io.penstock.sinks.backup.admin.BackupAdmin;
import io.penstock.sinks.backup.admin.BackupSettings;
import io.penstock.sinks.backup.admin.Reporter;
import io.penstock.sinks.backup.window.ChainWriter;
import io.penstock.sinks.backup.window.Draft;
import io.penstock.sinks.backup.window.Upkeep;
import io.penstock.sinks.destination.LogSink;
import io.penstock.sinks.destination.SinkContext;
import io.penstock.sinks.destination.SinkPosition;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One scope's backup, from its first copy's files on. It publishes windows as they close; a checkpoint holds the one that is open. */
final class BackupLogSink implements LogSink {
    static final String WINDOW = "backupWindow";
    static final String OPEN_MILLIS = "backupOpenMillis";

    private final BackupSettings settings;
    private final Position.Format positions;
    private final SinkContext context;
    private final BackupState restored;
    private final List<FileEntry> copied;
    private final Upkeep upkeep;
    private long copiedRows;
    private @Nullable BackupAdmin admin;
    private @Nullable Reporter reporter;
    private @Nullable Link tip;
    private volatile @Nullable ChainWriter writer;

    BackupLogSink(BackupSettings settings, Position.Format positions, SinkContext context, BackupState restored) {
        this.settings = settings;
        this.positions = positions;
        this.context = context;
        this.restored = restored;
        this.copied = new ArrayList<>(restored.copied());
        this.copiedRows = rowsInFiles();
        this.upkeep = new Upkeep(settings, context);
    }

    @Override
    public void noteCopy(byte[] bytes) {
        try {
            CopyNote note = Json.read(bytes, CopyNote.class);
            copiedRows += note.rows();
            copied.addAll(note.files());
            reporter(note.lineage()).copied(Math.max(copiedRows, rowsInFiles()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public Stored connect(ScopeStart start) {
        admin().requireLineage(start.lineage());
        tip = admin().tip().orElse(null);
        if (tip != null
                && !start.afresh()
                && !requireNonNull(start.fence())
                        .backupPositions()
                        .contains(tip.manifest().end().position())) {
            // Transactions that we must skip would not be stamped as replayed.
            throw new PenstockException(
                    ErrorCode.UNREACHABLE,
                    "Cannot resume yet: another job has just written to the backup in %s. Stop that job."
                            .formatted(settings.access().location()));
        }
        Manifest.End end = draftAfter(tip, start).manifest().end();
        return new Stored(
                tip == null && restored.draft() == null ? null : end.position(),
                end.horizon(),
                0,
                start.afresh() ? 0 : end.release());
    }

    @Override
    public void start(ScopeStart start, SinkPosition position) {
        SinkProgress.Fence fence = requireNonNull(start.fence());
        admin().writeWithin(Term.ofEpoch(fence.epoch()));
        Reporter reports = reporter(start.lineage());
        reports.resumed(
                fence.epoch(),
                rowsInFiles(),
                start.afresh()
                        ? List.of()
                        : fence.positions().stream().map(positions::parse).toList());
        writer = new ChainWriter(
                settings,
                context,
                admin().backup(),
                reports,
                positions.parse(start.position()),
                start,
                position,
                tip,
                draftAfter(tip, start));
    }

    @Override
    public void follow(Scope plans) {
        writer().follow(plans);
    }

    @Override
    public void startCopies(Element.CopyStart start) {
        writer().startCopies(start);
    }

    @Override
    public void copy(Element.Copied row) {
        writer().copy(row);
    }

    @Override
    public void endChunk(Element.ChunkEnd end) {
        writer().endChunk(end.number());
    }

    @Override
    public void begin(Transaction transaction) {
        writer().begin();
    }

    @Override
    public void write(Element.Write write) {
        writer().write(write);
    }

    @Override
    public void truncate(long table) {
        writer().truncate(table);
    }

    @Override
    public void noteReadBack() {
        writer().noteReadBack();
    }

    @Override
    public void commit(Commit commit) {
        writer().finish(commit);
    }

    @Override
    public void beginRelease(long number, boolean isCopy) {
        requireNonNull(reporter).countAsCopied(isCopy);
        writer().beginRelease(number);
    }

    @Override
    public void endRelease() {
        requireNonNull(reporter).countAsCopied(false);
        writer().endRelease();
    }

    @Override
    public long idle() {
        return writer == null ? NO_MORE_WORK : writer().idle();
    }

    @Override
    public void publish() {
        Optional.ofNullable(writer).ifPresent(ChainWriter::closeWindow);
    }

    @Override
    public void flush() {
        Optional.ofNullable(writer).ifPresent(ChainWriter::finishFiles);
    }

    @Override
    public byte[] checkpoint(@Nullable String savepoint) {
        Draft draft = writer == null ? restored.draft() : writer().checkpoint(savepoint);
        if (writer != null && savepoint != null) {
            upkeep.runBriefly();
        } else if (writer != null) {
            upkeep.startIfDue();
        }
        return Json.write(new BackupState(BackupState.FORMAT, draft == null ? copied : List.of(), draft));
    }

    @Override
    public Map<String, Long> gauges() {
        ChainWriter open = writer;
        return open == null ? Map.of() : Map.of(WINDOW, open.newestWindow(), OPEN_MILLIS, open.openMillis());
    }

    @Override
    public void close() {
        upkeep.close();
        Optional.ofNullable(writer).ifPresent(ChainWriter::close);
        Optional.ofNullable(admin).ifPresent(BackupAdmin::close);
    }

    /** Returns the checkpoint's own window, unless that has been published since: its files are then listed already, or never will be. */
    private Draft draftAfter(@Nullable Link tip, ScopeStart start) {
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
                                settings.origin(start.lineage()),
                                new Manifest.End(
                                        start.position(),
                                        start.horizon(),
                                        false,
                                        start.point().notes()),
                                start.plans(),
                                copied.stream()
                                        .filter(file -> start.plans().has(TableName.parse(file.table())))
                                        .toList())
                        : WindowStarts.after(
                                tip, tip.manifest().definition(), tip.manifest().tables()),
                0,
                false,
                Unstored.NOTHING,
                List.of(),
                List.of());
    }

    private long rowsInFiles() {
        return copied.stream().mapToLong(FileEntry::rows).sum();
    }

    private ChainWriter writer() {
        return requireNonNull(writer);
    }

    private BackupAdmin admin() {
        if (admin == null) {
            admin = new BackupAdmin(settings, context.waits().apply(WaitMeter.Party.STORE));
        }
        return admin;
    }

    private Reporter reporter(String lineage) {
        if (reporter == null) {
            reporter = new Reporter(admin().backup(), lineage, settings.alone());
        }
        return reporter;
    }
}
