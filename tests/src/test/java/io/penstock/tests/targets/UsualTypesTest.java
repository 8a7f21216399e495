package io.penstock.tests.targets;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TestDatabase;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tables that an application has made with the types that are usual on its engine. */
class UsualTypesTest extends TargetFixture {
    private static final String UUID = "123e4567-e89b-12d3-a456-426655440000";
    private static final String HEX = UUID.replace("-", "");

    /**
     * A column on both sides.
     *
     * @param printed by the target's own query, for the value. Its session is not in UTC on MySQL
     * @param unfit values that the target must not get
     */
    private record Pair(String sourceType, String targetType, String value, String printed, String... unfit) {}

    private static final List<Pair> ON_POSTGRES = List.of(
            new Pair("tinyint(1)", "boolean", "1", "true", "2", "-1"),
            new Pair("bit(1)", "boolean", "0", "false"),
            new Pair("char(32)", "uuid", "upper('" + HEX + "')", UUID, "'xyz'", "''"),
            new Pair("varchar(40)", "uuid", "'" + UUID + "'", UUID, "'{" + UUID + "}'"),
            new Pair("varbinary(17)", "uuid", "X'" + HEX + "'", UUID, "X'" + HEX + "00'"),
            new Pair("enum('new', 'paid', 'lost')", "state", "'paid'", "paid", "'lost'"),
            new Pair("varchar(9)", "checked_state", "'new'", "new", "'New'"),
            new Pair("datetime(6)", "timestamptz", "'2025-03-09 02:30:00.5'", "2025-03-09 02:30:00.5+00", "0"),
            new Pair(
                    "datetime(6)",
                    "timestamp(3)",
                    "'2025-03-09 02:30:00.123'",
                    "2025-03-09 02:30:00.123",
                    "'2025-03-09 02:30:00.1234'"),
            new Pair("timestamp NULL", "timestamp(0)", "from_unixtime(86400)", "1970-01-02 00:00:00"),
            new Pair("time(6)", "time", "'24:00:00'", "24:00:00", "'24:00:00.000001'", "'-00:00:00.5'"),
            new Pair("int unsigned", "integer", "2147483647", "2147483647", "2147483648"),
            new Pair("bigint unsigned", "bigint", "9223372036854775807", "9223372036854775807", "9223372036854775808"),
            new Pair("decimal(10,3)", "numeric(6,2)", "9999.99", "9999.99", "1.005", "10000"),
            new Pair("decimal(10,2)", "integer", "-7", "-7", "0.5"),
            new Pair("float", "double precision", "0.1", "0.1"),
            new Pair("double", "real", "0.1", "0.1", "0.30000000000000004", "1e300"),
            new Pair(
                    "longtext",
                    "jsonb",
                    "'{\"b\":1.50,\"a\":[]}'",
                    "{\"a\": [], \"b\": 1.50}",
                    "'{\"a\":1,\"a\":2}'",
                    "'1 2'",
                    "''"),
            new Pair("json", "json", "'[1, 2]'", "[1, 2]"),
            new Pair("text", "varchar(3)", "'é€ '", "é€ ", "'abc '"),
            new Pair("varchar(3)", "char(3)", "'ab'", "ab", "'a '"),
            new Pair("varchar(9)", "citext", "'Ab'", "Ab"),
            new Pair("char(39)", "inet", "'2001:DB8:0:0:0:0:0:1'", "2001:db8::1/128", "'010.0.0.1'", "'1::2::3'", "''"),
            new Pair("varchar(45)", "inet", "'::ffff:1.2.3.4'", "::ffff:1.2.3.4/128", "'1.2.3.4/33'"),
            new Pair("varchar(17)", "macaddr", "'08-00-2B-01-02-03'", "08:00:2b:01:02:03", "'08'"));

