package io.penstock.sinks.backup.window;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.Backup;
import io.penstock.backup.Label;
import io.penstock.backup.Link;
import io.penstock.backup.manifest.Manifest;
import io.penstock.backup.manifest.SchemaRecord;
import io.penstock.backup.parquet.Operation;
import io.penstock.backup.parquet.StoredCommit;
import io.penstock.backup.write.Unstored;
import io.penstock.backup.write.WindowStarts;
import io.penstock.backup.write.WindowWriter;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Position;
import io.penstock.model.position.Transaction;
import io.penstock.model.row.Row;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Move;
import io.penstock.model.stream.ScopeStart;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.backup.admin.BackupSettings;
import io.penstock.sinks.backup.admin.Reporter;
import io.penstock.sinks.destination.LogSink;
import io.penstock.sinks.destination.SinkContext;
import io.penstock.sinks.destination.SinkPosition;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Turns the ordered log into windows. A transaction with nothing for the scope gets a commit only where a window needs one. A live
 * commit is a restore point only once a later look at the source's catalog has found no DDL that changed rows without events.
 */
public final class ChainWriter implements AutoCloseable {
    private static final int MAX_UNCONFIRMED_COMMITS = 100_000;
    private static final long POLL_MILLIS = 50;

    private final BackupSettings settings;
    private final SinkContext context;
    private final Backup backup;
    private final Reporter reporter;
    private final SinkPosition standing;
    private final RecordedTables tables;
    private final WindowClock clock;
    private final StructureNews structure;
    private final boolean positionFollowsRows;
    private SchemaRecords schemas;
    private WindowWriter window;
    private volatile @Nullable Link parent;
    private RecordedTables.News news = RecordedTables.News.NONE;
    private Scope followed;
    private String notes;

    private boolean endIsRecorded;
    private Confirmation confirmation = Confirmation.GIVEN;
    // This is null once the stream has come to where the backup was ahead of it.
    private @Nullable Position streamBehind;
    private boolean readBack;
    // This says whether every table of the open window is current.
    private boolean whole;
    private long chunks;
    private boolean holdsChunks;
    private long release;
    private boolean inTransaction;
    private boolean liveBeforeRelease;
    // After a start, the linker makes good what an undone run may have written.
    private boolean releasesAreUnsure = true;
    // While there are any re-copies, the window stays open and has no live commit.
    private @Nullable Recopies recopies;
    // The chain may have no restore point yet, so its next one is published at once.
    private boolean awaitsRestorePoint;

    /** The parent is null for the first window. The stream starts at the position, which is before the sink's if that is ahead. */
    public ChainWriter(
            BackupSettings settings,
            SinkContext context,
            Backup backup,
            Reporter reporter,
            Position stream,
            ScopeStart start,
            SinkPosition standing,
            @Nullable Link parent,
            Draft draft) {
        Manifest manifest = draft.manifest();
        this.settings = settings;
        this.context = context;
        this.backup = backup;
        this.reporter = reporter;
        this.standing = standing;
        this.followed = start.plans();
        // Until the stream's scope is taken in, the open window has the tables that it began with.
        this.whole = followed.isWhole()
                && ScopeDefinition.parse(manifest.definition()).isWhole();
        this.tables = new RecordedTables(followed, manifest);
        this.positionFollowsRows = manifest.origin().capabilities().cdcPositionCommitsAfterRows();
        this.parent = parent;
        this.notes = start.point().notes();
        this.clock = new WindowClock(draft);
        this.structure = new StructureNews(
                settings.features(), context, standing, parent == null ? List.of() : parent.structure());
        this.endIsRecorded = draft.endIsRecorded();
        this.chunks = manifest.end().chunks();
        this.holdsChunks = parent != null && chunks > parent.manifest().end().chunks();
        this.release = start.afresh() ? 0 : manifest.end().release();
        this.awaitsRestorePoint = parent == null || !parent.manifest().end().live();
        this.streamBehind = stream.contains(standing.position()) ? null : stream;
        this.schemas = new SchemaRecords(draft);
        this.window = new WindowWriter(backup, manifest, draft.unstored(), draft.unconfirmed());
        noteRecopies(draft.recopied());
        if (start.point().checked()) {
            // The look at the catalog has been for every table that is not awaited.
            settle(followed.awaited().isEmpty());
        } else {
            confirmation = Confirmation.AWAITED;
        }
        if (start.afresh() && parent != null) {
            // The chain's old position means nothing to this log, so no later start may find it.
            startWindowIfChanged();
            publish();
        }
        endCopies();
        report(true);
    }

