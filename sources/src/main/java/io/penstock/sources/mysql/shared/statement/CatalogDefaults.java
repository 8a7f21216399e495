package io.penstock.sources.mysql.shared.statement;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.model.table.TableName;
import io.penstock.sources.mysql.shared.alter.TableDefaults;
import io.penstock.sources.mysql.shared.alter.Unproven;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A table's defaults as the catalog has them now. They hold for an older statement too, unless DDL that is not followed has come since. */
final class CatalogDefaults implements TableDefaults {
    private final Session session;
    private final TableName table;
    private final Map<String, String> collationByCharset = new HashMap<>();
    private @Nullable String tableCollation;

    CatalogDefaults(Session session, TableName table) {
        this.session = session;
        this.table = table;
    }

    @Override
    public boolean isMariaDb() {
        return session.call("identify the server", () -> MysqlConnector.isMariaDb(session));
    }

    @Override
    public boolean printsWidths() {
        return isMariaDb()
                || session.call("identify the server", () -> MysqlConnector.version(session))
                        .matches("8\\.0\\.(\\d|1[0-8])(\\D.*)?");
    }

    @Override
    public String tableCollation() {
        if (tableCollation == null) {
            tableCollation = session.call("inspect " + table, () -> MysqlCatalog.collation(session, table))
                    .orElseThrow(() -> new Unproven("it was altered, and is gone"));
        }
        return tableCollation;
    }

    @Override
    public String defaultCollationOf(String charset) {
        return collationByCharset.computeIfAbsent(
                charset,
                unknown -> session.call(
                                "look up a character set",
                                () -> session.queryFirst(
                                        "SELECT default_collate_name FROM information_schema.character_sets WHERE character_set_name = ?",
                                        row -> row.getString(1),
                                        charset))
                        .orElseThrow(() -> new Unproven("a column was given the character set " + charset)));
    }
}