    private static final List<Pair> ON_MYSQL = List.of(
            new Pair("boolean", "tinyint(1)", "true", "1"),
            new Pair("boolean", "bit(1)", "true", "\1"),
            new Pair("uuid", "char(32)", "'" + UUID + "'", HEX),
            new Pair("uuid", "binary(16)", "'41414141-4242-4343-4444-454545454545'", "AAAABBCCDDEEEEEE"),
            new Pair("state", "enum('new', 'paid')", "'paid'", "paid", "'lost'"),
            new Pair("text", "enum('new', 'paid')", "'new'", "new", "'NEW'", "'new '", "'1'"),
            new Pair("text", "set('a', 'b')", "'a,b'", "a,b", "'b,a'", "'a,a'"),
            new Pair(
                    "timestamptz",
                    "datetime(3)",
                    "'2025-03-09 04:30:00.12+02'",
                    "2025-03-09 02:30:00.120",
                    "'2025-01-01 00:00:00.0005'"),
            new Pair(
                    "timestamp",
                    "timestamp NULL",
                    "'2025-03-09 02:30:00'",
                    "2025-03-08 17:00:00",
                    "'2040-01-01'",
                    "'1970-01-01'"),
            new Pair("time", "time", "'23:59:59'", "23:59:59", "'23:59:59.5'"),
            new Pair("interval", "time(6)", "'-100:00:00.5'", "-100:00:00.500000", "'1 day'", "'839 hours'"),
            new Pair("integer", "int unsigned", "2147483647", "2147483647", "-1"),
            new Pair("smallint", "tinyint", "-128", "-128", "128"),
            new Pair("integer", "year", "2025", "2025", "25"),
            new Pair("numeric", "decimal(10,0)", "5.00", "5", "5.5", "'NaN'"),
            new Pair("double precision", "float", "0.1", "0.1", "0.30000000000000004", "'Infinity'"),
            new Pair("json", "json", "'[1, 2]'", "[1, 2]"),
            new Pair("text", "varchar(3)", "'😀é '", "😀é ", "'abc '"),
            new Pair("text", "tinytext", "'a'", "a", "repeat('€', 85) || ' '"),
            new Pair("text", "varchar(3) CHARACTER SET utf8mb3", "'€'", "€", "'😀'"),
            new Pair("char(3)", "char(2)", "'a'", "a", "'abc'"),
            new Pair("inet", "char(39)", "'10.0.0.1'", "10.0.0.1"),
            new Pair("bytea", "binary(2)", "'ab'", "ab", "'a'", "'abc'"));

    @Test
    void fromMysqlToPostgres() {
        between(MysqlDatabase.source(Servers.sharedMysql()), PostgresDatabase.target(Servers.sharedPostgres()));
        target.execute(
                "CREATE EXTENSION citext; CREATE TYPE state AS ENUM ('new', 'paid'); CREATE DOMAIN checked_state AS state");
        source.execute(
                "CREATE TABLE keyed (id char(32) COLLATE utf8mb4_bin, flag tinyint(1), note text, PRIMARY KEY (id, flag))");
        target.execute("CREATE TABLE keyed (id uuid, flag boolean, note text, PRIMARY KEY (id, flag))");
        source.execute(
                "INSERT INTO keyed VALUES ('%1$s', 0, 'a'), ('%1$s', 1, 'b'), (md5('x'), 1, 'c')".formatted(HEX));
        assertDelivers(ON_POSTGRES, "%s::text");

        source.execute(
                "SET binlog_row_image = MINIMAL; UPDATE keyed SET note = 'new' WHERE flag = 0; DELETE FROM keyed WHERE note = 'c'");
        sync.catchUp();
        String expected = "SELECT concat_ws(' ', id, flag, note) FROM keyed ORDER BY flag";
        assertThat(target.query(expected)).containsExactly(UUID + " f new", UUID + " t b");

        target.execute("""
                DELETE FROM keyed WHERE flag; INSERT INTO keyed VALUES (md5('y')::uuid, true, 'stray');
                UPDATE pairs SET c0 = false, c2 = md5('z')::uuid, c15 = 0.1000000001, c17 = '{}', c22 = '::1' WHERE id = 1""");
        assertRepairs("c0, c2, c15, c17, c22", "(id, flag)=(%s, 1)".formatted(HEX));
        assertThat(target.query(expected)).containsExactly(UUID + " f new", UUID + " t b");

        // Both would be the same uuid.
        source.execute("INSERT INTO keyed VALUES (upper('%s'), 0, 'other')".formatted(HEX));
        sync.assertRefuses(
                ErrorCode.UNFIT_VALUE, "column id", "of keyed", "(id, flag)=(123E4567", "A key is never altered");
        assertThat(target.query(expected)).containsExactly(UUID + " f new", UUID + " t b");
    }

