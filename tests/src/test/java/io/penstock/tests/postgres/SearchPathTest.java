package io.penstock.tests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.row.Row;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.ChunkReader;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.LogProbe;
import io.penstock.tests.support.Verify;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Our own SQL means the same whatever is installed, on the search path or off it. */
class SearchPathTest extends PostgresFixture {
    // Each is a better match than the server's own, or as good a one.
    private static final String OVERLOADS = """
            CREATE EXTENSION intarray; CREATE SCHEMA aside; CREATE EXTENSION ltree SCHEMA aside; CREATE EXTENSION citext SCHEMA aside;
            CREATE FUNCTION public.unnest(text[]) RETURNS SETOF text LANGUAGE sql AS 'SELECT NULL::text WHERE false';
            CREATE FUNCTION public.unnest(int2vector) RETURNS SETOF smallint LANGUAGE sql AS 'SELECT NULL::smallint WHERE false';
            CREATE FUNCTION public.unnest(smallint[]) RETURNS SETOF smallint LANGUAGE sql AS 'SELECT NULL::smallint WHERE false';
            CREATE FUNCTION public.unnest(oid[]) RETURNS SETOF oid LANGUAGE sql AS 'SELECT NULL::oid WHERE false';
            CREATE CAST (integer AS text) WITH INOUT AS IMPLICIT; CREATE CAST (bigint AS text) WITH INOUT AS IMPLICIT;
            CREATE CAST (oid AS text) WITH INOUT AS IMPLICIT
            """;

    private static final String TABLES = """
            CREATE TABLE nodes (tenant integer, path aside.ltree, r text, big text, PRIMARY KEY (tenant, path));
            ALTER TABLE nodes ALTER big SET STORAGE EXTERNAL;
            CREATE TABLE notes (id integer PRIMARY KEY, tenant integer, path aside.ltree, FOREIGN KEY (tenant, path) REFERENCES nodes);
            CREATE TABLE people (name aside.citext PRIMARY KEY);
            INSERT INTO nodes SELECT n % 3, ('a.' || n::text)::aside.ltree, CASE n % 2 WHEN 0 THEN 'EU' END, repeat('x', 3000) FROM generate_series(1, 20) AS n;
            INSERT INTO notes VALUES (1, 2, 'a.2');
            INSERT INTO people VALUES ('a'), ('B'), ('c'), ('D'), ('e'), ('F'), ('g')
            """;

    @BeforeEach
    void createTables() {
        source.execute(OVERLOADS + ";" + TABLES);
        target.execute(OVERLOADS);
        sync.table("nodes", "r = 'EU'").wholeTable("notes").wholeTable("people");
    }

    @Test
    void everyRowIsInOneChunk() {
        try (ChunkReader reader = sync.pipeline().sourceEngine().openChunkReader()) {
            for (TablePlan table : LogProbe.plan(sync).tables()) {
                List<Row> rows = new ArrayList<>();
                Row after = null;
                do {
                    Row upTo = reader.nextBound(table, "true", after, 2);
                    assertThat(reader.count(table, after, upTo)).isBetween(upTo == null ? 0L : 2L, 2L);
                    reader.read(table, after, upTo, rows::add);
                    after = upTo;
                } while (after != null);
                assertThat(rows)
                        .doesNotHaveDuplicates()
                        .hasSameSizeAs(sync.expectedRows(table.name().name(), "*"));
            }
        }
    }

    @Test
    @Tag("long")
    void aPipelineRunsAndIsVerifiedRepairedAndCutOver() {
        sync.start().catchUp();
        source.execute("""
                UPDATE nodes SET r = 'EU' WHERE tenant = 1; DELETE FROM nodes WHERE tenant = 0; UPDATE people SET name = 'b' WHERE name = 'B';
                ALTER TABLE notes ADD body text DEFAULT 'copied again ' || random()
                """);
        sync.await("the table is copied again", () -> target.columns("notes").contains("body"))
                .catchUp();
        source.execute("UPDATE nodes SET r = r");
        sync.catchUp().assertTargetEqualsSource();

        target.execute("DELETE FROM nodes WHERE path::text = 'a.4'");
        assertThat(Verify.differences(sync, 1)).singleElement().asString().contains("a.4");
        Verify.run("verify", sync, "--repair");
        Verify.assertEqual(sync);
        Cli.Result cutover = Verify.run("cutover", sync, "--accept", "schema");
        assertThat(cutover.exitCode()).as(cutover.output()).isZero();
        assertThat(cutover.output().lines().filter(line -> line.startsWith("Schema: ")))
                .containsExactly(
                        "Schema: The target lacks the default for body of public.notes.",
                        "Schema: The target lacks the foreign key notes_tenant_path_fkey of public.notes.");
    }
}