    /** This is called between transactions. */
    public void closeWindow() {
        noteStructure();
        if (holdsAnything()) {
            publish();
            endCopies();
        }
    }

    /** Does as {@link LogSink#idle} does. */
    public long idle() {
        if (recopies != null) {
            endCopies();
            report(recopies == null);
        }
        return recopies != null && recopies.isAbridging() ? POLL_MILLIS : LogSink.NO_MORE_WORK;
    }

    /** This is called between transactions. A savepoint, which is given by its path, closes the window and labels it. */
    public Draft checkpoint(@Nullable String savepoint) {
        if (savepoint != null) {
            closeWindow();
            Label.of(
                            savepoint,
                            requireNonNull(parent),
                            Objects.requireNonNullElse(streamBehind, standing.position())
                                    .text(),
                            streamBehind == null
                                    && isLive()
                                    && requireNonNull(parent).manifest().end().live())
                    .write(backup);
        }
        report(true);
        Unstored carried = window.carry();
        return new Draft(
                window.soFar(end(), clock.lastCommitMillis(), clock.currentAsOfMillis()),
                clock.firstAdvanceMillis(),
                endIsRecorded,
                carried,
                List.copyOf(window.unconfirmed()),
                recopies == null ? List.of() : recopies.tables());
    }

    /** Returns the newest closed window, or -1 before the first. Any thread may call this. */
    public long newestWindow() {
        return Optional.ofNullable(parent).map(Link::window).orElse(-1L);
    }

    /** Returns for how long there has been something that no closed window holds. Any thread may call this. */
    public long openMillis() {
        return clock.openMillis();
    }

    @Override
    public void close() {
        Optional.ofNullable(recopies).ifPresent(Recopies::close);
        window.close();
    }

    /** Stores the files that it has open, to free the memory. */
    public void finishFiles() {
        window.finishFiles();
    }

    public void follow(Scope scope) {
        tables.follow(scope);
        followed = scope;
        if (!scope.isWhole()) {
            settle(confirmation == Confirmation.GIVEN);
            whole = false;
        }
        endCopies();
        report(true);
    }

    /** A window is published at once, so that the chain says which copy it holds from here on. It leaves old rows that may be of use to the next. */
    public void startCopies(Element.CopyStart start) {
        follow(start.plans());
        startWindowIfChanged();
        notes = start.notes();
        List<TablePlan> alike = new ArrayList<>();
        for (TablePlan table : start.tables()) {
            if (requireNonNull(parent)
                    .manifest()
                    .hasAlike(window.begun().table(table.name().toString()).orElseThrow())) {
                alike.add(table);
            } else {
                truncate(table.id());
            }
        }
        commitInPlace(SchemaRecord.Cause.DDL);
        publish();
        if (!alike.isEmpty()) {
            alike.forEach(table -> truncate(table.id()));
            commitInPlace(SchemaRecord.Cause.DDL);
            noteRecopies(alike.stream().map(table -> table.name().toString()).toList());
        }
    }

    private void noteRecopies(List<String> labels) {
        recopies = labels.isEmpty()
                ? null
                : new Recopies(settings.access(), context, requireNonNull(parent), window.begun(), labels);
        tables.prolongCopies(recopies != null);
    }

    public void copy(Element.Copied row) {
        if (!window.isInTransaction()) {
            startWindowIfChanged();
        }
        long table = row.key().table();
        window.addChange(touch(table), Operation.INSERT, tables.inShape(table, row.row()));
        reporter.recopied();
    }

    /** The window then stays open until the copy is over, if it can: a copy is begun again if the chain has chunks that no checkpoint covers. */
    public void endChunk(long number) {
        chunks = number;
        holdsChunks = true;
        commitInPlace(SchemaRecord.Cause.FIRST_TOUCH);
        report(false);
    }

