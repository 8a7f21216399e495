package io.penstock.tests.support;

import static java.util.stream.Collectors.joining;

import io.penstock.tests.servers.MysqlServer;
import java.sql.Connection;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** A database on MySQL or MariaDB. The server, the JVM and our own statements are each in another time zone. */
public final class MysqlDatabase implements TestDatabase {
    private static final String WRITING_ZONE = "SET time_zone = '-09:30'";
    private static final String READING_ZONE = "SET time_zone = '+00:00'";

    private final MysqlServer server;
    private final String name;
    private final Supplier<Connection> connections;
    private Connection shared;

    public MysqlDatabase(MysqlServer server, String name) {
        this.server = server;
        this.name = name;
        this.connections = () -> server.connect(name);
    }

    /** On a MySQL that is not the test's to stop or to name in a pipeline, such as a shard's. */
    public MysqlDatabase(Supplier<Connection> connections) {
        this.server = null;
        this.name = null;
        this.connections = connections;
    }

    public static MysqlDatabase source(MysqlServer server) {
        return new MysqlDatabase(server, server.createDatabase("source"));
    }

    public static MysqlDatabase target(MysqlServer server) {
        return new MysqlDatabase(server, server.createDatabase("target"));
    }

    public MysqlServer server() {
        return server;
    }

    public String name() {
        return name;
    }

    @Override
    public String url() {
        return server.url(name);
    }

    /** It is not strict, so that a test can store what old applications do. */
    @Override
    public Connection connect() {
        Connection connection = connections.get();
        Sql.execute(
                connection,
                WRITING_ZONE + ", sql_mode = 'ALLOW_INVALID_DATES', lock_wait_timeout = 120, "
                        + (server != null && server.isMariaDb()
                                ? "max_recursive_iterations"
                                : "cte_max_recursion_depth")
                        + " = 10000000");
        return connection;
    }

    @Override
    public synchronized void execute(String sql) {
        Sql.execute(
                shared(),
                sql.contains(";")
                        ? "SET autocommit = 0; %s; COMMIT; SET autocommit = 1"
                                .formatted(sql.strip().replaceFirst(";$", ""))
                        : sql);
    }

    /** Each by itself, on a new connection, for what cannot be done within a transaction. */
    public void inOwnSession(String... statements) {
        Connection connection = connect();
        try {
            Arrays.stream(statements).forEach(sql -> Sql.execute(connection, sql));
        } finally {
            Sql.close(connection);
        }
    }

    @Override
    public synchronized List<String> query(String sql) {
        return Sql.query(shared(), sql);
    }

    /** A star takes in the invisible columns too. */
    @Override
    public synchronized List<String> rows(String table, String columns, String where) {
        Map<String, String> printers = new LinkedHashMap<>();
        for (String column : query(
                "SELECT concat(data_type, ' ', column_name) FROM information_schema.columns WHERE table_schema = database() AND table_name = '%s' ORDER BY ordinal_position"
                        .formatted(table.replace("`", "").replace("'", "''")))) {
            String[] parts = column.split(" ", 2);
            printers.put(parts[1], printer(parts[0]).formatted("`" + parts[1].replace("`", "``") + "`"));
        }
        String cells = (columns.equals("*") ? printers.keySet().stream() : Arrays.stream(columns.split(", ")))
                .map(column -> "quote(convert(%s USING utf8mb4)) COLLATE utf8mb4_bin".formatted(printers.get(column)))
                .collect(joining(", "));
        execute(READING_ZONE);
        try {
            return query("SELECT concat_ws(',', %s) FROM %s WHERE (%s\n)".formatted(cells, table, where)).stream()
                    .sorted()
                    .toList();
        } finally {
            execute(WRITING_ZONE);
        }
    }

    @Override
    public synchronized List<String> cells(String table, String column, String where) {
        String[] type = value(
                        "SELECT concat_ws(' ', data_type, numeric_precision) FROM information_schema.columns WHERE table_schema = database() AND table_name = '%s' AND column_name = '%s'"
                                .formatted(table, column))
                .split(" ");
        String printer = type[0].equals("bit")
                ? "lpad(bin(%s), " + type[1] + ", '0')"
                : printer(type[0]).replace("hex(%s)", "concat('\\\\x', lower(hex(%s)))");
        execute(READING_ZONE);
        try {
            return query("SELECT convert(%s USING utf8mb4) FROM %s WHERE (%s\n)"
                    .formatted(printer.formatted(column), table, where));
        } finally {
            execute(WRITING_ZONE);
        }
    }

    @Override
    public void release() {
        disconnect();
    }

    @Override
    public synchronized void disconnect() {
        if (shared != null) {
            Sql.close(shared);
            shared = null;
        }
    }

    private static String printer(String type) {
        if (type.matches("float|double")) {
            return "concat(%s * 1e0)";
        }
        return type.matches(".*(binary|blob|point|string|polygon|collection)|geometry|bit|vector")
                ? "hex(%s)"
                : "concat(%s)";
    }

    private Connection shared() {
        if (shared == null) {
            shared = connect();
        }
        return shared;
    }
}
