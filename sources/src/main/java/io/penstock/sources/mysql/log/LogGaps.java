package io.penstock.sources.mysql.log;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Position;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.mysql.binlog.GtidSet;
import io.penstock.sources.mysql.shared.catalog.Outdating;
import io.penstock.sources.mysql.shared.position.Bookmark;
import io.penstock.sources.mysql.shared.position.FileTracker;
import io.penstock.sources.mysql.shared.position.LogHead;
import io.penstock.sources.mysql.shared.position.MysqlPosition;
import io.penstock.sources.mysql.shared.position.TransactionMark;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Notices stretches of a server's history that are not in its binlog. */
final class LogGaps {
    private final Session session;
    private final LogHead head;
    private final FileTracker files;
    private final Scope scope;
    private long unflushedUntilFile;
    private long silentUntilFile;

    LogGaps(Session session, LogHead head, FileTracker files, Scope scope, Baseline baseline) throws SQLException {
        this.session = session;
        this.head = head;
        this.files = files;
        this.scope = scope;
        this.unflushedUntilFile = baseline.unflushedUntilFile();
        this.silentUntilFile = baseline.silentUntilFile();
        follow(LoggingState.read(session));
    }

    Baseline baseline(Map<Long, Baseline.Table> tables) {
        return new Baseline(head.server(), unflushedUntilFile, silentUntilFile, tables);
    }

    /**
     * Outdates every table if the server has come by transactions that it never logged, as it does when a dump is loaded.
     *
     * @param read all that the reader has passed
     * @return those transactions, once no table is left; the position must take them in, or it would never be current
     */
    Optional<GtidSet> look(LoggingState state, Position read) throws SQLException {
        if (state.gtids() == read instanceof MysqlPosition.InFile) {
            throw MysqlPosition.lost(session.endpoint(), "its gtid_mode has changed since the copy");
        }
        follow(state);
        if (!(read instanceof MysqlPosition.Gtids)
                || read.contains(state.elsewhere())
                // What is in the older files has been read, unless the reader's own is gone too.
                || head.files().stream()
                        .noneMatch(file -> file.name().equals(files.bookmark().file()))) {
            return Optional.empty();
        }
        outdate(scope.tables(), "the source has transactions that were never in its binlog, as after a dump is loaded");
        return Optional.of(LogHead.gtidsOf(state.elsewhere()));
    }

    /** Notes a file that the server did not close. */
    void crashedIn(long file, Map<Long, Baseline.Table> tables) {
        if (file < unflushedUntilFile) {
            outdate(
                    scope.tables().stream()
                            .filter(plan -> !tables.containsKey(plan.id())
                                    || requireNonNull(tables.get(plan.id())).copiedInFile() <= file)
                            .toList(),
                    "the source crashed while sync_binlog or innodb_flush_log_at_trx_commit was not 1, so its binlog and its rows may differ");
        }
    }

    /** A replica that does log leaves out what changed nothing there, so its numbers may skip. */
    void requireNext(MysqlPosition.Domains read, TransactionMark next) {
        if (next.file() <= silentUntilFile && !read.isFollowedBy(next)) {
            throw notLogged("it skips from %s to %s-%d".formatted(read.gtids(), next.origin(), next.number()));
        }
    }

    private void follow(LoggingState state) throws SQLException {
        if (silentUntilFile == Baseline.STILL
                && state.elsewhere() instanceof MysqlPosition.Domains applied
                && !applied.byDomain().isEmpty()
                && !head.now().contains(applied)) {
            throw notLogged("it ends before %s".formatted(applied.gtids()));
        }
        unflushedUntilFile = until(unflushedUntilFile, !state.flushes());
        silentUntilFile = until(silentUntilFile, state.silent());
    }

    private long until(long file, boolean lasts) throws SQLException {
        if (lasts) {
            return Baseline.STILL;
        }
        return file == Baseline.STILL ? Bookmark.numberOf(head.status().file()) : file;
    }

    private PenstockException notLogged(String evidence) {
        return MysqlPosition.lost(
                session.endpoint(),
                evidence + ", so the server applied transactions as a replica while log_slave_updates was off");
    }

    private static void outdate(List<TablePlan> tables, String reason) {
        Outdating.all(ErrorCode.POSITION_LOST, tables, reason);
    }
}