    @Test
    void fromPostgresToMysql() {
        between(PostgresDatabase.source(Servers.sharedPostgres()), MysqlDatabase.target(Servers.sharedMysql()));
        source.execute("CREATE TYPE state AS ENUM ('new', 'paid', 'lost')");
        source.execute(
                "CREATE TABLE keyed (id uuid, code text, note text, big text, PRIMARY KEY (id, code)); ALTER TABLE keyed ALTER big SET STORAGE EXTERNAL");
        target.execute(
                "CREATE TABLE keyed (id binary(16), code varchar(9) COLLATE utf8mb4_general_ci, note text, big text, PRIMARY KEY (code, id))");
        source.execute(
                "INSERT INTO keyed SELECT '%s', code, 'old', repeat('x', 9000) FROM unnest('{Ab,cd,ef}'::text[]) AS code"
                        .formatted(UUID));
        assertDelivers(ON_MYSQL, "convert(%s USING utf8mb4)");

        source.execute(
                "UPDATE keyed SET note = 'new' WHERE code = 'Ab'; UPDATE keyed SET code = 'CD' WHERE code = 'cd'");
        // A row that comes and goes must not take its namesake with it.
        source.execute("INSERT INTO keyed VALUES ('%s', 'EF'); DELETE FROM keyed WHERE code = 'EF'".formatted(UUID));
        sync.catchUp();
        String expected = "SELECT concat_ws(' ', lower(hex(id)), code, note, length(big)) FROM keyed ORDER BY code";
        List<String> rows = List.of(HEX + " Ab new 9000", HEX + " CD old 9000", HEX + " ef old 9000");
        assertThat(target.query(expected)).isEqualTo(rows);

        target.execute(
                "UPDATE keyed SET code = 'AB' WHERE code = 'Ab'; UPDATE pairs SET c0 = 2, c2 = upper(c2), c3 = X'00' WHERE id = 1");
        assertRepairs("c0, c2, c3", "(id, code)=(%s, AB)".formatted(UUID));
        assertThat(target.query(expected)).isEqualTo(rows);

        source.execute("INSERT INTO keyed VALUES ('%s', 'ab')".formatted(UUID));
        sync.assertRefuses(ErrorCode.TARGET_REJECTED, "public.keyed", "=(ab-", "binary collation");
        assertThat(target.query(expected)).isEqualTo(rows);
    }

    @Test
    @Tag("long")
    void betweenPostgresServers() {
        between(PostgresDatabase.source(Servers.sharedPostgres()), PostgresDatabase.target(Servers.sharedPostgres()));
        source.execute("CREATE TYPE state AS ENUM ('new', 'lost')");
        target.execute("CREATE TYPE status AS ENUM ('new')");
        sync.table("pairs", Map.of("types", Map.of("c0", "varchar(2)", "c1", "int2")));
        assertDelivers(
                List.of(
                        new Pair("text", "varchar(2)", "'ab'", "ab", "'ab '"),
                        new Pair("bigint", "smallint", "7", "7", "32768"),
                        new Pair("state", "status", "'new'", "new", "'lost'"),
                        new Pair(
                                "timestamp",
                                "timestamptz",
                                "'0044-03-15 12:00:00.5 BC'",
                                "0044-03-15 12:00:00.5+00 BC"),
                        new Pair("numeric(5,1)", "numeric(9,3)", "'NaN'", "NaN"),
                        new Pair("json", "jsonb", "'[1,2]'", "[1, 2]", "'[\"\\u0000\"]'"),
                        new Pair("real", "double precision", "'-Infinity'", "-Infinity"),
                        new Pair("integer", "boolean", "0", "false", "2")),
                "%s::text");
    }

