package io.penstock.sources.mysql;

import io.penstock.dialects.Session;
import io.penstock.sources.engine.Outlook;
import io.penstock.sources.mysql.binlog.GtidSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How a position stands against the oldest binlog that a server has, and when the server drops one. */
public final class BinlogRetention {
    private final Session session;

    public BinlogRetention(Session session) {
        this.session = session;
    }

    /** Counted from a file's last write. Null if files do not expire. */
    public @Nullable Duration expiry() throws SQLException {
        long seconds = session.queryOne("SELECT @@global.binlog_expire_logs_seconds", row -> row.getLong(1));
        boolean purges = !session.queryAsIs(
                        "SHOW GLOBAL VARIABLES LIKE 'binlog_expire_logs_auto_purge'", row -> row.getString(2))
                .contains("OFF");
        return seconds > 0 && purges ? Duration.ofSeconds(seconds) : null;
    }

    public boolean hasPurgedBeyond(GtidSet read) throws SQLException {
        return !read.contains(GtidSet.parse(session.text("SELECT @@global.gtid_purged")));
    }

    Outlook outlook(@Nullable MysqlPosition ours, @Nullable Duration behind) throws SQLException {
        List<LogHead.File> files = new LogHead(session).files();
        String oldest = files.get(0).name();
        if (ours == null) {
            return new Outlook(null, expiry(), null, behind);
        }
        if (ours instanceof MysqlPosition.Gtids done ? hasPurgedBeyond(done.set()) : !hasAllBefore(ours, oldest)) {
            return new Outlook(
                    "transactions that were not read yet have been purged; the oldest binlog is " + oldest,
                    null,
                    null,
                    behind);
        }
        int place = 0;
        for (int last = files.size() - 1; place < last; ) {
            int middle = (place + last + 1) >>> 1;
            if (hasAllBefore(ours, files.get(middle).name())) {
                place = middle;
            } else {
                last = middle - 1;
            }
        }
        return new Outlook(
                null,
                expiry(),
                "in %s; the oldest is %s".formatted(files.get(place).name(), oldest),
                behind);
    }

    private boolean hasAllBefore(MysqlPosition ours, String file) throws SQLException {
        if (ours instanceof MysqlPosition.InFile at) {
            return at.file() >= Bookmark.numberOf(file);
        } else if (ours instanceof MysqlPosition.Domains) {
            return ours.contains(
                    MysqlPosition.Domains.parse(session.text("SELECT coalesce(binlog_gtid_pos(?, 4), '')", file)));
        }
        // A file's second event lists the transactions of all earlier ones.
        List<String> earlier = session.query(
                "SHOW BINLOG EVENTS IN ? LIMIT 1, 1",
                row -> row.getString("Event_type").equals("Previous_gtids") ? row.getString("Info") : "",
                file);
        return earlier.stream().allMatch(set -> ours.contains(new MysqlPosition.Gtids(GtidSet.parse(set))));
    }
}
