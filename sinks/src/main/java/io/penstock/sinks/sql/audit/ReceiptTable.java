package io.penstock.sinks.sql.audit;

import io.penstock.model.scope.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.sql.database.OwnTable;
import io.penstock.sinks.sql.database.TargetDatabase;
import java.sql.SQLException;
import java.util.List;

/**
 * What a finished restore leaves, so that the next one can tell its rows from an application's. A table counts as the restore's
 * for as long as it has the fingerprint that it had then.
 */
public final class ReceiptTable {
    private static final int FORMAT = 1;
    private static final String COLUMNS = "id bigint PRIMARY KEY, format integer NOT NULL, fingerprint %1$s NOT NULL";

    private final TargetDatabase database;
    private final OwnTable table;

    public ReceiptTable(TargetDatabase database) {
        this.database = database;
        this.table = new OwnTable(database, "restored", FORMAT);
    }

    public void write(Scope restored) throws SQLException {
        table.drop();
        table.createIfMissing(COLUMNS);
        for (TablePlan plan : restored.tables()) {
            database.session()
                    .update(
                            table.sql("INSERT INTO %s VALUES (?, ?, ?)"),
                            plan.targetName().id(),
                            FORMAT,
                            database.fingerprint(plan));
        }
    }

    public boolean covers(TablePlan plan) throws SQLException {
        List<String> noted = table.exists()
                ? database.session()
                        .texts(
                                table.sql("SELECT fingerprint FROM %s WHERE id = ? AND format = ?"),
                                plan.targetName().id(),
                                FORMAT)
                : List.of();
        return !noted.isEmpty() && noted.get(0).equals(database.fingerprint(plan));
    }
}
