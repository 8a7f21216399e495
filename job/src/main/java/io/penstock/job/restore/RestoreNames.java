package io.penstock.job.restore;

import io.penstock.backup.manifest.Manifest;
import io.penstock.job.pipeline.TargetNaming;
import io.penstock.job.selection.TargetNames;
import io.penstock.model.access.Endpoint;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.OnTarget;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The names that a restore gives its tables.
 *
 * @param renames by the tables' names, as {@code --tables} would have them
 */
public record RestoreNames(Map<String, OnTarget> renames, Map<String, String> schemas) implements Serializable {
    public static final RestoreNames AS_IN_BACKUP = new RestoreNames(Map.of(), Map.of());

    public RestoreNames {
        renames = Map.copyOf(renames);
        schemas = Map.copyOf(schemas);
    }

    /** The window must have these tables. */
    public Scope giveTo(Scope tables, Manifest window, Endpoint target) {
        Map<String, OnTarget> byLabel = new HashMap<>();
        renames.forEach((typed, wanted) -> {
            String label = TableChoice.find(window, typed).label();
            if (byLabel.put(label, wanted) != null) {
                throw new PenstockException(
                        ErrorCode.BAD_COMMAND, "Cannot rename %s twice. Keep one --rename.".formatted(label));
            }
        });
        List<TablePlan> named = tables.tables().stream()
                .map(table -> table.onTarget(TargetNaming.inSchemas(
                        byLabel.getOrDefault(table.name().toString(), OnTarget.AS_AT_SOURCE), schemas, null, target)))
                .toList();
        TargetNames.clashes(named).values().forEach(clash -> {
            throw new PenstockException(ErrorCode.BAD_COMMAND, clash);
        });
        return new Scope(tables.name(), named);
    }

    /** A mistyped schema would have its tables restored under their own names. */
    void requireSchemasOf(Manifest window) {
        Set<String> present = TargetNames.schemasOf(window.scope().tables());
        for (String schema : schemas.keySet()) {
            if (!present.contains(schema) && !(schema.equals(TableName.PUBLIC) && present.contains(""))) {
                throw new PenstockException(
                        ErrorCode.UNKNOWN_TABLE,
                        "Cannot find the schema %s in the backup. `penstock backup list BACKUP` shows its tables; write public for those that have no schema there."
                                .formatted(schema));
            }
        }
    }
}
