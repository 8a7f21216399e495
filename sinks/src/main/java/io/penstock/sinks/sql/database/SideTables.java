package io.penstock.sinks.sql.database;

import io.penstock.model.codec.Digest;
import io.penstock.model.row.Row;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.sinks.sql.table.InspectedTable;
import io.penstock.sinks.sql.table.SidePart;
import io.penstock.sinks.sql.table.Staging;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The bare tables that a pipeline keeps beside its tables on the target. It lists them once, since only the newest writer makes any. */
public final class SideTables {

    private final TargetDatabase database;
    private @Nullable Set<TableName> present;

    public SideTables(TargetDatabase database) {
        this.database = database;
    }

    /** The table is named as its source's is, here and below. */
    public static TableName nameOf(TargetDatabase database, TableName table, SidePart part) {
        return database.ownTable(prefix(database) + HexFormat.of().toHexDigits(table.id()) + suffix(part));
    }

    public TableName nameOf(TableName table, SidePart part) {
        return nameOf(database, table, part);
    }

    public boolean hasStaging(TableName table) throws SQLException {
        return has(table, SidePart.ROWS);
    }

    public boolean has(TableName table, SidePart part) throws SQLException {
        return present().contains(nameOf(table, part));
    }

    /** Returns whether either part of its staging has more rows than that. */
    public boolean hasStagedMoreThan(TableName table, long rows) throws SQLException {
        return hasStaging(table)
                && (HeldRows.count(database, nameOf(table, SidePart.ROWS), rows + 1) > rows
                        || HeldRows.count(database, nameOf(table, SidePart.KEYS), rows + 1) > rows);
    }

    public Staging staging(InspectedTable table, TableName base) {
        return table.staging(
                base,
                nameOf(table.plan().name(), SidePart.ROWS),
                nameOf(table.plan().name(), SidePart.KEYS));
    }

    /** Creates the table's staging, unless it has that. Where DDL commits, the part that {@link #hasStaging} looks for must be made last. */
    public void createStaging(InspectedTable table) throws SQLException {
        if (!hasStaging(table.plan().name())) {
            create(table, SidePart.KEYS);
            create(table, SidePart.ROWS);
        }
    }

    /** Creates a side table, in place of any that is there. */
    public void create(InspectedTable table, SidePart part) throws SQLException {
        TableName name = nameOf(table.plan().name(), part);
        dropIfPresent(name);
        table.createSideTable(name, part);
        present().add(name);
    }

    /**
     * Refits the side tables after their table has been altered in place. A column that it has lost does no harm here, and stays.
     *
     * @param older the cells that rows from before have in the added columns
     */
    public void refit(InspectedTable table, Map<String, String> renames, List<Column> added, Row older)
            throws SQLException {
        for (SidePart part : SidePart.values()) {
            TableName name = nameOf(table.plan().name(), part);
            if (!present().contains(name)) {
                continue;
            }
            List<String> had =
                    database.plain().columns(name).stream().map(Column::name).toList();
            Map<String, String> due = new TreeMap<>(renames);
            due.keySet().retainAll(had);
            if (!due.isEmpty()) {
                database.alterer().renameColumns(name, due);
            }
            table.widenSideTable(name, part);
            for (Column column : part.holdsKeys() ? List.<Column>of() : added) {
                int place = table.plan().output().columns().indexOf(column);
                table.fill(name, place, older.cell(place), !had.contains(column.name()));
            }
        }
    }

    /** Renames the side tables of a table that has another name at the source. It can be repeated. */
    public void rename(TableName from, TableName to) throws SQLException {
        if (from.equals(to)) {
            return;
        }
        // The list is read again, also if this is rolled back.
        Set<TableName> found = present();
        present = null;
        for (SidePart part : SidePart.values()) {
            if (found.contains(nameOf(from, part))) {
                database.session()
                        .execute("DROP TABLE IF EXISTS " + database.plain().quote(nameOf(to, part)));
                database.alterer().renameTable(nameOf(from, part), nameOf(to, part));
            }
        }
    }

    public void drop(TableName table) throws SQLException {
        for (SidePart part : SidePart.values()) {
            dropIfPresent(nameOf(table, part));
        }
    }

    /** Commits each drop, so that no transaction holds more locks than the server has room for. */
    public void dropExcept(SidePart part, Collection<TableName> tables) throws SQLException {
        Set<TableName> kept = tables.stream().map(table -> nameOf(table, part)).collect(Collectors.toSet());
        for (TableName name : List.copyOf(present())) {
            if (name.name().endsWith(suffix(part)) && !kept.contains(name)) {
                dropIfPresent(name);
                database.commit(Set.of());
            }
        }
    }

    public void dropAll() throws SQLException {
        for (TableName name : List.copyOf(present())) {
            dropIfPresent(name);
        }
    }

    private void dropIfPresent(TableName name) throws SQLException {
        if (present().remove(name)) {
            database.session()
                    .execute("DROP TABLE IF EXISTS " + database.plain().quote(name));
        }
    }

    private Set<TableName> present() throws SQLException {
        if (present == null) {
            present = new HashSet<>(database.ownTables(prefix(database)));
        }
        return present;
    }

    private static String prefix(TargetDatabase database) {
        return "staged_" + Digest.hex(List.of(database.progress().pipeline())) + "_";
    }

    private static String suffix(SidePart part) {
        return "_" + part.name().toLowerCase(Locale.ROOT);
    }
}