    @Test
    @Tag("long")
    void fromMysqlToMariaDb() {
        between(MysqlDatabase.source(Servers.sharedMysql()), MysqlDatabase.target(Servers.sharedMariaDb()));
        source.execute(
                "CREATE TABLE keyed (id varchar(9) COLLATE utf8mb4_unicode_ci PRIMARY KEY); INSERT INTO keyed VALUES ('a'), ('B')");
        target.execute("CREATE TABLE keyed (id varchar(9) COLLATE utf8mb4_general_ci PRIMARY KEY)");
        sync.table("pairs", Map.of("types", Map.of("c0", "integer", "c1", "uuid", "c2", "json")));
        assertDelivers(
                List.of(
                        new Pair("int unsigned", "int", "7", "7", "2147483648"),
                        new Pair("char(32)", "uuid", "'" + HEX + "'", UUID, "'x'"),
                        new Pair("json", "json", "'[1]'", "[1]"),
                        new Pair("varchar(45)", "inet6", "'1:0:2:3:4:5:6:7'", "1::2:3:4:5:6:7", "'1.2.3.4'"),
                        new Pair("timestamp NULL", "datetime", "0", "0000-00-00 00:00:00"),
                        new Pair("enum('a', 'long')", "varchar(3)", "'a'", "a", "'long'")),
                "concat(%s)");

        source.execute("UPDATE keyed SET id = 'A' WHERE id = 'a'; DELETE FROM keyed WHERE id = 'b'");
        sync.catchUp();
        assertThat(target.query("SELECT id FROM keyed")).containsExactly("A");
    }

    @Test
    void checkListsAllMismatchesOfATable() {
        between(MysqlDatabase.source(Servers.sharedMysql()), PostgresDatabase.target(Servers.sharedPostgres()));
        for (boolean turned : List.of(false, true)) {
            (turned ? target : source)
                    .execute("CREATE TABLE t%b (id integer PRIMARY KEY, a date, b text, c integer, d integer)"
                            .formatted(turned));
            (turned ? source : target)
                    .execute("CREATE TABLE t%b (id integer, a integer, b integer, d smallint, e integer NOT NULL)"
                            .formatted(turned));
            try (Sync pipeline = turned ? new Sync(target, source) : new Sync(source, target)) {
                Cli.Result check =
                        Cli.runHere("check", pipeline.wholeTable("t" + turned).file());
                assertThat(check.exitCode()).isEqualTo(3);
                assertThat(check.output().lines().filter(line -> line.startsWith("TARGET_SHAPE: Cannot")))
                        .satisfiesExactly(
                                line -> assertThat(line).contains("its column a is int"),
                                line -> assertThat(line).contains("its column b is int"),
                                line -> assertThat(line).contains("no column c"),
                                line -> assertThat(line).contains("its column e gets no value"),
                                line -> assertThat(line).contains("no primary or unique key"));
            }
        }
    }

    @Test
    void aPlainTimestampIsNoInstantOutsideUtc() {
        between(MysqlDatabase.source(Servers.sharedMysql()), PostgresDatabase.target(Servers.sharedPostgres()));
        source.execute("CREATE TABLE t (id integer PRIMARY KEY, at datetime)");
        target.execute("CREATE TABLE t (id integer PRIMARY KEY, at timestamptz)");
        String inZone = source.urlWithoutTls() + "&serverTimezone=";
        sync.wholeTable("t").urls(inZone + "Etc/UTC", target.urlWithoutTls());
        check();

        sync.urls(inZone + "Europe/Berlin", target.urlWithoutTls());
        assertThat(Cli.runHere("check", sync.file()).lastLine())
                .contains("TARGET_SHAPE", "at is a zoned", "Europe/Berlin");
        try (Sync back =
                new Sync(target, source).wholeTable("t").urls(target.urlWithoutTls(), inZone + "Europe/Berlin")) {
            assertThat(Cli.runHere("check", back.file()).lastLine()).contains("TARGET_SHAPE", "at is a plain");
        }
    }