    public void begin() {
        inTransaction = true;
        readBack = false;
        startWindowIfChanged();
    }

    public void beginRelease(long number) {
        if (!inTransaction) {
            liveBeforeRelease = isLive();
            startWindowIfChanged();
        }
        // Only in such a commit does a follower expect an insert of a row that it has.
        readBack |= releasesAreUnsure || !isLive();
        releasesAreUnsure = !isLive();
        release = number;
    }

    public void endRelease() {
        boolean urgent = news.urgent();
        if (window.isInTransaction() || news.any() || (isLive() && !liveBeforeRelease)) {
            commitInPlace(SchemaRecord.Cause.FIRST_TOUCH);
        }
        endCopies();
        publishIfDue(urgent && holdsAnything());
    }

    public void truncate(long id) {
        window.addTruncate(touch(id));
    }

    /** The end of a copy is a window of its own, since a quiet source may have no further commit with which to go live. */
    private void endCopies() {
        if (recopies != null
                && (recopies.isAbridging() || recopies.haveEnded(followed, standing))
                && recopies.advance(window, this::storedDraft, openMillis())) {
            publish();
        }
        if (recopies == null && streamBehind == null && tables.hasEndedCopies()) {
            startWindowIfChanged();
            commitInPlace(SchemaRecord.Cause.DDL);
            publish();
        }
    }

    /** Commits at the position that the log has reached. */
    private void commitInPlace(SchemaRecord.Cause cause) {
        String position = standing.position().text();
        schemas.addOnceTo(window, news.reshaped(), cause, position);
        news = RecordedTables.News.NONE;
        window.addUnconfirmedCommit(position, clock.knownMillis(), 0, isLive(), true);
        endIsRecorded = true;
        clock.noteAdvance();
    }

    /** A new index is worth a window, even if the log has not moved. */
    private void noteStructure() {
        if (structure.look(followed)) {
            clock.noteAdvance();
        }
    }

    private boolean isLive() {
        return whole && standing.isPastHorizon();
    }

    private void report(boolean atOnce) {
        reporter.reached(
                standing.position(),
                isLive() && !(settings.alone() && structure.isAwaited()),
                clock.currentAsOfMillis(),
                atOnce);
    }

    /** Starts a new window if the columns have changed, so that all of a window's rows have its manifest's columns. The one before ends as it was, live or not. */
    private void startWindowIfChanged() {
        boolean prolonged = recopies != null;
        news = tables.catchUp();
        if (news.any() && holdsAnything()) {
            publish();
        } else if (news.any()) {
            openNext();
        }
        whole = followed.isWhole() && !prolonged;
    }

    /** A precaution is for a target that may hold rows of a chunk which no checkpoint covers. A backup lists none. */
    public void write(Element.Write write) {
        if (write.move() == Move.NONE) {
            return;
        }
        TablePlan table = touch(write.key().table());
        Row row = write.row();
        if (row == null) {
            window.addDelete(table, write.key());
        } else {
            window.addChange(
                    table,
                    write.move() == Move.IN ? Operation.INSERT : Operation.UPDATE,
                    tables.inShape(table.id(), row));
        }
        reporter.moved(write.move());
    }

    public void noteReadBack() {
        readBack = true;
    }

    private TablePlan touch(long id) {
        TablePlan table = tables.plan(id);
        schemas.touch(table);
        return table;
    }

    public void finish(LogSink.Commit commit) {
        Transaction transaction = commit.transaction();
        boolean skipping = commit.skipped();
        inTransaction = false;
        notes = Objects.requireNonNullElse(commit.notes(), notes);
        clock.noteCurrentAsOf(transaction.currentAsOfMillis());
        if (!skipping) {
            record(commit);
        }
        if (transaction.confirmed() && (streamBehind == null || !skipping)) {
            confirm();
        } else if (!skipping && confirmation == Confirmation.GIVEN) {
            confirmation = Confirmation.AWAITED;
        }
        if (streamBehind != null) {
            Position stream = streamBehind.plus(transaction);
            streamBehind = stream.contains(standing.position()) ? null : stream;
        }
        endCopies();
        publishIfDue(news.urgent());
        news = RecordedTables.News.NONE;
    }

