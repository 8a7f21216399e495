package io.penstock.dialects.plain;

import io.penstock.model.table.TableName;
import java.util.List;

/** A foreign key. */
public record Reference(
        String name, TableName child, List<String> columns, TableName parent, List<String> parentColumns) {}
