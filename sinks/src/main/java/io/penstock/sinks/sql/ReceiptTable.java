package io.penstock.sinks.sql;

import io.penstock.dialects.Session;
import io.penstock.model.Digest;
import io.penstock.model.table.Scope;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/**
 * What a finished restore leaves, so that the next one can tell its rows from an application's. A table counts as the restore's
 * for as long as it has the fingerprint that it had then.
 */
final class ReceiptTable {
    private static final int FORMAT = 1;
    private static final String CREATE =
            "CREATE TABLE %1$s (id bigint PRIMARY KEY, format integer NOT NULL, fingerprint %2$s NOT NULL) %3$s";

    private final TargetDatabase database;
    private final Session session;
    private final TableName name;
    private final String sqlName;

    ReceiptTable(TargetDatabase database) {
        this.database = database;
        this.session = database.session();
        this.name = database.ownTable(
                "restored_" + Digest.hex(List.of(database.progress().pipeline())));
        this.sqlName = database.plain().quote(name);
    }

    void write(Scope restored) throws SQLException {
        drop();
        ProgressTable.Layout layout = database.progress().layout();
        session.execute(CREATE.formatted(sqlName, layout.textType(), layout.options()));
        for (TablePlan table : restored.tables()) {
            session.update(
                    "INSERT INTO %s VALUES (?, ?, ?)".formatted(sqlName),
                    table.id(),
                    FORMAT,
                    database.fingerprint(table));
        }
    }

    boolean covers(TablePlan table) throws SQLException {
        Optional<String> noted = exists()
                ? session.queryFirst(
                        "SELECT fingerprint FROM %s WHERE id = ? AND format = ?".formatted(sqlName),
                        row -> row.getString(1),
                        table.id(),
                        FORMAT)
                : Optional.empty();
        return noted.isPresent() && noted.get().equals(database.fingerprint(table));
    }

    private void drop() throws SQLException {
        if (exists()) {
            session.execute("DROP TABLE " + sqlName);
        }
    }

    private boolean exists() {
        return !database.plain().columns(name).isEmpty();
    }
}
