package io.penstock.sources.mysql.log;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.model.access.Endpoint;
import io.penstock.model.position.Transaction;
import io.penstock.model.scope.Scope;
import io.penstock.sources.engine.LogReader;
import io.penstock.sources.engine.LogStart;
import io.penstock.sources.mysql.binlog.Event;
import io.penstock.sources.mysql.binlog.GtidEvent;
import io.penstock.sources.mysql.binlog.QueryEvent;
import io.penstock.sources.mysql.binlog.XaPrepareEvent;
import io.penstock.sources.mysql.binlog.value.Bytes;
import io.penstock.sources.mysql.rows.Layouts;
import io.penstock.sources.mysql.rows.RowSpool;
import io.penstock.sources.mysql.shared.position.BinlogCursor;
import io.penstock.sources.mysql.shared.position.Bookmark;
import io.penstock.sources.mysql.shared.position.FileTracker;
import io.penstock.sources.mysql.shared.position.LogHead;
import io.penstock.sources.mysql.shared.position.MysqlPosition;
import io.penstock.sources.mysql.shared.position.TransactionMark;
import io.penstock.sources.mysql.shared.query.Charsets;
import io.penstock.sources.mysql.shared.statement.CapturedTables;
import io.penstock.sources.mysql.shared.statement.CatalogProof;
import io.penstock.sources.mysql.shared.statement.LoggedStatement;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Turns the binlog's events into committed transactions. After a restart it reads again, without delivering, from the
 * oldest XA transaction that was still prepared.
 */
final class TransactionAssembler implements AutoCloseable {
    /** The transaction that is being read. */
    private static final class Open {
        private final GtidEvent gtid;
        private final Map<String, Long> savepoints = new HashMap<>();
        private boolean begun;
        private long events = 1;
        private long xa;

        Open(GtidEvent gtid) {
            this.gtid = gtid;
            this.begun = gtid.begun();
        }
    }

    private final Endpoint source;
    private final Path spillDirectory;
    private final LogNotes started;
    private final MysqlPosition delivered;
    private final CapturedTables captured;
    private final Layouts layouts;
    private final StatementTexts texts;
    private final StatementHandler statements;
    private final UnloggedChanges unlogged;
    private final FileTracker files;
    private final PreparedXa prepared;
    private BinlogCursor cursor;
    private RowSpool rows;
    private @Nullable Open open;
    // A server that was asked by GTID skips what we have without a sign, so only a transaction shows where the stream
    // is.
    private boolean placed;

    TransactionAssembler(
            Session session,
            LogHead head,
            Charsets charsets,
            Scope scope,
            LogStart start,
            boolean byBookmark,
            Path spillDirectory)
            throws SQLException {
        this.source = session.endpoint();
        this.spillDirectory = spillDirectory;
        this.started = LogNotes.parse(start.notes());
        this.delivered = MysqlPosition.parse(start.position());
        this.captured = new CapturedTables(session, head::now, scope, started.cascades());
        this.texts = new StatementTexts(session, charsets);
        this.files = byBookmark ? new FileTracker(started.restart().bookmark()) : new FileTracker(head.server());
        LogAhead ahead = new LogAhead(session, files, texts, captured, delivered);
        CatalogProof proof = new CatalogProof(session, captured, ahead);
        Baseline baseline = started.baseline().on(head.server());
        ReplacedTables replaced = new ReplacedTables(session, ahead, scope, baseline);
        this.unlogged = new UnloggedChanges(session, new LogGaps(session, head, files, scope, baseline), replaced);
        this.statements = new StatementHandler(session, captured, ahead, proof, replaced);
        this.layouts = new Layouts(captured, proof, charsets, MysqlConnector.isMariaDb(session), replaced::opened);
        this.placed = byBookmark;
        this.prepared = new PreparedXa(started.emptyXa(), !scope.isWhole());
        this.cursor = started.restart();
        this.rows = new RowSpool(spillDirectory);
        if (byBookmark) {
            // A scope can go live as soon as the log is open.
            replaced.requireLogged(replaced.read());
        }
    }

    LogNotes notes() {
        return new LogNotes(
                started.database(),
                prepared.oldest().orElse(cursor),
                started.settled(),
                prepared.emptyOnes(),
                captured.cascades(),
                unlogged.baseline());
    }

