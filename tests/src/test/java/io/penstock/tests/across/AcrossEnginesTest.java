package io.penstock.tests.across;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.conformance.PropertySuite;
import io.penstock.tests.mysql.MysqlTestEngine;
import io.penstock.tests.postgres.PostgresTestEngine;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.PlainRows;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TestDatabase;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The type mapping, the values that do not fit, and one random run in each direction. */
class AcrossEnginesTest {
    private final TestDatabase postgres = PostgresDatabase.source(Servers.sharedPostgres());
    private final TestDatabase mysql = MysqlDatabase.source(Servers.sharedMysql());
    private final boolean mariaDb = Servers.sharedMysql().isMariaDb();

    /** A value of a source's type, the type that it must get, and how the target's own query must print it. */
    private record Mapping(String sourceType, String value, String targetType, String printed) {}

    @AfterEach
    void release() {
        postgres.release();
        mysql.release();
    }

    @Test
    void mysqlTypesOnPostgres() {
        assertMaps(
                mysql,
                postgres,
                "SELECT v::text FROM %s ORDER BY id",
                "SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = 'public.%s'::regclass AND attname = 'v'",
                List.of(
                        new Mapping("tinyint(1)", "-2", "smallint", "-2"),
                        new Mapping("smallint unsigned", "65535", "integer", "65535"),
                        new Mapping("int unsigned", "4294967295", "bigint", "4294967295"),
                        new Mapping("bigint unsigned", "18446744073709551615", "numeric(20,0)", "18446744073709551615"),
                        new Mapping(
                                "decimal(65,30)",
                                "-1." + "0".repeat(29) + "1",
                                "numeric(65,30)",
                                "-1." + "0".repeat(29) + "1"),
                        new Mapping("float", "16777215", "real", "1.6777215e+07"),
                        new Mapping("float", "0.1", "real", "0.1"),
                        new Mapping("double", "0.30000000000000004", "double precision", "0.30000000000000004"),
                        new Mapping("bit(10)", "21", "bit(10)", "0000010101"),
                        new Mapping("year", "0", "smallint", "0"),
                        new Mapping("char(4) CHARACTER SET latin1", "'é€'", "character varying(4)", "é€"),
                        new Mapping("text", "'a\\tb\\\\N '", "text", "a\tb\\N "),
                        new Mapping("set('x', 'y', 'z')", "5", "text", "x,z"),
                        new Mapping("binary(3)", "X'AB'", "bytea", "\\xab0000"),
                        new Mapping(
                                "point",
                                "st_geomfromtext('POINT(1 2)', 3857)",
                                "bytea",
                                "\\x110f00000101000000000000000000f03f0000000000000040"),
                        new Mapping("date", "'0001-01-01'", "date", "0001-01-01"),
                        new Mapping(
                                "datetime(3)",
                                "'2025-03-09 02:30:00.120'",
                                "timestamp(3) without time zone",
                                "2025-03-09 02:30:00.12"),
                        new Mapping(
                                "timestamp(6) NULL",
                                "'2025-01-01 00:00:00.000001'",
                                "timestamp(6) with time zone",
                                "2025-01-01 09:30:00.000001+00"),
                        new Mapping("time(1)", "'-838:59:58.5'", "interval", "-838:59:58.5"),
                        new Mapping(
                                "json",
                                "'{\"a\": [1.5, \"\\\\\\\\u0000\"]}'",
                                mariaDb ? "text" : "jsonb",
                                "{\"a\": [1.5, \"\\\\u0000\"]}")));
    }

