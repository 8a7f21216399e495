package io.penstock.sinks.sql;

import io.penstock.dialects.Session;
import io.penstock.model.table.Scope;
import io.penstock.model.table.ScopeDefinition;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Knows which of a pipeline's tables someone else has emptied or replaced on the target. A table is stamped when it is claimed or copied
 * again. A stamp that no longer fits stays until then, so no crash can make the loss be forgotten.
 */
final class TableStamps {
    /** Follows the word "because". */
    static final String REASON = "the target's table was emptied, rebuilt or replaced";

    private static final String LOST = "lost";

    /** What a look has found, by the tables' names at the source. */
    record Losses(List<TableName> emptied, List<TableName> dropped) {}

    private final TargetDatabase database;
    private final TableStorage storage;
    private final StampTable stored;
    // Whether each table of the open transaction had rows before it.
    private final Map<TablePlan, Boolean> hadRows = new HashMap<>();
    private @Nullable Boolean countsOnRows;
    private Map<TableName, String> readAhead = Map.of();

    TableStamps(TargetDatabase database) {
        this.database = database;
        this.storage = database.storage();
        this.stored = new StampTable(database);
    }

    /** Between transactions, since DDL may commit. */
    void prepare() throws SQLException {
        stored.createIfMissing();
        countsOnRows = null;
    }

    /** For a claim: takes these tables as they are, and forgets all others. */
    void reset(Scope scope) throws SQLException {
        prepare();
        stored.clear();
        renew(scope.tables());
    }

    /** Takes the tables as they are. */
    void renew(List<TablePlan> tables) throws SQLException {
        Map<TableName, String> stamps =
                stampsOf(tables.stream().map(this::nameOf).toList());
        for (TablePlan table : tables) {
            write(table, stamps.getOrDefault(nameOf(table), LOST));
        }
    }

    /** For {@link #renewUnaltered}. One table's stamp can cost as much to read as those of all. */
    void readAhead(List<TablePlan> tables) throws SQLException {
        readAhead = stampsOf(tables.stream().map(this::nameOf).toList());
    }

    /** Like {@link #renew}, for a table that we have not altered since {@link #readAhead}. A stamp that is too old costs a copy. */
    void renewUnaltered(TablePlan table) throws SQLException {
        write(table, readAhead.getOrDefault(nameOf(table), LOST));
    }

    /** Our own DDL can give a table new storage, which must not hide what happened to it before. */
    void keepThrough(TablePlan table, Session.Step ddl) throws SQLException {
        StampTable.Entry entry = stored.read(table.name()).orElse(null);
        String before = stampsOf(List.of(nameOf(table))).get(nameOf(table));
        if (entry != null && (before == null || isEmptied(entry, before))) {
            stored.setStamp(table.name(), LOST);
            ddl.run();
        } else {
            ddl.run();
            renew(List.of(table));
        }
    }

    /** Changes nothing. With the tables stale that must be copied again; one that is missing is left for the writer to refuse. */
    ScopeDefinition outdate(ScopeDefinition definition) throws SQLException {
        Collection<StampTable.Entry> entries = stored.exists() ? stored.read().values() : List.of();
        Map<TableName, String> stamps = stampsOf(
                entries.stream().map(StampTable.Entry::onTarget).distinct().toList());
        Set<String> stale = definition.staleTables().keySet();
        ScopeDefinition outdated = definition;
        for (StampTable.Entry entry : entries) {
            String stamp = stamps.get(entry.onTarget());
            if (stamp != null && !stale.contains(entry.source().toString()) && isEmptied(entry, stamp)) {
                outdated = outdated.outdating(entry.source().toString(), REASON);
            }
        }
        return outdated;
    }

    /**
     * For the log's writer. Stores the stamps that are new, or have changed without harm.
     *
     * @param rewrite stores the others again too, since an engine may compare a table's rows with its stamp by their age
     */
    Losses look(Scope scope, boolean rewrite) throws SQLException {
        Map<Long, StampTable.Entry> entries = new HashMap<>(stored.read());
        Map<TableName, String> stamps =
                stampsOf(scope.tables().stream().map(this::nameOf).toList());
        Losses losses = new Losses(new ArrayList<>(), new ArrayList<>());
        for (TablePlan table : scope.tables()) {
            StampTable.Entry entry = entries.remove(table.id());
            String stamp = stamps.get(nameOf(table));
            if (stamp == null) {
                losses.dropped().add(table.name());
            } else if (entry != null && isEmptied(entry, stamp)) {
                losses.emptied().add(table.name());
            } else if (entry == null || rewrite || !entry.stamp().equals(stamp)) {
                write(table, stamp);
            }
        }
        for (StampTable.Entry departed : scope.isWhole() ? entries.values() : List.<StampTable.Entry>of()) {
            stored.delete(departed.source());
        }
        return losses;
    }

    /** Where only the lack of rows shows a TRUNCATE, our next row would hide it. Returns whether the table has lost its rows. */
    boolean beforeWriting(TablePlan table) throws SQLException {
        if (!countsOnRows() || hadRows.containsKey(table)) {
            return false;
        }
        // In this order, since another subtask of the copy may be committing its first rows.
        boolean should =
                stored.read(table.name()).filter(StampTable.Entry::holdsRows).isPresent();
        hadRows.put(table, should);
        boolean lost = should && !holdsRows(nameOf(table));
        if (lost) {
            stored.setStamp(table.name(), LOST);
        }
        return lost;
    }

    void beforeCommit() throws SQLException {
        for (Map.Entry<TablePlan, Boolean> table : hadRows.entrySet()) {
            if (holdsRows(nameOf(table.getKey())) != table.getValue()) {
                stored.setHoldsRows(table.getKey().name(), !table.getValue());
            }
        }
        hadRows.clear();
    }

    void afterRollback() {
        hadRows.clear();
    }

    void drop() throws SQLException {
        stored.drop();
    }

    private boolean isEmptied(StampTable.Entry entry, String stamp) throws SQLException {
        if (entry.stamp().equals(LOST)
                || !(entry.stamp().equals(stamp)
                        || storage.keepsRows(entry.onTarget(), entry.stamp(), stamp, stored.rowOf(entry.source())))) {
            return true;
        }
        boolean isBeingWritten =
                hadRows.keySet().stream().anyMatch(table -> table.name().equals(entry.source()));
        return entry.holdsRows() && !isBeingWritten && !holdsRows(entry.onTarget());
    }

    private void write(TablePlan table, String stamp) throws SQLException {
        boolean holdsRows = !storage.showsTruncation() && !stamp.equals(LOST) && holdsRows(nameOf(table));
        stored.write(new StampTable.Entry(table.name(), nameOf(table), stamp, holdsRows));
        hadRows.replace(table, holdsRows);
    }

    private Map<TableName, String> stampsOf(List<TableName> tables) throws SQLException {
        boolean building = !storage.showsTruncation()
                && !database.building().table().status().pending().isEmpty();
        return storage.stamps(tables, building);
    }

    private boolean countsOnRows() throws SQLException {
        if (countsOnRows == null) {
            countsOnRows = !storage.showsTruncation() && stored.exists();
        }
        return countsOnRows;
    }

    private boolean holdsRows(TableName onTarget) throws SQLException {
        return !database.session()
                .queryAsIs("SELECT 1 FROM %s LIMIT 1".formatted(database.plain().quote(onTarget)), row -> true)
                .isEmpty();
    }

    private TableName nameOf(TablePlan table) {
        return database.nameOf(table.name(), table);
    }
}