    /** @param nowMillis the source's time, for a heartbeat */
    void accept(Event event, LongSupplier nowMillis, LogReader.Listener listener) {
        Event.Kind kind = event.kind();
        if (placed && files.endsInCrash(event)) {
            unlogged.crashedIn(files.place().file());
            // The server has rolled back what it was writing.
            open = null;
            rows.close();
        } else if (open == null && (kind == Event.Kind.GTID || kind == Event.Kind.HEARTBEAT) && unlogged.isDue()) {
            look(kind == Event.Kind.GTID ? event.seconds() * 1000 : nowMillis.getAsLong(), listener);
        }
        files.follow(event);
        switch (kind) {
            case HEARTBEAT -> idle(nowMillis.getAsLong(), listener);
            case ROTATE, STOP, COMPRESSED_TRANSACTION -> {}
            case FORMAT -> requireSameFile();
            case GTID -> begin(GtidEvent.of(event));
            default -> within(event, listener);
        }
    }

    /** See {@code EventReceiver.needsAllOf}. */
    boolean needsAllOf(Event start, boolean fits) {
        return start.kind() == Event.Kind.ROWS
                ? layouts.of(start)
                        .filter(layout -> layout.needsAllOf(start, fits))
                        .isPresent()
                : start.kind() != Event.Kind.OTHER;
    }

    /** See {@code EventReceiver.withoutLargeValues}. */
    Event withoutLargeValues(Event start, InputStream body) throws IOException {
        return layouts.of(start).orElseThrow().withoutLargeValues(start, body);
    }

    @Override
    public void close() {
        rows.close();
        prepared.close();
    }

    private void look(long millis, LogReader.Listener listener) {
        unlogged.look(cursor.position().union(delivered)).ifPresent(neverLogged -> {
            TransactionMark mark = files.mark(neverLogged.toString(), 0, 0);
            cursor = new BinlogCursor(cursor.position().plus(mark), cursor.bookmark());
            listener.commit(new Transaction(mark.bytes(), millis, 0, 0));
        });
    }

    private void requireSameFile() {
        Bookmark was = started.restart().bookmark();
        Bookmark is = files.bookmark();
        if (was.server().equals(is.server())
                && was.file().equals(is.file())
                && was.fileSeconds() != 0
                && was.fileSeconds() != is.fileSeconds()) {
            throw started.restart().rewritten(source);
        }
        // A new file may follow a restart of the server, which gives out table ids anew.
        layouts.forget();
    }

    /** The log is read to its end, so the position moves past whatever is not a transaction. */
    private void idle(long millis, LogReader.Listener listener) {
        if (open == null) {
            TransactionMark mark = files.mark("", 0, 0);
            if (placed) {
                pass(mark);
            } else {
                forgetPassedCascades();
            }
            listener.commit(new Transaction(mark.bytes(), millis, 0, 0));
        }
    }

    private void begin(GtidEvent gtid) {
        if (open != null) {
            throw Bytes.unreadable("a transaction begins before the last one has ended");
        }
        open = new Open(gtid);
        placed = true;
        if (isBeforeBookmark()) {
            return;
        }
        if (gtid.origin().isEmpty() && !(delivered instanceof MysqlPosition.InFile)) {
            throw MysqlPosition.lost(source, "its gtid_mode has changed since the copy");
        }
        if (cursor.position() instanceof MysqlPosition.Domains read) {
            if (read.contains(markOf(open))) {
                throw MysqlPosition.lost(
                        source,
                        "the GTID %s-%d is out of order in its domain, which gtid_strict_mode would prevent"
                                .formatted(gtid.origin(), gtid.number()));
            }
            unlogged.requireNext(read, markOf(open));
        }
    }

    private void within(Event event, LogReader.Listener listener) {
        if (event.kind() == Event.Kind.INCIDENT) {
            throw MysqlPosition.lost(source, "it records an incident, which means that changes are missing from it");
        } else if (event.kind() == Event.Kind.UNKNOWN || (open == null && event.kind() != Event.Kind.OTHER)) {
            throw Bytes.unreadable(
                    "it has an event of type %d that is unknown, or outside a transaction".formatted(event.code()));
        } else if (open == null) {
            return;
        }
        Open transaction = open;
        transaction.events++;
        switch (event.kind()) {
            case TABLE_MAP -> layouts.learn(event);
            case ROWS ->
                layouts.of(event).filter(layout -> layout.matters(event)).ifPresent(layout -> rows.add(layout, event));
            case COMMIT -> commit(transaction, listener);
            case XA_PREPARE -> prepare(transaction, XaPrepareEvent.of(event), listener);
            case QUERY -> query(transaction, QueryEvent.of(event), listener);
            default -> {}
        }
    }

