package io.penstock.sinks.backup;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.Backup;
import io.penstock.backup.Label;
import io.penstock.backup.Link;
import io.penstock.backup.WindowStarts;
import io.penstock.backup.WindowWriter;
import io.penstock.backup.manifest.FileEntry;
import io.penstock.backup.manifest.Manifest;
import io.penstock.backup.manifest.SchemaRecord;
import io.penstock.backup.parquet.Operation;
import io.penstock.backup.parquet.StoredCommit;
import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import io.penstock.model.Position;
import io.penstock.model.Transaction;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Move;
import io.penstock.model.table.Scope;
import io.penstock.model.table.ScopeDefinition;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.SinkPosition;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Turns the ordered log into windows. A transaction with nothing for the scope gets a commit only where a window needs one. A live
 * commit is a restore point only once a later look at the source's catalog has found no DDL that changed rows without events.
 */
final class ChainWriter implements AutoCloseable {
    private static final int MAX_UNCONFIRMED_COMMITS = 100_000;

    /** Of the position that the window has reached. */
    private enum Confirmation {
        GIVEN,
        AWAITED,
        /** A look has failed, so the next confirmation needs a commit to show it. */
        REFUSED
    }

    private final BackupSettings settings;
    private final Backup backup;
    private final Reporter reporter;
    private final SinkPosition standing;
    private final RecordedTables tables;
    private final boolean positionFollowsRows;
    private final Set<Long> touched = new HashSet<>();
    private final List<String> newlyTouched = new ArrayList<>();
    private WindowWriter window;
    private volatile @Nullable Link parent;
    private RecordedTables.News news = RecordedTables.News.NONE;
    private Scope followed;
    private String notes;
    private long millis;
    private long currentAsOfMillis;
    private volatile long firstAdvanceMillis;
    private boolean endIsRecorded;
    private Confirmation confirmation = Confirmation.GIVEN;
    // Null once the stream has come to where the backup was ahead of it.
    private @Nullable Position streamBehind;
    private @Nullable Transaction open;
    private boolean skipping;
    private boolean readBack;

    /** The parent is null for the first window. */
    ChainWriter(
            BackupSettings settings,
            Backup backup,
            Reporter reporter,
            Position.Format positions,
            Element.Resume resume,
            @Nullable Link parent,
            Draft draft) {
        Manifest manifest = draft.manifest();
        this.settings = settings;
        this.backup = backup;
        this.reporter = reporter;
        this.standing = resume.afresh()
                ? new SinkPosition(positions, resume.position(), resume.horizon())
                : new SinkPosition(
                        positions, manifest.end().position(), manifest.end().horizon());
        this.followed = resume.scope();
        // Until the stream's scope is taken in, the open window has the tables that it began with.
        standing.follow(followed, ScopeDefinition.parse(manifest.definition()));
        this.tables = new RecordedTables(resume.scope(), manifest);
        this.positionFollowsRows = manifest.origin().capabilities().cdcPositionCommitsAfterRows();
        this.parent = parent;
        this.notes = resume.notes();
        this.millis = manifest.times().lastCommit();
        this.currentAsOfMillis = manifest.times().currentAsOf();
        this.firstAdvanceMillis = draft.firstAdvanceMillis();
        this.endIsRecorded = draft.endIsRecorded();
        Position stream = positions.parse(resume.position());
        this.streamBehind = stream.contains(standing.position()) ? null : stream;
        if (!standing.position().contains(stream)) {
            throw settings.diverged("it ends at %s, before the checkpoint's %s"
                    .formatted(manifest.end().position(), resume.position()));
        }
        manifest.filesOf(FileEntry.Kind.CHANGES)
                .forEach(file -> touched.add(
                        manifest.table(file.table()).orElseThrow().plan().id()));
        this.window = new WindowWriter(backup, manifest, draft.unconfirmed());
        // The log has been opened, which takes a look at the catalog for every table that is not awaited.
        settle(followed.isWhole());
        if (resume.afresh() && parent != null) {
            // The chain's old position means nothing to this log, so no later start may find it.
            startWindowIfChanged();
            publish();
        }
        reporter.reached(standing, currentAsOfMillis, true);
    }

