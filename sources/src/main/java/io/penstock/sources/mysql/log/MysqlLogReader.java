package io.penstock.sources.mysql.log;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.Grants;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.connect.MysqlErrors;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Position;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.sources.engine.LogReader;
import io.penstock.sources.engine.LogStart;
import io.penstock.sources.mysql.binlog.BinlogStream;
import io.penstock.sources.mysql.binlog.Event;
import io.penstock.sources.mysql.binlog.EventReceiver;
import io.penstock.sources.mysql.shared.position.BinlogCursor;
import io.penstock.sources.mysql.shared.position.LogHead;
import io.penstock.sources.mysql.shared.position.MysqlPosition;
import io.penstock.sources.mysql.shared.query.Charsets;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Reads the binlog as a replica does. The server keeps no record of us, so there is nothing to confirm or keep alive. */
public final class MysqlLogReader implements LogReader {
    private static final int EVENTS_PER_POLL = 16;
    private static final long CLOCK_CHECK_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final Session session;
    private final LogHead head;
    private final Charsets charsets;
    private final TransactionAssembler assembler;
    private final BinlogStream stream;
    private final boolean copiedElsewhere;
    private long clockCheckedNanos = System.nanoTime() - CLOCK_CHECK_NANOS;
    private long clockLeadMillis;

    /** Takes the session over. */
    public MysqlLogReader(Session session, Scope scope, LogStart start, Path spillDirectory) throws SQLException {
        this.session = session;
        Findings findings = new Findings();
        new ServerChecks(session, Grants.of(session), findings).check(scope.tables());
        findings.throwFirstProblem();
        LogNotes notes = LogNotes.parse(start.notes());
        if (!notes.database().equals(MysqlCatalog.database(session))) {
            throw ScopeDefinition.edited("the source's database was " + notes.database());
        }
        this.head = new LogHead(session);
        BinlogCursor from = notes.restart();
        BinlogCursor.requireKnown(session, head, MysqlPosition.parse(start.position()));
        boolean byBookmark = from.requireReadable(session, head);
        Baseline baseline = notes.baseline();
        this.copiedElsewhere = !baseline.server().equals(head.server())
                && !baseline.tables().isEmpty()
                && notes.settled().contains(from.position());
        this.charsets = Charsets.direct(session.endpoint());
        this.assembler = new TransactionAssembler(session, head, charsets, scope, start, byBookmark, spillDirectory);
        this.stream = BinlogStream.open(session.endpoint());
        try {
            start(stream, from, byBookmark);
        } catch (SQLException e) {
            stream.close();
            throw e;
        }
    }

    @Override
    public boolean poll(Listener listener) {
        EventReceiver receiver = new EventReceiver() {
            @Override
            public boolean needsAllOf(Event start, boolean fits) {
                return assembler.needsAllOf(start, fits);
            }

            @Override
            public Event withoutLargeValues(Event start, InputStream body) throws IOException {
                return assembler.withoutLargeValues(start, body);
            }

            @Override
            public void accept(Event event) {
                assembler.accept(event, MysqlLogReader.this::sourceMillis, listener);
            }
        };
        try {
            for (int count = 0; count < EVENTS_PER_POLL; count++) {
                if (!stream.poll(receiver)) {
                    return false;
                }
            }
            return true;
        } catch (SQLException e) {
            throw failure(session, e);
        }
    }

    @Override
    public void keepAlive() {}

    @Override
    public void confirm(Position position) {}

    @Override
    public Position now() {
        return session.call("read the log's position", head::now);
    }

    @Override
    public void requireKnown(Position position) {
        session.run(
                "read the log's position", () -> BinlogCursor.requireKnown(session, head, (MysqlPosition) position));
    }

    @Override
    public void requireReadsKept(@Nullable Position horizon) {
        if (horizon != null) {
            requireKnown(horizon);
        } else if (copiedElsewhere) {
            throw MysqlPosition.lost(
                    session.endpoint(),
                    "it is another server than the one on which the copy began, and can lack commits that the copy saw");
        }
    }

    @Override
    public String notes() {
        return assembler.notes().text();
    }

    @Override
    public void close() {
        stream.close();
        charsets.close();
        session.close();
        assembler.close();
    }

    static PenstockException failure(Session session, SQLException cause) {
        return MysqlErrors.is(cause, BinlogStream.CANNOT_SERVE)
                ? MysqlPosition.lost(
                        session.endpoint(),
                        "the server cannot send it from the position that was reached, which may be purged (%s)"
                                .formatted(MysqlErrors.serverWords(cause)))
                : session.failure("read the binlog", cause);
    }

    private static void start(BinlogStream stream, BinlogCursor from, boolean byBookmark) throws SQLException {
        if (!byBookmark && from.position() instanceof MysqlPosition.Gtids done) {
            stream.startAfter(done.set());
        } else if (!byBookmark && from.position() instanceof MysqlPosition.Domains done) {
            stream.startAfter(done.gtids());
        } else {
            stream.startAt(from.bookmark().file(), from.bookmark().offset());
        }
    }

    /** Asking now and then also keeps the idle connection from being dropped on the way. */
    private long sourceMillis() {
        if (System.nanoTime() - clockCheckedNanos >= CLOCK_CHECK_NANOS) {
            clockLeadMillis = session.call("read the time", () -> MysqlCatalog.clock(session))
                            .toEpochMilli()
                    - System.currentTimeMillis();
            clockCheckedNanos = System.nanoTime();
        }
        return System.currentTimeMillis() + clockLeadMillis;
    }
}
