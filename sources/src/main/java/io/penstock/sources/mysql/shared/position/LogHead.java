package io.penstock.sources.mysql.shared.position;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.model.access.Endpoint;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Position;
import io.penstock.model.time.Deadline;
import io.penstock.sources.mysql.binlog.GtidSet;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Where the server's binlog ends. A commit is written to the binlog, then shown to queries, and only then added to
 * MySQL's set of GTIDs; so no one reading says both what a query may see and what it must.
 */
public final class LogHead {
    private static final Duration COMMIT_WAIT = Duration.ofMinutes(15);
    private static final int BUSY_POLLS = 200;

    private final Session session;
    private final boolean mariaDb;
    private final String statusQuery;
    private final String server;
    private final boolean gtids;

    /**
     * The end of the newest file.
     *
     * @param onlyDatabases the server's binlog-do-db, with commas between
     */
    public record Status(String file, long offset, String onlyDatabases, String ignoredDatabases) {}

    public record File(String name, long bytes) {}

    public LogHead(Session session) throws SQLException {
        this.session = session;
        this.mariaDb = MysqlConnector.isMariaDb(session);
        DatabaseMetaData version = session.connection().getMetaData();
        boolean renamed = !mariaDb && (version.getDatabaseMajorVersion() > 8 || version.getDatabaseMinorVersion() >= 2);
        this.statusQuery = renamed ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS";
        this.server = session.text(mariaDb ? "SELECT @@server_id" : "SELECT @@server_uuid");
        this.gtids = !mariaDb && session.text("SELECT @@gtid_mode").equals("ON");
    }

    /** Returns the GTIDs of a position on a server that has them, as every shard of Vitess does. */
    public static GtidSet gtidsOf(Position position) {
        return ((MysqlPosition.Gtids) position).set();
    }

    public static PenstockException noBinlog(Endpoint source) {
        return new PenstockException(
                ErrorCode.SERVER_SETTING,
                "Cannot read the binlog of %s: it has none. Set log_bin and binlog_format = ROW in its configuration file, and restart it."
                        .formatted(source));
    }

    /** Returns as unique a name as the server has. */
    public String server() {
        return server;
    }

    /** Returns a position that contains every transaction that a query could see before this call. */
    public MysqlPosition now() throws SQLException {
        if (gtids) {
            awaitOwned();
        }
        return read();
    }

    /** A query after this call sees every transaction in the result. */
    public MysqlPosition visible() throws SQLException {
        MysqlPosition position = read();
        throwIfAny(obstacleToVisibility(Deadline.after(COMMIT_WAIT)));
        return position;
    }

    /** Returns whether a query after this call sees every transaction in the position, which it waits for until the deadline. */
    public boolean shows(Position position, Deadline deadline) throws SQLException {
        while (!read().contains(position)) {
            if (!deadline.pause()) {
                return false;
            }
        }
        return obstacleToVisibility(deadline).isEmpty();
    }

    /** Returns where a first start reads from. A query after this call sees every transaction before it. */
    public BinlogCursor start() throws SQLException {
        Status earlier = status();
        if (gtids) {
            awaitOwned();
        }
        MysqlPosition position = visible();
        return new BinlogCursor(position, BookmarkFinder.find(session.endpoint(), server, earlier, position));
    }

    /** Asks all that a job does, and waits for nothing. */
    public void rehearse() throws SQLException {
        Status end = status();
        BookmarkFinder.find(session.endpoint(), server, end, read());
        files();
        XaTransactions.prepared(session);
        if (mariaDb) {
            hasCommittedUpTo(end);
        } else {
            owned();
            hasNoAnonymousCommit();
        }
    }

    public Status status() throws SQLException {
        return session.queryFirst(
                        statusQuery,
                        row -> new Status(row.getString(1), row.getLong(2), row.getString(3), row.getString(4)))
                .orElseThrow(() -> noBinlog(session.endpoint()));
    }

