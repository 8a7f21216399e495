package io.penstock.tests.support;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A database's structure by SHOW CREATE, with a line for each column, index and constraint. It leaves out the database's name, definers,
 * the next value of a counter, and the guard around a trigger's body.
 */
final class MysqlSchemaDump {
    private static final String TABLES = """
            SELECT table_name, table_type FROM information_schema.tables WHERE table_schema = database() AND table_name NOT LIKE 'penstock\\_%'
            """;
    private static final String COLLATIONS = """
            SELECT table_name, column_name, collation_name FROM information_schema.columns
            WHERE table_schema = database() AND collation_name IS NOT NULL
            """;
    private static final String CODE = """
            SELECT routine_type, routine_name, '' FROM information_schema.routines WHERE routine_schema = database()
            UNION ALL SELECT 'TRIGGER', trigger_name, concat_ws(' ', action_timing, event_manipulation, 'ON', event_object_table, action_order)
              FROM information_schema.triggers WHERE trigger_schema = database()
            """;
    private static final String EVENTS =
            "SELECT event_name FROM information_schema.events WHERE event_schema = database()";

    private final Connection connection;
    private final List<String> lines = new ArrayList<>();
    private final Map<String, String> collations = new HashMap<>();

    private MysqlSchemaDump(Connection connection) {
        this.connection = connection;
    }

    static List<String> of(TestDatabase database) {
        try (Connection connection = database.connect()) {
            return new MysqlSchemaDump(connection).read();
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private List<String> read() throws SQLException {
        rows(COLLATIONS).forEach(row -> collations.put(row.get(0) + ": " + quote(row.get(1)), row.get(2)));
        for (List<String> table : rows(TABLES)) {
            String kind = table.get(1).matches("VIEW|SEQUENCE") ? table.get(1) : "TABLE";
            List<String> shown = show(kind, table.get(0));
            if (kind.equals("TABLE")) {
                table(table.get(0), shown.get(1));
            } else {
                lines.add(shown.get(1));
            }
        }
        for (List<String> code : rows(CODE)) {
            List<String> shown = show(code.get(0), code.get(1));
            // MariaDB keeps the head of a trigger as it was typed.
            String create = code.get(0).equals("TRIGGER")
                    ? "CREATE TRIGGER %s %s %s".formatted(quote(code.get(1)), code.get(2), body(shown.get(2)))
                    : shown.get(2);
            // MySQL keeps the semicolon of a statement that was sent with others.
            lines.add("%s -- under %s".formatted(create.replaceFirst(";$", ""), shown.get(1)));
        }
        rows(EVENTS).forEach(event -> lines.add("CREATE EVENT " + quote(event.get(0))));
        String own = rows("SELECT database()").get(0).get(0);
        return lines.stream()
                .map(line -> line.replaceFirst(" DEFINER=([`\"]).*?\\1@\\1.*?\\1", "")
                        .replace('"' + own + "\".", "")
                        .replace(quote(own) + ".", "")
                        .replace(own + ".", "")
                        .replaceAll("\\s+", " "))
                .sorted()
                .toList();
    }

    /** Whether a column's collation is printed depends on how it came to be, so the catalog's is put at the end. */
    private void table(String name, String create) {
        int end = create.indexOf("\n) ENGINE=");
        for (String line : create.substring(create.indexOf('\n') + 1, end).split(",?\n")) {
            // The catalog has no collation for a binary ENUM.
            String named = name + ": "
                    + (create.contains("DEFAULT CHARSET=binary")
                                    ? line.replace(" CHARACTER SET binary COLLATE binary", "")
                                    : line)
                            .strip();
            String collation = collations.get(named.replaceFirst("(?s)(: `(?:[^`]|``)*`).*", "$1"));
            lines.add(
                    collation == null
                            ? named
                            : named.replaceFirst(" CHARACTER SET \\w+", "").replaceFirst(" COLLATE \\w+", "")
                                    + " COLLATE " + collation);
        }
        for (String part : create.substring(end + "\n) ".length()).split("\n", 2)) {
            lines.add(name + ": " + part.strip().replaceAll(" AUTO_INCREMENT=\\d+| ROW_FORMAT=DYNAMIC", ""));
        }
    }

    private static String body(String trigger) {
        return trigger.replaceFirst("(?is).*?\\bFOR\\s+EACH\\s+ROW\\s+", "")
                .replaceFirst("(?s)^IF @penstock IS NULL THEN\n(.*)\n; END IF$", "$1");
    }

    private List<String> show(String kind, String name) throws SQLException {
        return rows("SHOW CREATE %s %s".formatted(kind, quote(name))).get(0);
    }

    private static String quote(String name) {
        return "`" + name.replace("`", "``") + "`";
    }

    private List<List<String>> rows(String sql) throws SQLException {
        List<List<String>> rows = new ArrayList<>();
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            while (result.next()) {
                List<String> row = new ArrayList<>();
                for (int place = 1; place <= result.getMetaData().getColumnCount(); place++) {
                    row.add(result.getString(place));
                }
                rows.add(row);
            }
        }
        return rows;
    }
}
