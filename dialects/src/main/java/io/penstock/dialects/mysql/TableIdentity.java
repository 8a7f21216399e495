package io.penstock.dialects.mysql;

import static java.util.stream.Collectors.groupingBy;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.dialects.mysql.connect.MysqlErrors;
import io.penstock.model.codec.Digest;
import io.penstock.model.table.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What tells a table from an earlier one of the same name, on one server. Replicas have their own.
 *
 * @param createdSeconds changes when the table is made again, and at nearly every ALTER TABLE, but not at a TRUNCATE
 * @param storage a digest of InnoDB's ids for the table or its partitions, which change at a TRUNCATE and at a rebuild;
 *     zero unless the account has PROCESS
 */
public record TableIdentity(long createdSeconds, long storage) {
    /** Stands for a table that does not exist. */
    public static final TableIdentity NONE = new TableIdentity(0, 0);

    private static final CatalogQuery<Long> CREATED = new CatalogQuery<>(
            "SELECT floor(unix_timestamp(create_time)), table_name FROM information_schema.tables WHERE %s",
            row -> row.getLong(1));
    // InnoDB lists a table by its file's name. There these letters have short codes, and other signs their numbers.
    private static final Pattern SHORT_CODED =
            Pattern.compile("[\\xC0-\\x{58F}\\x{1E00}-\\x{1FFF}\\x{2160}-\\x{24E9}\\x{FF21}-\\x{FF5A}]");
    private static final Pattern CODE = Pattern.compile("@(?:([0-9a-f]{4})|..)");
    private static final Pattern FILE_SUFFIX = Pattern.compile("(@@@)?(#.*)?$");

    /** The names must have their databases. Each of them is a key of the result. */
    public static Map<TableName, TableIdentity> read(Session session, Collection<TableName> tables)
            throws SQLException {
        // InnoDB shows DDL that is under way. The catalog waits for its end, and so is read last.
        return read(session, tables, tables.isEmpty() ? Map.of() : storageIds(session));
    }

    /** This is quick however many tables the server has. */
    public static Map<TableName, TableIdentity> readWithoutStorage(Session session, Collection<TableName> tables)
            throws SQLException {
        return read(session, tables, Map.of());
    }

    private static Map<TableName, TableIdentity> read(
            Session session, Collection<TableName> tables, Map<String, List<String>> ids) throws SQLException {
        Map<TableName, TableIdentity> found = new HashMap<>();
        for (List<TableName> together :
                tables.stream().collect(groupingBy(TableName::schema)).values()) {
            Map<String, List<Long>> created = CREATED.ofEach(session, together);
            for (TableName table : together) {
                TableName stored = created.containsKey(table.name()) || !MysqlCatalog.foldsNames(session)
                        ? table
                        : new TableName(
                                table.schema().toLowerCase(Locale.ROOT),
                                table.name().toLowerCase(Locale.ROOT));
                // MariaDB takes a list of names that differ only in case for one name, and shows just that table.
                List<Long> seconds =
                        created.containsKey(stored.name()) ? created.get(stored.name()) : CREATED.of(session, stored);
                List<String> own = ids.get(outline(stored.schema() + "/" + stored.name()));
                found.put(
                        table,
                        seconds.isEmpty() ? NONE : new TableIdentity(seconds.get(0), own == null ? 0 : Digest.of(own)));
            }
        }
        return found;
    }

    /** Returns whether nothing that both readings show has changed. */
    public boolean matches(TableIdentity other) {
        return createdSeconds == other.createdSeconds
                && (storage == other.storage || storage == 0 || other.storage == 0);
    }

    /** Returns the ids by outline. The server walks its whole dictionary whatever is asked for, so it is asked once. */
    private static Map<String, List<String>> storageIds(Session session) throws SQLException {
        Map<String, List<String>> ids = new HashMap<>();
        try {
            session.queryAsIs(
                            "SELECT name, table_id FROM information_schema.%s WHERE lower(name) NOT LIKE '%%#tmp%%' ORDER BY table_id"
                                    .formatted(
                                            MysqlConnector.isMariaDb(session) ? "innodb_sys_tables" : "innodb_tables"),
                            row -> Map.entry(outlineOfFile(row.getString(1)), row.getString(2)))
                    .forEach(file -> ids.computeIfAbsent(file.getKey(), outline -> new ArrayList<>())
                            .add(file.getValue()));
        } catch (SQLException e) {
            if (!MysqlErrors.isDenied(e)) {
                throw e;
            }
        }
        return ids;
    }

    /** The server does not tell its short codes, so two names that differ only in those share their ids. */
    private static String outline(String name) {
        return SHORT_CODED.matcher(name).replaceAll("?");
    }

    private static String outlineOfFile(String file) {
        return outline(CODE.matcher(FILE_SUFFIX.matcher(file).replaceFirst(""))
                .replaceAll(code -> code.group(1) == null
                        ? "?"
                        : Matcher.quoteReplacement(Character.toString(Integer.parseInt(code.group(1), 16)))));
    }
}
