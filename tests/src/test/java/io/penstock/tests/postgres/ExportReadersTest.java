package io.penstock.tests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.ParquetReaders;
import io.penstock.tests.support.Backups;
import io.penstock.tests.support.Cli;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Readers that know nothing of a backup get the source's values from an export, through its dictionaries and statistics too. */
@Tag("long")
class ExportReadersTest extends PostgresFixture {
    @Test
    void pyarrowAndSpark() {
        source.execute("""
                CREATE TABLE things AS SELECT id, (ARRAY['new', 'été', NULL])[1 + id % 3] AS status, id % 2 = 0 AS even, id::bigint * -3000000000 AS big,
                    (id / 4.0)::numeric(8, 2) AS small, (id * 1e20 + 0.5)::numeric(30, 1) AS wide, id + 0.5::float8 AS ratio, date '2026-01-01' + id AS day,
                    timestamp '2026-03-01 14:30:00.123456' + id * interval '1 h' AS seen, timestamptz '2026-03-01 14:30:00+02' + id * interval '1 s' AS paid,
                    time '08:30' + id * interval '1 s' AS opens, md5(id::text)::uuid AS tag, int4send(id) AS bytes, jsonb_build_object('id', id) AS doc
                FROM generate_series(1, 500) AS id;
                ALTER TABLE things ADD PRIMARY KEY (id)
                """);
        sync.wholeTable("things").withoutTarget().backup(Map.of());
        assertThat(Cli.runHere("copy", sync.file()).exitCode()).isZero();
        Path export = sync.file().resolveSibling("export");
        Backups.succeed("export", sync.backupPath(), "--to", export);
        List<String> expected = new ArrayList<>(source.query("""
                SELECT concat_ws('|', id, coalesce(status, 'None'), initcap(even::text), big, small, wide, ratio, day, seen, paid AT TIME ZONE 'UTC', opens, tag,
                    encode(bytes, 'hex'), doc)
                FROM things ORDER BY id
                """));
        expected.add("picks [1, 4, 7]");

        List<String> printed = ParquetReaders.read(export.resolve("things"));

        for (String reader : List.of("pyarrow ", "spark ")) {
            assertThat(printed.stream()
                            .filter(line -> line.startsWith(reader))
                            .map(line -> line.substring(reader.length())))
                    .as(reader)
                    .containsExactlyElementsOf(expected);
        }
    }
}
