package io.penstock.tests.events;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.postgres.PostgresTestEngine;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TestDatabase;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The table of types in docs/streams.md, through a copy and through the log, with the values that have no usual form. */
class EventTypesTest {
    @TempDir
    Path folder;

    @Test
    void fromPostgres() {
        check(new PostgresTestEngine().newSource(), "", OrdinaryTypes.POSTGRES.and("""
                no_number numeric        | 'NaN'                        | "NaN"
                no_double float8         | '-Infinity'                  | "-Infinity"
                no_date date             | 'infinity'                   | "infinity"
                old_date date            | '0044-03-15 BC'              | "0044-03-15 BC"
                old_stamp timestamp      | '0044-03-15 01:02:03 BC'     | "0044-03-15 01:02:03 BC"
                old_instant timestamptz  | '0044-03-15 01:02:03+00 BC'  | "0044-03-15 01:02:03+00 BC"
                far_stamp timestamp      | '294276-01-01 00:00:00'      | "294276-01-01 00:00:00"
                no_instant timestamptz   | '-infinity'                  | "-infinity"
                midnight time            | '24:00:00'                   | 86400000000
                a_span interval          | '1 month 2 days'             | "1 mon 2 days"
                matrix integer[]         | '{{1,2},{3,4}}'              | "{{1,2},{3,4}}"
                shifted integer[]        | '[0:1]={1,2}'                | "[0:1]={1,2}"
                nothing boolean[]        | '{}'                         | []
                blobs bytea[]            | ARRAY['\\x00ff10'::bytea]     | ["AP8Q"]
                """));
    }

    @Test
    void fromMysql() {
        check(
                MysqlDatabase.source(Servers.sharedMysql()),
                "SET sql_mode = '', time_zone = '+00:00'; ",
                OrdinaryTypes.MYSQL.and("""
                largest bigint unsigned  | 18446744073709551615   | 18446744073709551615
                padded int(5) zerofill   | 42                     | 42
                no_year year             | 0                      | 0
                no_date date             | '0000-00-00'           | "0000-00-00"
                no_day datetime          | '2024-02-00 01:02:03'  | "2024-02-00 01:02:03"
                no_instant timestamp NULL | '0000-00-00 00:00:00' | "0000-00-00 00:00:00+00"
                backwards time           | '-838:59:59'           | -3020399000000
                huge double              | 1e100                  | 1e100
                """));
    }

    private void check(TestDatabase source, String settings, OrdinaryTypes types) {
        Outlet outlet = new Outlet.Lines(folder.resolve("changes.jsonl"));
        source.execute(settings + types.create());
        source.execute(settings + types.insert(1));
        try (Sync sync = new Sync(source, source)
                .urls(source.urlWithoutTls(), outlet.url())
                .wholeTable("things")) {
            sync.start().catchUp();
            source.execute(settings + types.insert(2));
            sync.catchUp();

            assertThat(outlet.events())
                    .hasSize(2)
                    .allSatisfy(event -> assertThat(types.expected())
                            .allSatisfy(
                                    (name, value) -> assertThat(event.after().get(name))
                                            .as("%s of %s", name, event.summary())
                                            .isEqualTo(value)));
            assertThat(Cli.runHere("verify", sync.file()).output()).contains("equals the source");
        } finally {
            source.release();
        }
    }
}
