package io.penstock.dialects.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.dialects.mysql.connect.MysqlErrors;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.dialects.plain.Counter;
import io.penstock.dialects.plain.MembershipSql;
import io.penstock.dialects.plain.PlainDatabase;
import io.penstock.dialects.plain.Reference;
import io.penstock.dialects.plain.SchemaObject;
import io.penstock.model.error.Findings;
import io.penstock.model.row.Row;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.time.Deadline;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Reads MySQL, MariaDB, or the shards of Vitess, a row at a time. The server itself converts text and prints bits. */
public final class PlainMysql extends PlainDatabase {
    private static final String WAITING_COMMITS = "SHOW GLOBAL STATUS LIKE 'Rpl_semi_sync_%_wait_sessions'";

    /** Takes the session over. */
    public PlainMysql(Session session) {
        this(() -> List.of(session), session::close);
    }

    public PlainMysql(Supplier<List<Session>> shards, Runnable closer) {
        super(shards, closer);
    }

    @Override
    public String dialect() {
        return MysqlSql.DIALECT;
    }

    @Override
    public String quote(String name) {
        return MysqlSql.quote(name);
    }

    @Override
    public String quote(TableName table) {
        return MysqlSql.quote(table);
    }

    @Override
    protected void stream(Session session, List<Column> columns, String rest, Consumer<Row> rows) throws SQLException {
        List<MysqlType> types = columns.stream().map(MysqlType::of).toList();
        String list = IntStream.range(0, columns.size())
                .mapToObj(place -> printer(types.get(place))
                        .formatted(quote(columns.get(place).name())))
                .collect(joining(", "));
        try (Statement statement = session.connection().createStatement()) {
            statement.setEscapeProcessing(false);
            statement.setFetchSize(Integer.MIN_VALUE);
            try (ResultSet result = statement.executeQuery(session.withHints("SELECT %s %s".formatted(list, rest)))) {
                while (result.next()) {
                    byte[][] cells = new byte[types.size()][];
                    for (int place = 0; place < cells.length; place++) {
                        byte[] value = result.getBytes(place + 1);
                        cells[place] = value == null ? Row.NULL : cell(types.get(place), value);
                    }
                    rows.accept(new Row(cells));
                }
            }
        }
    }

    private static String printer(MysqlType type) {
        return switch (type.family()) {
            case INTEGER, DECIMAL -> type.zeroFill() ? "%s + 0" : "%s";
            case YEAR -> "%s + 0";
            // By itself, a FLOAT is printed with six digits.
            case FLOAT, DOUBLE -> "%s * 1e0";
            case BIT -> "lpad(bin(%s), " + type.size() + ", '0')";
            case TIMESTAMP -> "concat(%s, '+00')";
            case DATE, DATETIME, TIME, UUID, INET -> "concat(%s)";
            case TEXT, ENUM, SET -> "convert(%s USING utf8mb4)";
            case BYTES, GEOMETRY, JSON, UNKNOWN -> "%s";
        };
    }

    private static byte[] cell(MysqlType type, byte[] value) {
        return switch (type.family()) {
            case BYTES, GEOMETRY -> Row.cellOf("\\x" + HexFormat.of().formatHex(value));
            // MySQL and MariaDB spell the same number differently.
            case FLOAT, DOUBLE -> Row.cellOf(Doubles.shortest(Double.parseDouble(new String(value, UTF_8))));
            default -> value;
        };
    }