    private void publishIfDue(boolean urgent) {
        noteStructure();
        boolean restorable = awaitsRestorePoint && isLive() && holdsAnything();
        if (restorable
                || urgent
                || (clock.hasAdvanced()
                        && !holdsChunks
                        && recopies == null
                        && settings.rollover().isDue(window, openMillis()))) {
            publish();
        } else if (window.unconfirmed().size() >= MAX_UNCONFIRMED_COMMITS) {
            look();
        }
        report(restorable);
    }

    private void record(LogSink.Commit commit) {
        Transaction transaction = commit.transaction();
        Position before = commit.before();
        boolean wentLive = commit.passedHorizon() && whole;
        boolean hasChanges = window.isInTransaction();
        clock.noteCommit(transaction.commitMillis());
        window.countLogEvents(transaction.logEvents());
        Position anchor = positionFollowsRows || !hasChanges ? standing.position() : before;
        if (hasChanges || news.any()) {
            schemas.addTo(window, news.reshaped(), anchor.text());
        }
        boolean endsAtAnchor = !news.reshaped().isEmpty() && !hasChanges && !positionFollowsRows;
        endIsRecorded = endsAtAnchor || hasChanges || wentLive;
        if (endIsRecorded && !endsAtAnchor) {
            window.addUnconfirmedCommit(
                    standing.position().text(), clock.knownMillis(), transaction.logEvents(), isLive(), readBack);
        }
    }

    private void confirm() {
        if (confirmation == Confirmation.REFUSED && isLive() && !endIsRecorded && holdsAnything()) {
            window.addUnconfirmedCommit(standing.position().text(), clock.knownMillis(), 0, true, false);
            endIsRecorded = true;
        }
        settle(true);
    }

    /** Looks at the catalog for commits that cannot wait for the log reader's next look. The source is spared if none of them is live. */
    private void look() {
        boolean matters = isLive() || window.unconfirmed().stream().anyMatch(StoredCommit::live);
        settle(confirmation == Confirmation.GIVEN
                || (matters && settings.catalog().isClean(followed, notes)));
    }

    private void settle(boolean confirmed) {
        window.settle(confirmed);
        confirmation = confirmed ? Confirmation.GIVEN : Confirmation.REFUSED;
    }

    private boolean holdsAnything() {
        return parent == null || clock.hasAdvanced();
    }

    private void publish() {
        if (!endIsRecorded) {
            window.addUnconfirmedCommit(standing.position().text(), clock.knownMillis(), 0, isLive(), false);
        }
        look();
        structure.look(followed);
        window.describe(structure.newest());
        Optional<Link> published = recopies == null
                ? window.publish(end(), clock.knownMillis(), clock.currentAsOfMillis())
                : recopies.publish(backup, window, storedDraft(), ScopeDefinition.parse(tables.definition()));
        parent = published.orElseThrow(() -> new PenstockException(
                ErrorCode.FENCED,
                "Cannot write window %d to the backup in %s: another job has written it first, or its parent is gone. Leave this one stopped."
                        .formatted(window.begun().window(), backup.location())));
        if (recopies != null) {
            noteRecopies(List.of());
        }
        clock.notePublished();
        structure.notePublished(parent.structure());
        endIsRecorded = false;
        holdsChunks = false;
        awaitsRestorePoint &= !isLive();
        openNext();
    }

    /** Returns the draft of a window without a live commit, none of which need wait to be confirmed. */
    private Manifest storedDraft() {
        window.settle(false);
        return window.draft(end(), clock.knownMillis(), clock.currentAsOfMillis());
    }

    private void openNext() {
        window.close();
        window = new WindowWriter(
                backup, WindowStarts.after(requireNonNull(parent), tables.definition(), tables.stored()));
        schemas = new SchemaRecords();
    }

    private Manifest.End end() {
        return new Manifest.End(
                standing.position().text(),
                standing.horizon().text(),
                isLive() && confirmation == Confirmation.GIVEN,
                notes,
                chunks,
                release,
                0);
    }
}
