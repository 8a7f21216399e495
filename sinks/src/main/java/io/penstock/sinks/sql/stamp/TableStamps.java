package io.penstock.sinks.sql.stamp;

import io.penstock.dialects.Session;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.scope.TableRecord;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.sql.database.SideTables;
import io.penstock.sinks.sql.database.TableStorage;
import io.penstock.sinks.sql.database.TargetDatabase;
import io.penstock.sinks.sql.ledger.Ledger;
import io.penstock.sinks.sql.table.SidePart;
import io.penstock.sinks.sql.table.TargetRefusals;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Knows which of a pipeline's tables someone else has emptied or replaced on the target. A table is stamped when it is claimed or copied
 * again. A stamp that no longer fits stays until then, so no crash can make the loss be forgotten.
 */
public final class TableStamps {
    /** This reason follows the word "because". */
    public static final String REASON = "the target's table was emptied, rebuilt or replaced";

    private static final String LOST = "lost";

    /** What a look has found, by the tables' names at the source. */
    record Losses(List<TableName> emptied, List<TableName> dropped) {}

    private final TargetDatabase database;
    private final TableStorage storage;
    private final StampTable stored;
    // These are the entries of the open transaction's tables, by their names at the source.
    private final Map<TableName, StampTable.Entry> beingWritten = new HashMap<>();
    private @Nullable Boolean countsOnRows;

    public TableStamps(TargetDatabase database) {
        this.database = database;
        this.storage = database.storage();
        this.stored = new StampTable(database);
    }

    /** This is called between transactions, since DDL may commit. */
    public void prepare() throws SQLException {
        stored.createIfMissing();
        countsOnRows = null;
    }

    /** Takes these tables as they are for a claim, and forgets all others. */
    public void reset(Scope scope) throws SQLException {
        prepare();
        stored.clear();
        renew(scope.tables(), List.of());
    }

    /** Takes the tables as they are; or, for those that have their rows in copy tables, the copy tables. */
    public void renew(List<TablePlan> tables, List<TablePlan> inCopyTables) throws SQLException {
        Map<TableName, TableName> homes = new LinkedHashMap<>();
        tables.forEach(table -> homes.put(table.name(), nameOf(table)));
        inCopyTables.forEach(table -> homes.put(table.name(), copyTableOf(table.name())));
        Map<TableName, String> stamps = stampsOf(homes.values());
        for (Map.Entry<TableName, TableName> home : homes.entrySet()) {
            write(home.getKey(), home.getValue(), stamps.getOrDefault(home.getValue(), LOST));
        }
    }

    /** Returns the tables whose rows are in their copy tables, by their names at the source. */
    public List<TableName> inCopyTables() throws SQLException {
        return stored.read().values().stream()
                .filter(this::isOfCopyTable)
                .map(StampTable.Entry::source)
                .toList();
    }

    /** Moves the stamps in the transaction that merges the tables' copy tables. Refuses one that has lost its rows. */
    public void moveFromCopyTables(List<TablePlan> tables) throws SQLException {
        Map<TableName, String> stamps = stampsOf(tables.stream()
                .flatMap(table -> Stream.of(nameOf(table), copyTableOf(table.name())))
                .toList());
        for (TablePlan table : tables) {
            StampTable.Entry entry =
                    stored.read(table.name()).filter(this::isOfCopyTable).orElse(null);
            if (entry == null || isEmptied(entry, stamps.get(entry.onTarget()))) {
                throw emptied(table.name());
            }
            write(table.name(), nameOf(table), stamps.getOrDefault(nameOf(table), LOST));
        }
    }

    static PenstockException emptied(TableName table) {
        return new PenstockException(
                ErrorCode.TARGET_EMPTIED,
                "Cannot go on with %s: %s by someone else. The job starts again, and copies it again."
                        .formatted(table, REASON));
    }