    @Test
    @Tag("long")
    void aRestoreAndADrillUseSuchTables() {
        between(MysqlDatabase.source(Servers.sharedMysql()), PostgresDatabase.target(Servers.sharedPostgres()));
        source.execute("CREATE TABLE t (id binary(16) PRIMARY KEY, flag tinyint(1), doc text, at datetime(6))");
        source.execute("INSERT INTO t VALUES (X'%s', 1, '{\"a\":1}', '2025-01-01 10:00:00')".formatted(HEX));
        sync.wholeTable("t").backup(Map.of()).start().catchUp().savepoint();
        for (boolean drills : List.of(false, true)) {
            TestDatabase other = PostgresDatabase.target(Servers.sharedPostgres());
            other.execute("CREATE TABLE t (id uuid PRIMARY KEY, flag boolean, doc jsonb, at timestamptz)");
            Cli.Result result = drills
                    ? Cli.runHere("drill", sync.file(), "--target", other.urlWithoutTls())
                    : Cli.runHere("restore", sync.backupPath(), "--target", other.urlWithoutTls());
            assertThat(result.exitCode()).as(result.output()).isZero();
            assertThat(other.value("SELECT concat_ws(' ', id, flag, doc, at) FROM t"))
                    .isEqualTo(UUID + " t {\"a\": 1} 2025-01-01 10:00:00+00");
            other.release();
        }
    }

    /** The value goes through the copy and the log. The unfit ones become NULL, which shows that each was found. */
    private void assertDelivers(List<Pair> pairs, String printer) {
        Function<Function<Pair, String>, String> columns = type -> IntStream.range(0, pairs.size())
                .mapToObj(index -> "c%d %s".formatted(index, type.apply(pairs.get(index))))
                .collect(Collectors.joining(", ", "CREATE TABLE pairs (id integer PRIMARY KEY, ", ")"));
        source.execute(columns.apply(Pair::sourceType));
        target.execute(columns.apply(Pair::targetType));
        String values = pairs.stream().map(Pair::value).collect(Collectors.joining(", "));
        source.execute("INSERT INTO pairs VALUES (1, %s)".formatted(values));
        sync.wholeTable("*").onTarget("unfit-values", "set-null").start().catchUp();

        source.execute("INSERT INTO pairs VALUES (2, %s)".formatted(values));
        int rounds = pairs.stream().mapToInt(pair -> pair.unfit().length).max().orElseThrow();
        for (int round = 0; round < rounds; round++) {
            int index = round;
            source.execute("INSERT INTO pairs VALUES (%d, %s)"
                    .formatted(
                            3 + round,
                            pairs.stream()
                                    .map(pair -> index < pair.unfit().length ? pair.unfit()[index] : "NULL")
                                    .collect(Collectors.joining(", "))));
        }
        sync.catchUp();

        assertThat(target.number("SELECT count(*) FROM pairs")).isEqualTo(2 + rounds);
        assertThat(IntStream.range(0, pairs.size()).boxed())
                .allSatisfy(index -> assertThat(target.query("SELECT %s FROM pairs WHERE c%d IS NOT NULL"
                                .formatted(printer.formatted("c" + index), index)))
                        .as("%s", pairs.get(index))
                        .containsExactly(
                                pairs.get(index).printed(), pairs.get(index).printed()));
        assertVerifies();
    }

    private void assertRepairs(String columns, String key) {
        Cli.Result repair = Cli.runHere("verify", sync.file(), "--repair");
        assertThat(repair.output()).contains(columns, key);
        assertVerifies();
    }

    private void assertVerifies() {
        Cli.Result verify = Cli.runHere("verify", sync.file());
        assertThat(verify.exitCode()).as(verify.output()).isZero();
    }
}
