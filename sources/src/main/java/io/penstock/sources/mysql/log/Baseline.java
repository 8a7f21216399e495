package io.penstock.sources.mysql.log;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.TableIdentity;
import io.penstock.model.codec.Binary;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Deadline;
import io.penstock.sources.mysql.shared.position.Bookmark;
import io.penstock.sources.mysql.shared.position.LogHead;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What one server and its tables were like when they last agreed with its binlog. Changes that have no events show only
 * against this.
 *
 * @param unflushedUntilFile a crash in an earlier file can have taken commits from the binlog, or from the tables
 * @param silentUntilFile up to this file, MariaDB did not log what it applied as a replica
 * @param tables by id
 */
public record Baseline(String server, long unflushedUntilFile, long silentUntilFile, Map<Long, Table> tables) {
    /** The value that stands for a file's number while the setting lasts. */
    public static final long STILL = Long.MAX_VALUE;

    public static final Baseline UNKNOWN = new Baseline("", 0, 0, Map.of());

    private static final Duration SECOND_WAIT = Duration.ofSeconds(2);

    /**
     * One table of the baseline.
     *
     * @param copiedInFile the server's newest file before the rows were read; zero if that is not known
     * @param loggedSeconds when a logged statement ended that can have changed its identity lately; else zero
     */
    public record Table(TableIdentity identity, long copiedInFile, long loggedSeconds) {}

    /** Returns the baseline of tables that are about to be copied. */
    public static Map<Long, Table> beforeCopy(Session session, LogHead head, List<TablePlan> plans)
            throws SQLException {
        long file = Bookmark.numberOf(head.status().file());
        String database = MysqlCatalog.database(session);
        Map<TableName, TableIdentity> identities = TableIdentity.read(
                session,
                plans.stream().map(plan -> plan.name().qualified(database)).toList());
        // Without InnoDB's id, a table that is made again within the same second would look the same.
        long newest = identities.values().stream()
                .filter(identity -> identity.storage() == 0)
                .mapToLong(TableIdentity::createdSeconds)
                .max()
                .orElse(0);
        Deadline deadline = Deadline.after(SECOND_WAIT);
        while (MysqlCatalog.clock(session).getEpochSecond() == newest) {
            if (!deadline.pause()) {
                break;
            }
        }
        Map<Long, Table> tables = new HashMap<>();
        plans.forEach(plan -> tables.put(
                plan.id(), new Table(requireNonNull(identities.get(plan.name().qualified(database))), file, 0)));
        return tables;
    }

    static Baseline read(DataInput in) throws IOException {
        String server = Binary.readText(in);
        long unflushed = Binary.readVarLong(in);
        long silent = Binary.readVarLong(in);
        Map<Long, Table> tables = new HashMap<>();
        for (int left = Binary.readVarInt(in); left > 0; left--) {
            tables.put(
                    in.readLong(),
                    new Table(
                            new TableIdentity(Binary.readVarLong(in), Binary.readVarLong(in)),
                            Binary.readVarLong(in),
                            Binary.readVarLong(in)));
        }
        return new Baseline(server, unflushed, silent, tables);
    }

    void write(DataOutput out) throws IOException {
        Binary.writeText(server, out);
        Binary.writeVarLong(unflushedUntilFile, out);
        Binary.writeVarLong(silentUntilFile, out);
        Binary.writeVarLong(tables.size(), out);
        for (Map.Entry<Long, Table> entry : tables.entrySet()) {
            Table table = entry.getValue();
            out.writeLong(entry.getKey());
            Binary.writeVarLong(table.identity().createdSeconds(), out);
            Binary.writeVarLong(table.identity().storage(), out);
            Binary.writeVarLong(table.copiedInFile(), out);
            Binary.writeVarLong(table.loggedSeconds(), out);
        }
    }

    /** Nothing in a baseline holds for another server, such as a promoted replica. */
    public Baseline on(String other) {
        return server.equals(other) ? this : new Baseline(other, 0, 0, Map.of());
    }

    public Baseline with(Map<Long, Table> copied) {
        Map<Long, Table> all = new HashMap<>(tables);
        all.putAll(copied);
        return new Baseline(server, unflushedUntilFile, silentUntilFile, all);
    }
}
