package io.penstock.sinks.backup.window;

import io.penstock.backup.manifest.FileEntry;
import io.penstock.backup.manifest.Manifest;
import io.penstock.backup.manifest.SchemaRecord;
import io.penstock.backup.write.WindowWriter;
import io.penstock.model.table.TablePlan;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Gives a window a schema record for each table that it changes, at the first such commit, and for each whose columns are new. */
final class SchemaRecords {
    private final Set<Long> touched = new HashSet<>();
    private final List<String> newlyTouched = new ArrayList<>();

    SchemaRecords() {}

    /** Goes on from a window's draft. */
    SchemaRecords(Draft draft) {
        Manifest window = draft.manifest();
        Stream.concat(
                        window.filesOf(FileEntry.Kind.CHANGES).stream().map(FileEntry::table),
                        draft.unstored().changes().keySet().stream())
                .forEach(label -> touched.add(window.table(label).orElseThrow().id()));
    }

    void touch(TablePlan table) {
        if (touched.add(table.id())) {
            newlyTouched.add(table.name().toString());
        }
    }

    /** Adds the records for a transaction of the log. */
    void addTo(WindowWriter window, List<String> reshaped, String anchor) {
        addTo(window, reshaped, SchemaRecord.Cause.FIRST_TOUCH, anchor);
    }

    /** Adds the records for a commit between transactions, in which a table has one record at most. */
    void addOnceTo(WindowWriter window, List<String> reshaped, SchemaRecord.Cause touch, String anchor) {
        newlyTouched.removeAll(reshaped);
        addTo(window, reshaped, touch, anchor);
    }

    private void addTo(WindowWriter window, List<String> reshaped, SchemaRecord.Cause touch, String anchor) {
        reshaped.forEach(table -> window.addSchemaRecord(new SchemaRecord(table, SchemaRecord.Cause.DDL, anchor)));
        newlyTouched.forEach(table -> window.addSchemaRecord(new SchemaRecord(table, touch, anchor)));
        newlyTouched.clear();
    }
}