    /** Returns the files, oldest first. */
    public List<File> files() throws SQLException {
        return session.query("SHOW BINARY LOGS", row -> new File(row.getString(1), row.getLong(2)));
    }

    /** Waits until queries see all that {@link #read} has given, and says what kept them from that. */
    private Optional<String> obstacleToVisibility(Deadline deadline) throws SQLException {
        if (gtids) {
            return Optional.empty();
        } else if (mariaDb) {
            Status written = status();
            return await("a commit is in the binlog but not visible", deadline, () -> hasCommittedUpTo(written));
        }
        Optional<String> anonymous = await(
                "commits never pause, which Penstock needs unless gtid_mode is ON",
                deadline,
                this::hasNoAnonymousCommit);
        // In the modes between OFF and ON, transactions of both kinds occur.
        return anonymous.isPresent() ? anonymous : awaitOwned(deadline);
    }

    private void awaitOwned() throws SQLException {
        throwIfAny(awaitOwned(Deadline.after(COMMIT_WAIT)));
    }

    private Optional<String> awaitOwned(Deadline deadline) throws SQLException {
        GtidSet committing = owned();
        return await(
                "a transaction with a GTID has not ended",
                deadline,
                () -> committing.isEmpty() || committing.isApartFrom(owned()));
    }

    /** A transaction counts as ongoing from its write to the binlog until it is visible. */
    private boolean hasNoAnonymousCommit() throws SQLException {
        return statusVariables("Ongoing_anonymous_transaction_count").containsValue("0");
    }

    /** Returns the GTIDs that are given out and not yet executed, without the threads that hold them. */
    private GtidSet owned() throws SQLException {
        return GtidSet.parse(session.text("SELECT @@global.gtid_owned").replaceAll("#\\d+", ""));
    }

    private MysqlPosition read() throws SQLException {
        if (mariaDb) {
            return MysqlPosition.Domains.parse(session.text("SELECT @@global.gtid_binlog_pos"));
        } else if (gtids) {
            return new MysqlPosition.Gtids(GtidSet.parse(session.text("SELECT @@global.gtid_executed")));
        }
        Status status = status();
        return new MysqlPosition.InFile(server, Bookmark.numberOf(status.file()), status.offset());
    }

    /** Outside a transaction, MariaDB reports how far its binlog's commits are visible. */
    private boolean hasCommittedUpTo(Status written) throws SQLException {
        Map<String, String> snapshot = statusVariables("Binlog_snapshot_%");
        return new MysqlPosition.InFile(
                        server,
                        Bookmark.numberOf(requireNonNull(snapshot.get("Binlog_snapshot_file"))),
                        Long.parseLong(requireNonNull(snapshot.get("Binlog_snapshot_position"))))
                .contains(new MysqlPosition.InFile(server, Bookmark.numberOf(written.file()), written.offset()));
    }

    private Map<String, String> statusVariables(String pattern) throws SQLException {
        return session
                .query("SHOW STATUS LIKE ?", row -> Map.entry(row.getString(1), row.getString(2)), pattern)
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** Gives the obstacle if it outlasts the deadline. A busy server is free of it only briefly, so it looks many times between pauses. */
    private static Optional<String> await(String obstacle, Deadline deadline, Session.Work<Boolean> isOver)
            throws SQLException {
        for (int polls = 1; !isOver.run(); polls++) {
            if (deadline.hasPassed() || (polls % BUSY_POLLS == 0 && !deadline.pause())) {
                return Optional.of(obstacle);
            }
        }
        return Optional.empty();
    }

    private void throwIfAny(Optional<String> obstacle) {
        if (obstacle.isPresent()) {
            throw new PenstockException(
                    ErrorCode.UNREACHABLE,
                    "Cannot read a steady position from %s: for %d minutes, %s. End that, and run again."
                            .formatted(session.endpoint(), COMMIT_WAIT.toMinutes(), obstacle.get()));
        }
    }
}
