package io.penstock.sinks.engine;

import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import java.util.List;

/**
 * The net effect of some changes on one table. No key is in it twice.
 *
 * @param truncated whether the table is emptied first
 * @param removed the keys that are deleted, and those of {@code rows} that the table may have
 * @param rows whole rows, to insert
 * @param patches partial rows, to update the cells that they have
 */
public record TableChanges(boolean truncated, List<RowKey> removed, List<Row> rows, List<Row> patches) {}