    /** Refuses a table that is missing, and names the table that has its storage now, if exactly one has. */
    public PenstockException missing(TablePlan table) throws SQLException {
        TableName name = nameOf(table);
        StampTable.Entry entry = stored.exists() ? stored.read(table.name()).orElse(null) : null;
        if (entry == null || !entry.onTarget().equals(name) || entry.stamp().equals(LOST)) {
            return TargetRefusals.dropped(table);
        }
        List<TableName> found = stampsOf(storage.mayBeRenamedTo(name, entry.stamp())).entrySet().stream()
                .filter(other -> other.getValue().equals(entry.stamp())
                        && !other.getKey().equals(name))
                .map(Map.Entry::getKey)
                .toList();
        return found.size() == 1
                ? TargetRefusals.renamed(table, found.get(0), database.alterer().renameSql(found.get(0), name))
                : TargetRefusals.dropped(table);
    }

    /** Our own DDL can give a table new storage, which must not hide what happened to it before. */
    public void keepThrough(TablePlan table, Session.Step ddl) throws SQLException {
        StampTable.Entry entry = stored.read(table.name()).orElse(null);
        keepThrough(table.name(), homeOf(table, entry), entry, ddl);
    }

    /** Keeps the stamp through DDL on a table that need have no plan, and gets no stamp if it has none. It has these names at the source and here. */
    public void keepThrough(TableName source, TableName onTarget, Session.Step ddl) throws SQLException {
        StampTable.Entry entry = stored.read(source)
                .filter(found -> found.onTarget().equals(onTarget))
                .orElse(null);
        if (entry == null) {
            ddl.run();
        } else {
            keepThrough(source, onTarget, entry, ddl);
        }
    }

    private void keepThrough(TableName source, TableName home, StampTable.@Nullable Entry entry, Session.Step ddl)
            throws SQLException {
        if (entry != null && isEmptied(entry, stampsOf(List.of(home)).get(home))) {
            stored.setStamp(source, LOST);
            ddl.run();
        } else {
            ddl.run();
            write(source, home, stampsOf(List.of(home)).getOrDefault(home, LOST));
        }
    }

    /**
     * Keeps the stamp through DDL that gives the table and its copy table the names that the plan has for them.
     *
     * @param former its name at the source until now
     * @param found where it is before the DDL
     */
    public void keepThroughMove(TableName former, TableName found, TablePlan table, Session.Step ddl)
            throws SQLException {
        StampTable.Entry entry = stored.read(former).orElse(null);
        boolean inCopy = entry != null && isOfCopyTable(entry);
        boolean lost = entry != null && !fits(entry, inCopy ? entry.onTarget() : found);
        ddl.run();
        TableName home = inCopy ? copyTableOf(table.name()) : nameOf(table);
        stored.delete(former);
        write(table.name(), home, lost ? LOST : stampsOf(List.of(home)).getOrDefault(home, LOST));
    }

    /** Returns whether the target's table is the one that was stamped for that table of the source, whatever it was called then. */
    public boolean fits(TableName source, TableName onTarget) throws SQLException {
        StampTable.Entry entry = stored.exists() ? stored.read(source).orElse(null) : null;
        return entry != null && fits(entry, onTarget);
    }

    private boolean fits(StampTable.Entry entry, TableName onTarget) throws SQLException {
        return !isEmptied(
                new StampTable.Entry(entry.source(), onTarget, entry.stamp(), entry.holdsRows()),
                stampsOf(List.of(onTarget)).get(onTarget));
    }

    /** Returns the definition with those tables stale that must be copied again, and changes nothing. A table that is missing is left for the writer to refuse. */
    public ScopeDefinition outdate(ScopeDefinition definition) throws SQLException {
        Collection<StampTable.Entry> entries = stored.exists() ? stored.read().values() : List.of();
        Map<TableName, String> stamps = stampsOf(
                entries.stream().map(StampTable.Entry::onTarget).distinct().toList());

        ScopeDefinition outdated = definition;
        for (StampTable.Entry entry : entries) {
            String stamp = stamps.get(entry.onTarget());
            if ((stamp != null || isOfCopyTable(entry))
                    && definition
                            .recordOf(entry.source())
                            .filter(TableRecord::isFollowed)
                            .isPresent()
                    && isEmptied(entry, stamp)) {
                outdated = outdated.outdating(entry.source().toString(), REASON);
            }
        }
        return outdated;
    }

