package io.penstock.tests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.SearchPath;
import io.penstock.dialects.postgres.connect.PostgresConnector;
import io.penstock.sources.postgres.catalog.CatalogMark;
import io.penstock.sources.postgres.position.Visibility;
import io.penstock.tests.support.LogProbe;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** In a large catalog, the tables' facts are read only when the mark has changed. */
class CatalogMarkTest extends PostgresFixture {
    @Test
    void itChangesWithEachKindOfFactAndWithNothingElse() throws SQLException {
        source.execute("""
                CREATE TYPE mood AS ENUM ('glad'); CREATE TYPE pair AS (a integer, b integer); CREATE SCHEMA other;
                CREATE FUNCTION half(n integer) RETURNS integer IMMUTABLE LANGUAGE sql AS 'SELECT n / 2';
                CREATE TABLE t (id integer PRIMARY KEY, m mood, p pair, n integer) PARTITION BY RANGE (id);
                CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (9); CREATE PUBLICATION some_rows FOR TABLE t""");
        sync.table("t", "half(id) > 0");
        try (Session session =
                SearchPath.pin(PostgresConnector.readOnly(sync.pipeline().source()))) {
            CatalogMark mark = new CatalogMark(session, LogProbe.plan(sync));
            mark.noteRead(Duration.ofMinutes(1));
            assertThat(mark.isUnchanged(Visibility.now(session))).isFalse();
            for (String ddl : List.of(
                    "ALTER TYPE mood RENAME VALUE 'glad' TO 'sad'",
                    "ALTER TYPE pair RENAME ATTRIBUTE a TO c",
                    "ALTER TYPE mood RENAME TO temper",
                    "CREATE OR REPLACE FUNCTION half(n integer) RETURNS integer IMMUTABLE LANGUAGE sql AS 'SELECT n / 3'",
                    "ALTER TABLE t RENAME n TO k",
                    "ALTER TABLE t ALTER k TYPE bigint USING 1",
                    "TRUNCATE low",
                    "ALTER TABLE low SET UNLOGGED",
                    "ALTER TABLE t DETACH PARTITION low",
                    "ALTER PUBLICATION some_rows SET (publish = 'insert')",
                    "ALTER PUBLICATION some_rows DROP TABLE t",
                    "ALTER TABLE t DROP CONSTRAINT t_pkey",
                    "ALTER TABLE t SET SCHEMA other",
                    "ALTER SCHEMA other RENAME TO another")) {
                source.execute(
                        "DELETE FROM low; INSERT INTO low (id) VALUES (1); CREATE TEMP TABLE scratch (n serial PRIMARY KEY); ANALYZE low");
                assertThat(mark.isUnchanged(Visibility.now(session)))
                        .as("before " + ddl)
                        .isTrue();
                source.execute("DROP TABLE scratch; " + ddl);
                assertThat(mark.isUnchanged(Visibility.now(session))).as(ddl).isFalse();
            }
        }
    }
}
