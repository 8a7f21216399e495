package io.penstock.sinks.sql;

import io.penstock.model.Digest;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The bare tables that a pipeline keeps beside its tables on the target. It lists them once, since only the newest writer makes any. */
public final class SideTables {
    /** The names are stored, in lower case. */
    public enum Part {
        /** The new rows of a table's {@link Staging}. */
        ROWS,
        /** The keys whose old rows must go. */
        KEYS,
        /** Stands in for a table that is copied again, until it is merged. */
        COPY
    }

    private final TargetDatabase database;
    private @Nullable Set<TableName> present;

    SideTables(TargetDatabase database) {
        this.database = database;
    }

    /** The table is named as its source's is, here and below. */
    static TableName nameOf(TargetDatabase database, TableName table, Part part) {
        return database.ownTable(prefix(database) + HexFormat.of().toHexDigits(table.id()) + "_"
                + part.name().toLowerCase(Locale.ROOT));
    }

    TableName nameOf(TableName table, Part part) {
        return nameOf(database, table, part);
    }

    boolean hasStaging(TableName table) throws SQLException {
        return present().contains(nameOf(table, Part.ROWS));
    }

    boolean hasStagedChanges(TableName table) throws SQLException {
        return hasStaging(table)
                && database.session()
                        .holds("SELECT EXISTS (SELECT 1 FROM %s) OR EXISTS (SELECT 1 FROM %s)"
                                .formatted(
                                        database.plain().quote(nameOf(table, Part.ROWS)),
                                        database.plain().quote(nameOf(table, Part.KEYS))));
    }

    Staging staging(InspectedTable table, TableName base) {
        return table.staging(
                base,
                nameOf(table.plan().name(), Part.ROWS),
                nameOf(table.plan().name(), Part.KEYS));
    }

    /** Unless it has it. Where DDL commits, the part that {@link #hasStaging} looks for must be made last. */
    void createStaging(InspectedTable table) throws SQLException {
        if (!hasStaging(table.plan().name())) {
            create(table, Part.KEYS);
            create(table, Part.ROWS);
        }
    }

    /** In place of any that is there. */
    void create(InspectedTable table, Part part) throws SQLException {
        TableName name = nameOf(table.plan().name(), part);
        dropIfPresent(name);
        table.createSideTable(name, part);
        present().add(name);
    }

    /** After the table has gained columns. */
    void widen(TablePlan table) throws SQLException {
        for (Part part : List.of(Part.ROWS, Part.COPY)) {
            if (present().contains(nameOf(table.name(), part))) {
                database.inspect(table).widenSideTable(nameOf(table.name(), part));
            }
        }
    }

    /** Returns whether it had any. */
    boolean drop(TableName table) throws SQLException {
        boolean any = false;
        for (Part part : Part.values()) {
            any |= dropIfPresent(nameOf(table, part));
        }
        return any;
    }

    /** Commits each drop, so that no transaction holds more locks than the server has room for. */
    void dropCopiesExcept(Collection<TableName> tables) throws SQLException {
        Set<TableName> kept =
                tables.stream().map(table -> nameOf(table, Part.COPY)).collect(Collectors.toSet());
        for (TableName name : List.copyOf(present())) {
            if (name.name().endsWith("_copy") && !kept.contains(name)) {
                dropIfPresent(name);
                database.commit(Set.of());
            }
        }
    }

    void dropAll() throws SQLException {
        for (TableName name : List.copyOf(present())) {
            dropIfPresent(name);
        }
    }

    private boolean dropIfPresent(TableName name) throws SQLException {
        boolean there = present().remove(name);
        if (there) {
            database.session()
                    .execute("DROP TABLE IF EXISTS " + database.plain().quote(name));
        }
        return there;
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
}