    @Override
    protected Optional<String> literal(Column column, String cell) {
        MysqlType type = MysqlType.of(column);

        boolean isFloating = type.family() == MysqlType.Family.FLOAT || type.family() == MysqlType.Family.DOUBLE;
        try {
            if (isFloating && !Double.isFinite(Double.parseDouble(cell))) {
                return Optional.empty();
            }
            StringBuilder sql = new StringBuilder();
            type.appendInOwnCharset(sql, Row.cellOf(cell));
            return Optional.of(new String(sql));
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    @Override
    protected MembershipSql.Dialect membership() {
        return new MysqlMembership(shards().get(0));
    }

    @Override
    protected boolean isAboutValue(SQLException failure) {
        return MysqlErrors.isAboutValue(failure);
    }

    @Override
    public List<Column> columns(TableName table) {
        Session session = shards().get(0);
        return session.call(
                "inspect " + table,
                () -> MysqlCatalog.attributes(session, table).stream()
                        .map(MysqlCatalog.Attribute::column)
                        .toList());
    }

    @Override
    public List<Reference> references(TableName table) {
        Session session = shards().get(0);
        return session.call("inspect the foreign keys of " + table, () -> {
            String database = MysqlCatalog.database(session);
            return MysqlCatalog.definition(session, table).stream()
                    .filter(part -> part.at(0).is("CONSTRAINT") && part.at(2).is("FOREIGN"))
                    .map(part -> {
                        Tokens parent = part.from(part.find("REFERENCES") + 1);
                        return new Reference(
                                part.at(1).text(),
                                table,
                                namesIn(part),
                                parent.tableName(table.schema()).relativeTo(database),
                                namesIn(parent));
                    })
                    .toList();
        });
    }

    private static List<String> namesIn(Tokens tokens) {
        return tokens.bracketed().split(",").stream()
                .map(name -> name.at(0).text())
                .toList();
    }

    @Override
    public List<Counter.Use> counters(TableName table) {
        return shards().stream()
                .flatMap(session -> session.call("inspect " + table, () -> counters(session, table)).stream())
                .toList();
    }

    private static List<Counter.Use> counters(Session session, TableName table) throws SQLException {
        List<Counter.Use> uses = new ArrayList<>();
        for (Tokens part : MysqlCatalog.definition(session, table)) {
            Tokens call = part.from(part.find("nextval"));
            if (part.has("AUTO_INCREMENT")) {
                uses.add(new Counter.Use(part.at(0).text(), new AutoIncrement(session, table)));
            } else if (call.at(1).is("(")) {
                TableName sequence = call.bracketed().tableName(table.schema());
                uses.add(new Counter.Use(
                        part.at(0).text(),
                        new MariaDbSequence(session, sequence.relativeTo(MysqlCatalog.database(session)))));
            }
        }
        return uses;
    }

    @Override
    public List<Counter> sequences(List<TableName> tables) {
        Session session = shards().get(0);
        Set<String> databases = tables.stream().map(TableName::schema).collect(Collectors.toSet());
        return session.call("list the sequences", () -> MariaDbSequence.all(session, databases));
    }

    @Override
    public List<SchemaObject> objects(List<TableName> tables) {
        Session session = shards().get(0);
        return session.call("list the views, routines and triggers", () -> new MysqlObjects(session, tables).list());
    }

    @Override
    public List<String> grantsToSeeObjects(List<TableName> tables) {
        Session session = shards().get(0);
        return session.call("read the account's grants", () -> new MysqlObjects(session, tables).grantsToSeeAll());
    }

    @Override
    public String product() {
        Session session = shards().get(0);
        return session.call("read the server's version", () -> MysqlConnector.isMariaDb(session))
                ? "mariadb"
                : dialect();
    }

    /** InnoDB does not say which tables a transaction has written, and lists none for an account without PROCESS. */
    @Override
    public Set<String> openWriters(List<TableName> tables) {
        String sql =
                "SELECT concat('transaction ', trx_id, ' of connection ', trx_mysql_thread_id) FROM information_schema.innodb_trx WHERE trx_rows_modified > 0";
        return shards().stream()
                .flatMap(session -> new Findings()
                                .find(() -> session.call("look for open transactions", () -> session.texts(sql)))
                                .orElse(List.of())
                                .stream())
                .collect(Collectors.toSet());
    }

    @Override
    public boolean awaitHiddenCommits(Deadline deadline) {
        return shards().stream()
                .allMatch(session -> session.call("wait for semi-synchronous commits", () -> {
                    while (session.queryAsIs(WAITING_COMMITS, row -> row.getLong(2) > 0)
                            .contains(true)) {
                        if (deadline.hasPassed()) {
                            return false;
                        }
                        Deadline.rest(Duration.ofMillis(1));
                    }
                    return true;
                }));
    }
}
