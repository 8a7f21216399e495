package io.penstock.tests.stream;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.TestDatabase;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Each type through the catalog, from the copy and from the log. The expected text is that of Java's own classes. */
class SqlTypesTest {
    private static final String POSTGRES = """
            boolean          | true                            | BOOLEAN          | true
            smallint         | -32768                          | SMALLINT         | -32768
            bigint           | 9007199254740993                | BIGINT           | 9007199254740993
            numeric(5, -2)   | 1234500                         | DECIMAL(7, 0)    | 1234500
            numeric(38, 10)  | -0.0000000001                   | DECIMAL(38, 10)  | -0.0000000001
            numeric          | 'NaN'                           | STRING           | NaN
            real             | 0.1                             | FLOAT            | 0.1
            double precision | '-Infinity'                     | DOUBLE           | -Infinity
            char(3)          | 'é😀'                           | VARCHAR(3)       | é😀\\s
            bytea            | '\\x00ff'                       | BYTES            | 00ff
            date             | '0001-01-01'                    | DATE             | 0001-01-01
            timestamp        | '1969-12-31 23:59:59.999999'    | TIMESTAMP(6)     | 1969-12-31T23:59:59.999999
            timestamptz(3)   | '2025-03-09 02:30:00.5-03:30'   | TIMESTAMP_LTZ(3) | 2025-03-09T06:00:00.500Z
            time(3)          | '23:59:59.999'                  | TIME(3)          | 23:59:59.999
            time             | '24:00'                         | STRING           | 24:00:00
            int[]            | '{1,NULL}'                      | STRING           | {1,NULL}
            """;
    private static final String MYSQL = """
            tinyint(1)       | -1                              | SMALLINT         | -1
            int unsigned     | 4294967295                      | BIGINT           | 4294967295
            bigint unsigned  | 18446744073709551615            | DECIMAL(20, 0)   | 18446744073709551615
            float            | 8388608                         | FLOAT            | 8388608.0
            binary(3)        | 0xAB                            | BYTES            | ab0000
            bit(4)           | 5                               | STRING           | 0101
            enum('a', 'b')   | 'b'                             | STRING           | b
            datetime(6)      | '2025-03-09 02:30:00.000001'    | TIMESTAMP(6)     | 2025-03-09T02:30:00.000001
            timestamp(0)     | '2025-01-01 00:00:00'           | TIMESTAMP_LTZ(0) | 2025-01-01T09:30:00Z
            time             | '-838:59:59'                    | STRING           | -838:59:59
            """;

    private final TestDatabase postgres = PostgresDatabase.source(Servers.sharedPostgres());
    private final TestDatabase mysql = MysqlDatabase.source(Servers.sharedMysql());

    @AfterEach
    void release() {
        postgres.release();
        mysql.release();
    }

    @Test
    void valuesAreExactAndOneThatDoesNotFitStopsTheJob() throws Exception {
        try (UserJob job = new UserJob()) {
            Typed ofPostgres = new Typed(job, "pg", postgres, POSTGRES);
            Typed ofMysql = new Typed(job, "my", mysql, MYSQL);
            postgres.execute(
                    "CREATE TABLE wide (id int PRIMARY KEY, n numeric, t time); INSERT INTO wide VALUES (1, 1.5, '10:00')");
            job.sql("""
                    CREATE TABLE wide (ID BIGINT, n DECIMAL(4, 2), t TIME, move STRING METADATA, `position` STRING METADATA,
                      `commit-time` TIMESTAMP_LTZ(3) METADATA, PRIMARY KEY (ID) NOT ENFORCED)
                    WITH ('connector' = 'penstock', 'name' = 'typed-wide', 'url' = '%s', 'table' = 'wide')""".formatted(postgres.url()));
            job.keep(
                            "wide_rows",
                            "SELECT ID, n, t, move, `position` LIKE 'postgres-v1:%', `commit-time` > TIMESTAMP '2020-01-01 00:00:00' FROM wide")
                    .start();
            job.awaitRows("wide_rows", List.of("1|1.50|10:00|copy|NULL|NULL"));
            ofPostgres.assertFromCopyAndLog();
            ofMysql.assertFromCopyAndLog();
            postgres.execute("UPDATE wide SET n = 2; INSERT INTO wide VALUES (2, 0.010, NULL)");
            job.awaitRows("wide_rows", List.of("1|2.00|10:00|stay|true|true", "2|0.01|NULL|in|true|true"));

            postgres.execute("UPDATE wide SET n = 0.125 WHERE id = 2");
            assertThat(job.awaitRefusal())
                    .startsWith("UNFIT_VALUE: Cannot read the column n of the row {id=2} of public.wide")
                    .doesNotContain("125");
        }
    }

    private static final class Typed {
        private final UserJob job;
        private final String name;
        private final TestDatabase source;
        private final List<String[]> cases;

        Typed(UserJob job, String name, TestDatabase source, String table) {
            this.job = job;
            this.name = name;
            this.source = source;
            this.cases = table.lines().map(line -> line.split(" *\\| ")).toList();
            source.execute("CREATE TABLE typed (id int PRIMARY KEY, %s)"
                    .formatted(IntStream.range(0, cases.size())
                            .mapToObj(index -> "c" + index + " " + cases.get(index)[0])
                            .collect(joining(", "))));
            insert(1);
            job.sql("CREATE CATALOG %s WITH ('type' = 'penstock', 'url' = '%s')".formatted(name, source.url()));
            String path = "%s.`%s`.typed"
                    .formatted(name, job.tables().getCatalog(name).orElseThrow().getDefaultDatabase());
            assertThat(job.tables().from(path).getResolvedSchema().getColumnDataTypes().stream()
                            .skip(1)
                            .map(String::valueOf))
                    .containsExactlyElementsOf(part(2).toList());
            job.keep(name + "_rows", "SELECT * FROM " + path);
        }

        void assertFromCopyAndLog() {
            String values = part(3).collect(joining("|")).replace("\\s", " ");
            job.awaitRows(name + "_rows", List.of("1|" + values));
            insert(2);
            source.execute("INSERT INTO typed (id) VALUES (3)");
            job.awaitRows(name + "_rows", List.of("1|" + values, "2|" + values, "3" + "|NULL".repeat(cases.size())));
        }

        private void insert(int id) {
            source.execute("INSERT INTO typed VALUES (%d, %s)".formatted(id, part(1).collect(joining(", "))));
        }

        private Stream<String> part(int index) {
            return cases.stream().map(each -> each[index]);
        }
    }
}
