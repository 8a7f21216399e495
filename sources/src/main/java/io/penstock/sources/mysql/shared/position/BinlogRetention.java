package io.penstock.sources.mysql.shared.position;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.CatalogPass;
import io.penstock.dialects.mysql.Grants;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.dialects.mysql.connect.MysqlErrors;
import io.penstock.model.error.Counts;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Durations;
import io.penstock.sources.engine.admin.CopyForecast;
import io.penstock.sources.engine.admin.LogRetention;
import io.penstock.sources.mysql.binlog.GtidSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How a position stands against the oldest binlog that a server has, and when the server drops one. */
public final class BinlogRetention {
    private static final TableName RDS_SETTINGS = new TableName("mysql", "rds_configuration");
    // Without a setting, RDS purges a file once it has backed that up, which it does this often.
    private static final Duration RDS_LEAST = Duration.ofMinutes(5);
    private static final String RDS_HOURS =
            "SELECT value FROM mysql.rds_configuration WHERE name = 'binlog retention hours'";
    private static final long ADVISED_HOURS = 72;
    private static final String RDS_SETTING = "CALL mysql.rds_set_configuration('binlog retention hours', %s);";
    private static final String RDS_REMEDY = RDS_SETTING.formatted(ADVISED_HOURS);

    /** @param expiry null if it is unknown */
    private record Managed(
            @Nullable Duration expiry, @Nullable String remark) {}

    private final Session session;

    public BinlogRetention(Session session) {
        this.session = session;
    }

    /** Returns how long a file is kept after its last write, or null if files do not expire or that is not known. */
    public @Nullable Duration expiry() throws SQLException {
        Managed managed = managed();
        return managed == null ? ownExpiry() : managed.expiry();
    }

    /** Forecasts a first copy of this server's share of the tables. The result is empty if its files do not expire. */
    public Optional<CopyForecast> forecastCopy(List<TablePlan> tables) throws SQLException {
        Managed managed = managed();
        Duration expiry = managed == null ? ownExpiry() : managed.expiry();
        if (managed == null && expiry == null) {
            return Optional.empty();
        }
        List<MysqlCatalog.Table> sizes = new ArrayList<>();
        CatalogPass catalog =
                new CatalogPass(session, tables.stream().map(TablePlan::name).toList());
        for (TablePlan table : tables) {
            catalog.find(table.name()).ifPresent(sizes::add);
        }
        return Optional.of(new CopyForecast(
                sizes.stream().mapToLong(MysqlCatalog.Table::rows).sum(),
                sizes.stream()
                        .mapToLong(table -> table.rows() * table.bytesPerRow())
                        .sum(),
                expiry == null || expiry.isZero() ? RDS_LEAST : expiry,
                expiry != null,
                toKeepLonger(expiry == null ? RDS_LEAST : expiry)));
    }

    /** Returns what a user should know of the binlog's expiry. */
    public Optional<String> warning() throws SQLException {
        Managed managed = managed();
        if (managed != null && managed.remark() != null) {
            return Optional.of("Warning: " + managed.remark());
        }
        Duration expiry = expiry();
        return expiry == null || expiry.toDays() >= 1
                ? Optional.empty()
                : Optional.of("Warning: the binlog expires after %s, within which any pause must end. %s"
                        .formatted(Counts.of(expiry.toSeconds(), "second"), toKeepLonger(expiry)));
    }

    /** Warns once the oldest binlog that the pipeline needs has had half of its time. */
    public Optional<String> warningAt(Duration unread) throws SQLException {
        Duration expiry = expiry();
        return expiry == null || expiry.isZero() || unread.multipliedBy(2).compareTo(expiry) < 0
                ? Optional.empty()
                : Optional.of(
                        "the binlog that the pipeline has yet to read is %s old, and the source drops it after %s. Every table must then be copied again. %s"
                                .formatted(Durations.brief(unread), Durations.brief(expiry), toKeepLonger(expiry)));
    }

    private String toKeepLonger(Duration expiry) throws SQLException {
        long hours = Math.max(ADVISED_HOURS, 2 * expiry.toHours());
        return "To keep the binlog for longer, run: "
                + (managed() != null
                        ? RDS_SETTING.formatted(hours)
                        : "SET %s binlog_expire_logs_seconds = %s;"
                                .formatted(
                                        MysqlConnector.isMariaDb(session) ? "GLOBAL" : "PERSIST",
                                        Duration.ofHours(hours).toSeconds()));
    }

    /** Returns null unless Amazon RDS runs the server. It purges files by a setting of its own, whatever the server's say. */
    private @Nullable Managed managed() throws SQLException {
        try {
            long hours = session.queryFirst(RDS_HOURS, row -> row.getLong(1)).orElse(0L);
            return new Managed(
                    Duration.ofHours(hours),
                    hours > 0
                            ? null
                            : "RDS can purge the binlog within minutes, and after a longer pause every table must be copied again. Run: "
                                    + RDS_REMEDY);
        } catch (SQLException e) {
            if (!MysqlErrors.isDenied(e) && !MysqlErrors.is(e, MysqlErrors.UNKNOWN_TABLE)) {
                throw e;
            }
        }
        // An account that may not read the table is not told whether it exists.
        boolean isRds =
                session.holds("SELECT @@basedir LIKE '/rdsdbbin/%' OR @@log_bin_basename LIKE '%/mysql-bin-changelog'");
        return isRds
                ? new Managed(
                        null,
                        "it is unknown how long RDS keeps the binlog, which by default is minutes. To set that, run: %s To let Penstock read it, run: %s"
                                .formatted(RDS_REMEDY, Grants.of(session).sqlFor("SELECT", RDS_SETTINGS)))
                : null;
    }

    private @Nullable Duration ownExpiry() throws SQLException {
        long seconds = session.queryOne("SELECT @@global.binlog_expire_logs_seconds", row -> row.getLong(1));
        boolean purges = !session.queryAsIs(
                        "SHOW GLOBAL VARIABLES LIKE 'binlog_expire_logs_auto_purge'", row -> row.getString(2))
                .contains("OFF");
        return seconds > 0 && purges ? Duration.ofSeconds(seconds) : null;
    }

    public boolean hasPurgedBeyond(GtidSet read) throws SQLException {
        return !read.contains(GtidSet.parse(session.text("SELECT @@global.gtid_purged")));
    }

    public LogRetention logRetention(@Nullable MysqlPosition ours, @Nullable Duration behind) throws SQLException {
        List<LogHead.File> files = new LogHead(session).files();
        String oldest = files.get(0).name();
        if (ours == null) {
            return new LogRetention(null, expiry(), null, behind);
        }
        if (ours instanceof MysqlPosition.Gtids done ? hasPurgedBeyond(done.set()) : !hasAllBefore(ours, oldest)) {
            return new LogRetention(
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
        return new LogRetention(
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