    @Test
    void postgresTypesOnMysql() {
        postgres.execute("CREATE DOMAIN price AS numeric(8, 2); CREATE DOMAIN cost AS price");
        String numbers = "[0.9999999999999999, 1.10, 12345678901234567890123, {\"a b\": -0.000000000000000000123}]";
        assertMaps(
                postgres,
                mysql,
                "SELECT if(typed = 'x', hex(v), if(typed = 'f', concat(v * 1e0), concat(v))) FROM %1$s, (SELECT if(data_type IN ('bit', 'longblob'), 'x', if(data_type = 'float', 'f', '')) AS typed"
                        + " FROM information_schema.columns WHERE table_schema = database() AND table_name = '%1$s' AND column_name = 'v') AS c ORDER BY id",
                "SELECT regexp_replace(column_type, '(?<=[^y]int|^int)\\\\(.*', '') FROM information_schema.columns WHERE table_schema = database() AND table_name = '%s' AND column_name = 'v'",
                List.of(
                        new Mapping("boolean", "true", "tinyint(1)", "1"),
                        new Mapping("bigint", "-9223372036854775807", "bigint", "-9223372036854775807"),
                        new Mapping("cost", "1.5", "decimal(8,2)", "1.50"),
                        new Mapping("numeric", "1e34", "decimal(65,30)", "1" + "0".repeat(34) + "." + "0".repeat(30)),
                        new Mapping("real", "3.4028235e38", "float", "3.4028234663852886e38"),
                        new Mapping("double precision", "5e-324", "double", "5e-324"),
                        new Mapping("char(3)", "'é'", "varchar(3)", "é  "),
                        new Mapping("text", "'😀''\\ '", "longtext", "😀'\\ "),
                        new Mapping("bytea", "'\\x00ff'", "longblob", "00FF"),
                        new Mapping("bit(10)", "B'1000010101'", "bit(10)", "215"),
                        new Mapping("date", "'0001-01-01'", "date", "0001-01-01"),
                        new Mapping(
                                "timestamp", "'2025-03-09 02:30:00.5'", "datetime(6)", "2025-03-09 02:30:00.500000"),
                        new Mapping("timestamptz(0)", "'2999-01-01 00:00:00+02'", "datetime", "2998-12-31 22:00:00"),
                        new Mapping("time", "'24:00:00'", "time(6)", "24:00:00.000000"),
                        new Mapping("interval", "'1 month -2 days'", "longtext", "1 mon -2 days"),
                        new Mapping(
                                "uuid",
                                "'123E4567-E89B-12D3-A456-426655440000'",
                                "char(36)",
                                "123e4567-e89b-12d3-a456-426655440000"),
                        new Mapping("numeric[]", "'{{1.0,NULL},{3,4}}'", "longtext", "{{1.0,NULL},{3,4}}"),
                        new Mapping("json", "'{\"a\":1, \"a\":2}'", "longtext", "{\"a\":1, \"a\":2}"),
                        new Mapping("jsonb", "'" + numbers + "'", mariaDb ? "longtext" : "json", numbers)));
    }

    @Test
    void aValueThatPostgresCannotHoldStopsUntilARemedyIsChosen() {
        mysql.execute(
                "CREATE TABLE orders (id varchar(8) PRIMARY KEY, day date NOT NULL, at timestamp NULL, note text, doc json);"
                        + " INSERT INTO orders VALUES ('a', '0000-00-00', NULL, '', NULL)");
        try (Sync sync = new Sync(mysql, postgres)) {
            sync.wholeTable("orders")
                    .start()
                    .assertRefuses(ErrorCode.UNFIT_VALUE, "column day", "(id)=(a)", "orders", "invalid-date: set-null");

            sync.onTarget("unfit-values", Map.of("invalid-date", "set-null"))
                    .start()
                    .catchUp();
            mysql.execute("INSERT INTO orders VALUES ('b', '2025-02-29', 0, 'x\\0y', json_array('x\\0y'))");
            sync.assertRefuses(ErrorCode.UNFIT_VALUE, "column note", "(id)=(b)", "NUL");

            sync.onTarget("unfit-values", Map.of("invalid-date", "set-null", "nul", "strip"))
                    .start()
                    .catchUp();
            assertThat(postgres.rows("orders", "id, day, at, note", "true")).containsExactly("(a,,,\"\")", "(b,,,xy)");
            assertThat(postgres.value("SELECT doc::text FROM orders WHERE id = 'b'"))
                    .isEqualTo(mariaDb ? "[\"x\\u0000y\"]" : "[\"xy\"]");

            mysql.execute("INSERT INTO orders (id, day) VALUES ('a\\0b', '2025-01-01')");
            sync.assertRefuses(ErrorCode.UNFIT_VALUE, "column id", "A key is never altered");
        }
    }