    private void query(Open transaction, QueryEvent query, LogReader.Listener listener) {
        if (query.isBegin()) {
            transaction.begun = true;
            return;
        }
        LoggedStatement statement = texts.read(query);
        if (statement.startsWith("BEGIN") || statement.startsWith("XA", "START")) {
            transaction.begun = true;
        } else if (statement.startsWith("SAVEPOINT")) {
            transaction.savepoints.put(statement.savepoint(), rows.size());
        } else if (statement.startsWith("ROLLBACK", "TO")) {
            rollBackTo(transaction.savepoints.get(statement.savepoint()));
        } else if (statement.startsWith("XA", "COMMIT") || statement.startsWith("XA", "ROLLBACK")) {
            decide(transaction, statement.xaId(), statement.startsWith("XA", "COMMIT"));
        } else if (statement.startsWith("ROLLBACK")) {
            rows.cutTo(0);
        } else if (isNew(transaction) && statements.handle(query, statement, listener)) {
            layouts.forget();
        }
        boolean ends = statement.startsWith("COMMIT")
                || (statement.startsWith("ROLLBACK") && !statement.startsWith("ROLLBACK", "TO"));
        if (ends || !transaction.begun) {
            commit(transaction, listener);
        }
    }

    private void rollBackTo(@Nullable Long savepoint) {
        if (savepoint == null && rows.size() > 0) {
            throw Bytes.unreadable("a transaction goes back to a savepoint that it has not set");
        }
        rows.cutTo(savepoint == null ? 0 : savepoint);
    }

    private void prepare(Open transaction, XaPrepareEvent event, LogReader.Listener listener) {
        if (!event.onePhase()) {
            prepared.prepare(event.id(), rows, cursor);
            rows = new RowSpool(spillDirectory);
        }
        commit(transaction, listener);
    }

    private void decide(Open transaction, String id, boolean commits) {
        if (commits
                && !prepared.knows(id)
                && isNew(transaction)
                && !started.settled().contains(markOf(transaction))) {
            throw MysqlPosition.lost(
                    source,
                    "the XA transaction %s was prepared before the copy began and committed after, so its rows are unknown. Grant the account XA_RECOVER_ADMIN, so that a copy waits for such transactions"
                            .formatted(id));
        }
        transaction.xa = TransactionMark.digestOf(id);
        RowSpool waiting = prepared.decide(id);
        if (waiting != null) {
            rows.close();
            rows = waiting;
            rows.cutTo(commits ? rows.size() : 0);
        }
    }

    private void commit(Open transaction, LogReader.Listener listener) {
        TransactionMark mark = markOf(transaction);
        boolean isNew = isNew(transaction);
        long changes = isNew ? rows.deliver(listener) : 0;
        rows.close();
        open = null;
        pass(mark);
        if (isNew) {
            listener.commit(
                    new Transaction(mark.bytes(), transaction.gtid.commitMillis(), changes, transaction.events));
        }
    }

    private void pass(TransactionMark mark) {
        if (!isBeforeBookmark()) {
            cursor = new BinlogCursor(cursor.position().plus(mark), files.bookmark());
        }
        forgetPassedCascades();
        layouts.trim();
    }

    private void forgetPassedCascades() {
        if (captured.passed(cursor.position())) {
            layouts.forget();
        }
    }

    private boolean isNew(Open transaction) {
        return !delivered.contains(markOf(transaction));
    }

    /** Returns true only where the bookmark is too far into its file to be asked for. */
    private boolean isBeforeBookmark() {
        Bookmark wanted = started.restart().bookmark();
        return wanted.offset() >>> Integer.SIZE != 0
                && wanted.file().equals(files.bookmark().file())
                && files.bookmark().offset() < wanted.offset();
    }

    private TransactionMark markOf(Open transaction) {
        return files.mark(transaction.gtid.origin(), transaction.gtid.number(), transaction.xa);
    }
}
