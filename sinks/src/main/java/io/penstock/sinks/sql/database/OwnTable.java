package io.penstock.sinks.sql.database;

import io.penstock.model.codec.Digest;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.table.TableName;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;

/** One of the tables in which a pipeline keeps its own records on the target. Each row has the version of its format. */
public final class OwnTable {
    private final TargetDatabase database;
    private final TableName name;
    private final int format;
    private boolean seen;

    /** Its name is the kind, and then a digest of the pipeline's name. */
    public OwnTable(TargetDatabase database, String kind, int format) {
        this.database = database;
        this.name = database.ownTable(
                kind + "_" + Digest.hex(List.of(database.progress().pipeline())));
        this.format = format;
    }

    public TableName name() {
        return name;
    }

    /** Puts the table's name in place of {@code %s}. */
    public String sql(String template) {
        return template.formatted(database.plain().quote(name));
    }

    /** Once the table has been found, it is not looked for again. */
    public boolean exists() throws SQLException {
        seen = seen || database.exists(name);
        return seen;
    }

    /** In the definitions of the columns, {@code %1$s} stands for text of any length. */
    public void createIfMissing(String columns) throws SQLException {
        if (!exists()) {
            ProgressTable.Layout layout = database.progress().layout();
            database.session()
                    .execute("CREATE TABLE IF NOT EXISTS %s (%s) %s"
                            .formatted(
                                    database.plain().quote(name),
                                    columns.formatted(layout.textType()),
                                    layout.options()));
            seen = true;
        }
    }

    public void drop() throws SQLException {
        if (exists()) {
            database.session().execute(sql("DROP TABLE %s"));
            seen = false;
        }
    }

    public void requireFormat(ResultSet row) throws SQLException {
        if (row.getInt("format") != format) {
            throw new PenstockException(
                    ErrorCode.UNREADABLE_STATE,
                    "Cannot read %s on the target: it has format %d. Use the release that wrote it."
                            .formatted(name, row.getInt("format")));
        }
    }
}