    @Test
    void aValueThatMysqlCannotHoldStopsUntilARemedyIsChosen() {
        postgres.execute(
                "CREATE TABLE orders (id text PRIMARY KEY, f float8 NOT NULL, n numeric, at timestamptz, day date);"
                        + " INSERT INTO orders VALUES ('a', 'NaN', '-Infinity', 'infinity', '-infinity')");
        try (Sync sync = new Sync(postgres, mysql)) {
            sync.wholeTable("orders")
                    .start()
                    .assertRefuses(ErrorCode.UNFIT_VALUE, "column f", "(id)=(a)", "orders", "non-finite");

            sync.onTarget("unfit-values", Map.of("non-finite", "set-null"))
                    .start()
                    .catchUp();
            postgres.execute(
                    "INSERT INTO orders VALUES ('A', 1, 1e-31, '0001-01-01 BC', '10000-01-01'), ('a ', 2, 1e35, NULL, NULL)");
            sync.assertRefuses(ErrorCode.UNFIT_VALUE, "column n", "(id)=(A)", "out-of-range");

            sync.onTarget("unfit-values", "set-null").start().catchUp();
            assertThat(mysql.rows("orders", "*", "true"))
                    .containsExactly("'A','1',NULL,NULL,NULL", "'a ','2',NULL,NULL,NULL", "'a',NULL,NULL,NULL,NULL");

            postgres.execute("INSERT INTO orders VALUES (repeat('x', 768) || ' ', 1)");
            sync.assertRefuses(ErrorCode.UNFIT_VALUE, "column id", "A key is never altered");
        }
    }

    @Test
    @Tag("long")
    void aRandomRunFromMysqlToPostgres() {
        PropertySuite.run(
                new MysqlTestEngine(Servers.sharedMysql()) {
                    @Override
                    public TestDatabase newSource() {
                        return new PlainRows(super.newSource());
                    }

                    @Override
                    public TestDatabase newTarget() {
                        return new PlainRows(PostgresDatabase.target(Servers.sharedPostgres()));
                    }
                },
                5);
    }

    @Test
    @Tag("long")
    void aRandomRunFromPostgresToMysql() {
        PropertySuite.run(
                new PostgresTestEngine() {
                    @Override
                    public TestDatabase newSource() {
                        return new PlainRows(super.newSource());
                    }

                    @Override
                    public TestDatabase newTarget() {
                        return new PlainRows(MysqlDatabase.target(Servers.sharedMysql()));
                    }

                    @Override
                    public String forTarget(String createTable) {
                        return createTable.replace(" text", " longtext");
                    }
                },
                6);
    }

    /** Each value goes once through the copy and once through the log. */
    private static void assertMaps(
            TestDatabase source, TestDatabase target, String valueQuery, String typeQuery, List<Mapping> mappings) {
        try (Sync sync = new Sync(source, target)) {
            for (int index = 0; index < mappings.size(); index++) {
                source.execute("CREATE TABLE t%1$d (id integer PRIMARY KEY, v %2$s); INSERT INTO t%1$d VALUES (1, %3$s)"
                        .formatted(
                                index,
                                mappings.get(index).sourceType(),
                                mappings.get(index).value()));
                sync.wholeTable("t" + index);
            }
            sync.start().catchUp();
            IntStream.range(0, mappings.size())
                    .forEach(index -> source.execute("INSERT INTO t%1$d SELECT 2, v FROM t%1$d".formatted(index)));
            sync.catchUp();
        }
        assertThat(IntStream.range(0, mappings.size()).boxed()).allSatisfy(index -> {
            Mapping mapping = mappings.get(index);
            assertThat(target.value(typeQuery.formatted("t" + index)))
                    .as(mapping.sourceType())
                    .isEqualTo(mapping.targetType());
            assertThat(target.query(valueQuery.formatted("t" + index)))
                    .as(mapping.sourceType())
                    .containsExactly(mapping.printed(), mapping.printed());
        });
    }
}