    void accept(Element element) {
        if (element instanceof Element.Write write) {
            if (!skipping) {
                write(write);
            }
        } else if (element instanceof Element.Horizon raised && !skipping) {
            noteReadBack(raised.position());
        } else if (element instanceof Element.Begin begin) {
            begin(begin.transaction());
        } else if (element instanceof Element.Commit commit) {
            notes = Objects.requireNonNullElse(commit.notes(), notes);
            finish(requireNonNull(open));
        } else if (element instanceof Element.Schema schema) {
            follow(schema.scope());
        } else if (element instanceof Element.Recopy recopy) {
            beginRecopy(recopy.scope());
        } else if (element instanceof Element.Recopied copied) {
            window.addChange(touch(copied.key().table()), Operation.INSERT, copied.row());
            reporter.recopied();
        } else if (element instanceof Element.RecopyEnd end) {
            finishRecopy(end);
        } else if (element instanceof Element.Truncate truncate && !skipping) {
            TablePlan table = touch(truncate.table());
            window.addChange(table, Operation.TRUNCATE, StoredRow.ofTruncate(table));
        }
    }

    /** Between transactions. A savepoint, which is given by its path, closes the window and labels it. */
    Draft checkpoint(@Nullable String savepoint) {
        if (open != null) {
            throw new IllegalStateException("A checkpoint fell inside a transaction; it must be aligned");
        }
        if (savepoint != null) {
            if (holdsAnything()) {
                publish();
            }
            Label.of(
                            savepoint,
                            requireNonNull(parent),
                            Objects.requireNonNullElse(streamBehind, standing.position())
                                    .text(),
                            streamBehind == null
                                    && standing.isLive()
                                    && requireNonNull(parent).manifest().end().live())
                    .write(backup);
        }
        reporter.reached(standing, currentAsOfMillis, true);
        return new Draft(
                window.draft(end(), millis, currentAsOfMillis),
                firstAdvanceMillis,
                endIsRecorded,
                List.copyOf(window.unconfirmed()));
    }

    /** From any thread: the newest that is closed, or -1 before the first. */
    long newestWindow() {
        return Optional.ofNullable(parent).map(Link::window).orElse(-1L);
    }

    /** From any thread: for how long there has been something that no closed window holds. */
    long openMillis() {
        long since = firstAdvanceMillis;
        return since == 0 ? 0 : System.currentTimeMillis() - since;
    }

    @Override
    public void close() {
        window.close();
    }

    /** Stores the files that it has open, to free the memory. */
    void relieve() {
        window.finishFiles();
    }

    private void follow(Scope scope) {
        tables.follow(scope);
        if (!scope.isWhole()) {
            settle(confirmation == Confirmation.GIVEN);
            standing.follow(scope);
            reporter.reached(standing, currentAsOfMillis, true);
        }
        followed = scope;
    }

    /** A new copy is a window of its own: one commit, at the position that the log has reached. */
    private void beginRecopy(Scope scope) {
        skipping = false;
        follow(scope);
        startWindowIfChanged();
    }

    private void finishRecopy(Element.RecopyEnd end) {
        standing.raiseHorizon(end.horizon());
        notes = end.notes();
        newlyTouched.forEach(table -> window.addSchemaRecord(new SchemaRecord(
                table, SchemaRecord.Cause.DDL, standing.position().text())));
        newlyTouched.clear();
        window.addUnconfirmedCommit(standing.position().text(), knownMillis(), 0, standing.isLive(), true);
        endIsRecorded = true;
        publish();
        news = RecordedTables.News.NONE;
        reporter.reached(standing, currentAsOfMillis, true);
    }

    private void begin(Transaction transaction) {
        open = transaction;
        skipping = standing.contains(transaction);
        readBack = false;
        news = RecordedTables.News.NONE;
        if (!skipping) {
            startWindowIfChanged();
        }
    }

    /** So that all of a window's rows have its manifest's columns. The one before ends as it was, live or not. */
    private void startWindowIfChanged() {
        news = tables.catchUp();
        if (news.any() && holdsAnything()) {
            publish();
        } else if (news.any()) {
            openNext();
        }
        standing.follow(followed);
    }

    /** A precaution is for a target that may hold rows of a chunk which no checkpoint covers. A backup lists none. */
    private void write(Element.Write write) {
        String horizon = write.horizon();
        if (horizon != null) {
            noteReadBack(horizon);
        }
        if (write.move() != Move.NONE) {
            TablePlan table = touch(write.key().table());
            window.addChange(table, StoredRow.operationOf(write), StoredRow.of(table, write));
            reporter.moved(write.move());
        }
    }

    private void noteReadBack(String horizon) {
        standing.raiseHorizon(horizon);
        readBack = true;
    }

    private TablePlan touch(long id) {
        TablePlan table = tables.plan(id);
        if (touched.add(id)) {
            newlyTouched.add(table.name().toString());
        }
        return table;
    }

