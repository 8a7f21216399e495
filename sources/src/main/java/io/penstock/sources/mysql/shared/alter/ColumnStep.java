package io.penstock.sources.mysql.shared.alter;

import io.penstock.model.codec.Binary;
import io.penstock.model.row.Row;
import io.penstock.model.table.Alteration;
import io.penstock.model.table.Column;
import io.penstock.model.table.Renaming;
import io.penstock.model.table.ShapeCodec;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TableSchema;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What one statement has done to a table's columns. No value has changed.
 *
 * @param renames the new name of each column that has one, by its old one
 * @param values what the table's rows were given for each added column, unless that is NULL
 */
public record ColumnStep(
        TableSchema before,
        TableSchema after,
        Map<String, String> renames,
        List<String> added,
        Map<String, String> values) {
    public ColumnStep {
        renames = Map.copyOf(renames);
        added = List.copyOf(added);
        values = Map.copyOf(values);
    }

    public static ColumnStep read(DataInput in) throws IOException {
        return new ColumnStep(
                readSchema(in),
                readSchema(in),
                Binary.readMap(Binary::readText, Binary::readText, in),
                Binary.readList(Binary::readText, in),
                Binary.readMap(Binary::readText, Binary::readText, in));
    }

    public void write(DataOutput out) throws IOException {
        writeSchema(before, out);
        writeSchema(after, out);
        Binary.writeMap(renames, Binary::writeText, Binary::writeText, out);
        Binary.writeList(added, Binary::writeText, out);
        Binary.writeMap(values, Binary::writeText, Binary::writeText, out);
    }

    public boolean changesColumns() {
        return !before.equals(after) || !added.isEmpty() || !renames.isEmpty();
    }

    /** Returns whether the step does no more than add columns that hold NULL, and change which columns may. */
    public boolean onlyMakesRoomForNull() {
        return values.isEmpty()
                && renames.isEmpty()
                && after.columns().stream()
                        .filter(column -> !added.contains(column.name()))
                        .map(Column::orNull)
                        .toList()
                        .equals(before.columns().stream().map(Column::orNull).toList());
    }

    public Alteration alteration() {
        Map<String, String> names = new HashMap<>(renames);
        before.columnNames().stream()
                .filter(name -> nameOf(name).isEmpty())
                .forEach(name -> names.put(name, Renaming.GONE));
        return new Alteration(after.columns(), names, values);
    }

    /** Returns the names that the step gives to other columns than had them, in any case. */
    public List<String> takenNames() {
        return Stream.concat(
                        added.stream(),
                        renames.entrySet().stream()
                                .filter(name -> !name.getKey().equalsIgnoreCase(name.getValue()))
                                .map(Map.Entry::getValue))
                .toList();
    }

    public byte[] initialCell(String addedColumn) {
        return Row.cellOf(values.get(addedColumn));
    }

    /** Returns what a column is called afterwards. The result is empty if it was dropped. */
    public Optional<String> nameOf(String column) {
        return renames.containsKey(column)
                ? Optional.of(renames.get(column))
                : Optional.of(column)
                        .filter(name -> after.columnNames().contains(name)
                                && !added.contains(name)
                                && !renames.containsValue(name));
    }

    /** Returns what a column is called after all of these. */
    public static Optional<String> nameAfter(List<ColumnStep> steps, String column) {
        Optional<String> name = Optional.of(column);
        for (ColumnStep step : steps) {
            name = name.flatMap(step::nameOf);
        }
        return name;
    }

    /** Returns the same values, by the names that their columns have after all of these. */
    public static <T> Map<String, T> carry(List<ColumnStep> steps, Map<String, T> byName) {
        Map<String, T> carried = new HashMap<>();
        byName.forEach((old, value) -> nameAfter(steps, old).ifPresent(name -> carried.put(name, value)));
        return carried;
    }

    private static TableSchema readSchema(DataInput in) throws IOException {
        return new TableSchema(
                new TableName(Binary.readText(in), Binary.readText(in)),
                Binary.readList(ShapeCodec::readColumn, in),
                Binary.readList(Binary::readVarInt, in));
    }

    private static void writeSchema(TableSchema table, DataOutput out) throws IOException {
        Binary.writeText(table.name().schema(), out);
        Binary.writeText(table.name().name(), out);
        Binary.writeList(table.columns(), ShapeCodec::writeColumn, out);
        Binary.writeList(table.key(), (place, to) -> Binary.writeVarLong(place, to), out);
    }
}
