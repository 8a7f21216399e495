package io.penstock.backup.manifest;

import com.fasterxml.jackson.databind.JsonNode;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.TableName;
import java.util.List;

/**
 * Indexes, constraints and other parts of the source's structure, as {@link FeatureFormat} writes them.
 *
 * @param table the stored name of their table; empty for what belongs to none, such as a view
 */
public record StoredFeatures(String table, List<JsonNode> features) {
    /** Returns the id as a {@link Blueprint} has it. */
    public long tableId() {
        return table.isEmpty() ? Blueprint.NO_TABLE : TableName.parse(table).id();
    }
}