    private void finish(Transaction transaction) {
        open = null;
        currentAsOfMillis = Math.max(currentAsOfMillis, transaction.currentAsOfMillis());
        if (!skipping) {
            record(transaction);
        }
        if (transaction.confirmed() && (streamBehind == null || !skipping)) {
            confirm();
        } else if (!skipping && confirmation == Confirmation.GIVEN) {
            confirmation = Confirmation.AWAITED;
        } else if (window.unconfirmed().size() >= MAX_UNCONFIRMED_COMMITS) {
            look();
        }
        if (streamBehind != null) {
            Position stream = streamBehind.plus(transaction);
            streamBehind = stream.contains(standing.position()) ? null : stream;
        }
        // The first window ends as soon as it can be restored.
        boolean first = parent == null && standing.isLive();
        if (first
                || news.urgent()
                || (firstAdvanceMillis != 0 && settings.rollover().isDue(window, openMillis()))) {
            publish();
        }
        reporter.reached(standing, currentAsOfMillis, first);
    }

    private void record(Transaction transaction) {
        Position before = standing.position();
        boolean wentLive = standing.advance(transaction);
        boolean hasChanges = window.isInTransaction();
        // Times never run backwards, so that those up to any moment are a prefix of the chain.
        millis = Math.max(millis, transaction.commitMillis());
        if (firstAdvanceMillis == 0) {
            firstAdvanceMillis = System.currentTimeMillis();
        }
        window.countLogEvents(transaction.logEvents());
        Position anchor = positionFollowsRows || !hasChanges ? standing.position() : before;
        news.reshaped()
                .forEach(table ->
                        window.addSchemaRecord(new SchemaRecord(table, SchemaRecord.Cause.DDL, anchor.text())));
        newlyTouched.forEach(table ->
                window.addSchemaRecord(new SchemaRecord(table, SchemaRecord.Cause.FIRST_TOUCH, anchor.text())));
        newlyTouched.clear();
        boolean endsAtAnchor = !news.reshaped().isEmpty() && !hasChanges && !positionFollowsRows;
        endIsRecorded = endsAtAnchor || hasChanges || wentLive;
        if (endIsRecorded && !endsAtAnchor) {
            window.addUnconfirmedCommit(
                    standing.position().text(), knownMillis(), transaction.logEvents(), standing.isLive(), readBack);
        }
    }

    private void confirm() {
        if (confirmation == Confirmation.REFUSED && standing.isLive() && !endIsRecorded && holdsAnything()) {
            window.addUnconfirmedCommit(standing.position().text(), knownMillis(), 0, true, false);
            endIsRecorded = true;
        }
        settle(true);
    }

    /** For commits that cannot wait for the log reader's next look. The source is spared if none of them is live. */
    private void look() {
        boolean matters = standing.isLive() || window.unconfirmed().stream().anyMatch(StoredCommit::live);
        settle(confirmation == Confirmation.GIVEN
                || (matters && settings.catalog().isClean(followed, notes)));
    }

    private void settle(boolean confirmed) {
        window.settle(confirmed);
        confirmation = confirmed ? Confirmation.GIVEN : Confirmation.REFUSED;
    }

    private boolean holdsAnything() {
        return parent == null || firstAdvanceMillis != 0;
    }

    private void publish() {
        if (!endIsRecorded) {
            window.addUnconfirmedCommit(standing.position().text(), knownMillis(), 0, standing.isLive(), false);
        }
        look();
        parent = window.publish(end(), knownMillis(), currentAsOfMillis)
                .orElseThrow(() -> new PenstockException(
                        ErrorCode.FENCED,
                        "Cannot write window %d to the backup in %s: another job has written it first, or its parent is gone. Leave this one stopped."
                                .formatted(window.begun().window(), backup.location())));
        firstAdvanceMillis = 0;
        endIsRecorded = false;
        openNext();
    }

    private void openNext() {
        window.close();
        window = new WindowWriter(
                backup, WindowStarts.after(requireNonNull(parent), tables.definition(), tables.stored()));
        touched.clear();
    }

    /** A copy of a quiet source can end before the log has told any time. */
    private long knownMillis() {
        if (millis == 0) {
            millis = currentAsOfMillis != 0 ? currentAsOfMillis : System.currentTimeMillis();
        }
        return millis;
    }

    private Manifest.End end() {
        return new Manifest.End(
                standing.position().text(),
                standing.horizon().text(),
                standing.isLive() && confirmation == Confirmation.GIVEN,
                notes);
    }
}
