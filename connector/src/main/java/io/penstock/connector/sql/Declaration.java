package io.penstock.connector.sql;

import static java.util.stream.Collectors.joining;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.error.Spelling;
import io.penstock.model.table.Column;
import io.penstock.model.table.TablePlan;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/**
 * A table as CREATE TABLE gives it, to be checked against the source's.
 *
 * @param key the names in its primary key
 */
record Declaration(RowType type, List<String> key) {
    /** A declared column, and the source's exact name for it. */
    record Field(String column, LogicalType type) implements Serializable {}

    static Declaration of(DynamicTableFactory.Context context) {
        RowType type = (RowType) context.getPhysicalRowDataType().getLogicalType();
        return new Declaration(
                type,
                Arrays.stream(context.getPrimaryKeyIndexes())
                        .mapToObj(type.getFieldNames()::get)
                        .toList());
    }

    List<String> columnNames() {
        return type.getFieldNames();
    }

    /** Flink would merge rows that share a narrower key, and could not delete by a wider one. */
    void requireKeyOf(TablePlan table) {
        List<String> needed =
                table.output().keyColumns().stream().map(Column::name).toList();
        if (!key.stream()
                .map(name -> find(table, name).name())
                .collect(Collectors.toSet())
                .equals(Set.copyOf(needed))) {
            throw Options.invalid(
                    "Cannot read %s: the declared primary key must be the one by which the source knows its rows. Declare PRIMARY KEY (%s) NOT ENFORCED."
                            .formatted(
                                    table.name(),
                                    needed.stream()
                                            .map(name -> "`" + name.replace("`", "``") + "`")
                                            .collect(joining(", "))));
        }
    }

    /** Names every column whose type cannot hold the source's values. */
    List<Field> fieldsOf(TablePlan table) {
        List<Field> fields = new ArrayList<>();
        List<String> flaws = new ArrayList<>();
        for (RowType.RowField field : type.getFields()) {
            Column column = find(table, field.getName());
            fields.add(new Field(column.name(), field.getType()));
            if (!FlinkTypes.accepts(field.getType(), column)) {
                flaws.add("%s is %s%s, which %s cannot hold, so declare it as %s"
                        .formatted(
                                column.name(),
                                column.type(),
                                column.nullable() && !field.getType().isNullable() ? " or NULL" : "",
                                field.getType(),
                                FlinkTypes.of(column).nullable()));
            }
        }
        if (!flaws.isEmpty()) {
            throw Options.invalid("Cannot read %s: %s.".formatted(table.name(), String.join("; ", flaws)));
        }
        return fields;
    }

    /** The exact name wins. */
    private static Column find(TablePlan table, String name) {
        List<Column> columns = table.output().columns();
        return Stream.concat(
                        columns.stream().filter(column -> column.name().equals(name)),
                        columns.stream().filter(column -> column.name().equalsIgnoreCase(name)))
                .findFirst()
                .orElseThrow(() -> new PenstockException(
                        ErrorCode.UNKNOWN_COLUMN,
                        "Cannot find the column %s in %s.%s Correct the table's definition."
                                .formatted(
                                        name,
                                        table.name(),
                                        Spelling.suggest(name, table.output().columnNames()))));
    }
}
