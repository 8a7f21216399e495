package io.penstock.model.scope;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.table.Origins;
import io.penstock.model.table.TablePlan;
import java.util.List;
import java.util.Objects;

/** A pipeline file leaves columns out by name. So a rename could carry one in, once another column has taken the name that the file gives. */
final class LeftOutColumns {
    private LeftOutColumns() {}

    /** The record may be of any table; the origins are its own. */
    static void requireStillOut(TableRecord stored, Origins before, TablePlan table) {
        if (!before.table().equals(table.origins().table())) {
            return;
        }
        List<String> delivered = table.output().columnNames();
        for (TableRecord.Field field : stored.fields()) {
            if (field.delivered() || delivered.contains(field.name())) {
                continue;
            }
            for (String name : delivered) {
                // An edit that lists the new name, or no longer excludes the old one, asks for the column.
                boolean isUnasked = table.takesNewColumns()
                        ? table.source().columnNames().contains(field.name())
                        : stored.deliveredNames().contains(name);
                if (isUnasked
                        && Objects.equals(
                                before.columns().get(field.name()),
                                table.origins().columns().get(name))) {
                    throw new PenstockException(
                            ErrorCode.PIPELINE_CHANGED,
                            "Cannot go on with %s: its column %s, which was left out, has been renamed to %s and would now be delivered. Leave out %3$s in the pipeline file. If you do want it, take it in by a second edit once the table has been copied."
                                    .formatted(table.name(), field.name(), name));
                }
            }
        }
    }
}