    /**
     * Looks for losses on behalf of the log's writer. Stores the stamps that are new, or have changed without harm.
     *
     * @param rewrite stores the others again too, since an engine may compare a table's rows with its stamp by their age
     */
    Losses look(Scope scope, boolean rewrite) throws SQLException {
        Map<TableName, StampTable.Entry> entries = new HashMap<>(stored.read());
        Map<TableName, String> stamps = stampsOf(scope.tables().stream()
                .map(table -> homeOf(table, entries.get(table.name())))
                .toList());
        Losses losses = new Losses(new ArrayList<>(), new ArrayList<>());
        for (TablePlan table : scope.tables()) {
            StampTable.Entry entry = entries.remove(table.name());
            TableName home = homeOf(table, entry);
            String stamp = stamps.get(home);
            if (stamp == null) {
                (home.equals(nameOf(table)) ? losses.dropped() : losses.emptied()).add(table.name());
            } else if (entry != null && isEmptied(entry, stamp)) {
                losses.emptied().add(table.name());
            } else if (entry == null || rewrite || !entry.stamp().equals(stamp)) {
                write(table.name(), home, stamp);
            }
        }
        for (StampTable.Entry departed : scope.isWhole() ? entries.values() : List.<StampTable.Entry>of()) {
            stored.delete(departed.source());
        }
        return losses;
    }

    /** Where only the lack of rows shows a TRUNCATE, our next row would hide it. Returns whether the table has lost its rows. */
    public boolean beforeWriting(TablePlan table) throws SQLException {
        if (!countsOnRows() || beingWritten.containsKey(table.name())) {
            return false;
        }
        // The entry is read before the rows, since another subtask of the copy may be committing its first rows.
        StampTable.Entry entry = stored.read(table.name()).orElse(null);
        if (entry == null) {
            return false;
        }
        beingWritten.put(table.name(), entry);
        boolean lost = entry.holdsRows() && !holdsRows(entry.onTarget());
        if (lost) {
            stored.setStamp(table.name(), LOST);
        }
        return lost;
    }

    public void beforeCommit() throws SQLException {
        for (StampTable.Entry entry : beingWritten.values()) {
            if (holdsRows(entry.onTarget()) != entry.holdsRows()) {
                stored.setHoldsRows(entry.source(), !entry.holdsRows());
            }
        }
        beingWritten.clear();
    }

    public void afterRollback() {
        beingWritten.clear();
    }

    public void drop() throws SQLException {
        stored.drop();
    }

    /** @param stamp null if the table is missing */
    private boolean isEmptied(StampTable.Entry entry, @Nullable String stamp) throws SQLException {
        if (stamp == null
                || entry.stamp().equals(LOST)
                || !(entry.stamp().equals(stamp)
                        || storage.keepsRows(entry.onTarget(), entry.stamp(), stamp, stored.rowOf(entry.source())))) {
            return true;
        }
        return entry.holdsRows() && !beingWritten.containsKey(entry.source()) && !holdsRows(entry.onTarget());
    }

    private void write(TableName source, TableName home, String stamp) throws SQLException {
        boolean holdsRows = !storage.showsTruncation() && !stamp.equals(LOST) && holdsRows(home);
        StampTable.Entry entry = new StampTable.Entry(source, home, stamp, holdsRows);
        stored.write(entry);
        beingWritten.replace(source, entry);
    }

    /** Returns where the table's rows are. */
    private TableName homeOf(TablePlan table, StampTable.@Nullable Entry entry) {
        return entry != null && isOfCopyTable(entry) ? entry.onTarget() : nameOf(table);
    }

    private boolean isOfCopyTable(StampTable.Entry entry) {
        return entry.onTarget().equals(copyTableOf(entry.source()));
    }

    private TableName copyTableOf(TableName source) {
        return SideTables.nameOf(database, source, SidePart.COPY);
    }

    private Map<TableName, String> stampsOf(Collection<TableName> tables) throws SQLException {
        if (tables.isEmpty()) {
            return Map.of();
        }
        boolean building = !storage.showsTruncation()
                && !new Ledger(database).status().pending().isEmpty();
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
