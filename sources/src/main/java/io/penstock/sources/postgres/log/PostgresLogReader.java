package io.penstock.sources.postgres.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.SearchPath;
import io.penstock.dialects.postgres.connect.PostgresConnector;
import io.penstock.model.access.Endpoint;
import io.penstock.model.position.Position;
import io.penstock.model.scope.Scope;
import io.penstock.sources.engine.LogReader;
import io.penstock.sources.engine.LogStart;
import io.penstock.sources.postgres.catalog.Publication;
import io.penstock.sources.postgres.position.PostgresPosition;
import io.penstock.sources.postgres.table.SourceEncoding;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Reads a slot, and watches the catalog beside it. */
public final class PostgresLogReader implements LogReader, ReplicationStream.Receiver {
    private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final int TICKS_PER_CATALOG_CHECK = 4;

    private final Session session;
    private final String name;
    private final LogFeed feed;
    private final PostgresPosition openedAt;
    private final LogClock clock;
    private final HistoryCheck history;
    private final CatalogWatch catalog;
    private final RowRelay relay;
    private final ChangeAssembler assembler;
    private long lastTickNanos = System.nanoTime() - TICK_NANOS;
    private long ticks;

    private PostgresLogReader(Session session, LogFeed feed, String name, Scope scope, LogStart start)
            throws SQLException {
        this.session = session;
        this.name = name;
        this.feed = feed;
        this.clock = new LogClock(session);
        PostgresPosition server = PostgresPosition.now(session);
        PostgresPosition from = PostgresPosition.parse(start.position());
        this.openedAt = from;
        this.history = new HistoryCheck(session.endpoint(), feed.switchPoints(server.timeline()));
        history.expect(from, server);

        new Slot(session, name).requireHolds(from.lsn());
        Publication publication = new Publication(session, name);
        this.catalog = new CatalogWatch(session, scope, publication, start.notes());
        // The driver sends the publication's name in UTF-8, which the server must then understand as it is.
        SourceEncoding encoding = SourceEncoding.of(session)
                .filter(stored -> Arrays.equals(
                        publication.name().getBytes(stored.charset()),
                        publication.name().getBytes(UTF_8)))
                .orElse(null);
        this.relay = new RowRelay(session, encoding);
        if (feed.isStarted()) {
            history.streamGoesOnFrom(from);
        } else {
            history.streamStartsAt(
                    feed.start(new StreamSource(name, publication.name(), encoding != null), from.lsn()));
        }
        this.assembler = new ChangeAssembler(catalog, clock, history, relay, server.at(from.lsn()));
    }

    public static PostgresLogReader open(Endpoint endpoint, String name, Scope scope, LogStart start) {
        Session session = SearchPath.pin(PostgresConnector.readOnly(endpoint));
        return session.handTo("open the slot " + name, () -> {
            LogFeed feed = new LogFeed(session);
            try {
                return new PostgresLogReader(session, feed, name, scope, start);
            } catch (RuntimeException | SQLException e) {
                feed.close();
                throw e;
            }
        });
    }

    @Override
    public boolean poll(Listener listener) {
        assembler.deliverTo(listener);
        try {
            if (isTickDue()) {
                clock.sample();
                if (++ticks % TICKS_PER_CATALOG_CHECK == 0) {
                    catalog.check();
                }
                assembler.confirm();
                assembler.passOnNewShapes();
                if (assembler.awaitsMoreLog()) {
                    clock.nudge();
                }
                feed.sendStatus(true);
            }
            return feed.poll(this);
        } catch (SQLException e) {
            throw session.failure("read the log", e);
        }
    }

    @Override
    public void data(ByteBuffer message) {
        PgOutputDecoder.decode(message, relay.charset(), assembler);
    }

    @Override
    public void sentUpTo(long lsn) {
        assembler.advance(lsn);
    }

    @Override
    public void keepAlive() {
        if (isTickDue()) {
            session.run("keep the log open", () -> feed.sendStatus(false));
        }
    }

    @Override
    public void confirm(Position position) {
        if (history.isProven()) {
            feed.confirm(((PostgresPosition) position).lsn());
        }
    }

    @Override
    public Position now() {
        return session.call("read the log's position", () -> PostgresPosition.now(session));
    }

    @Override
    public void requireKnown(Position position) {
        history.expect((PostgresPosition) position, (PostgresPosition) now());
    }

    @Override
    public void requireReadsKept(@Nullable Position horizon) {
        // A copy's reads can be as late as the very end of the timeline that it began on.
        history.requireNotForkedBefore(horizon == null ? openedAt.at(Long.MAX_VALUE) : (PostgresPosition) horizon);
    }

    @Override
    public boolean hasSeenNewStructure() {
        return catalog.structure().takeChange();
    }

    @Override
    public String notes() {
        return catalog.notes();
    }

    @Override
    public void delivered() {
        feed.rewind().delivered();
    }

    @Override
    public @Nullable Suspended suspend() {
        if (!feed.rewind().isPossible()) {
            close();
            return null;
        }
        feed.rewind().goBack();
        return new Suspended() {
            @Override
            public LogReader resume(Scope scope, LogStart start) {
                return session.call(
                        "go on with the slot " + name, () -> new PostgresLogReader(session, feed, name, scope, start));
            }

            @Override
            public void close() {
                PostgresLogReader.this.close();
            }
        };
    }

    @Override
    public void close() {
        feed.close();
        session.close();
    }

    private boolean isTickDue() {
        long now = System.nanoTime();
        boolean due = now - lastTickNanos >= TICK_NANOS;
        if (due) {
            lastTickNanos = now;
        }
        return due;
    }
}
