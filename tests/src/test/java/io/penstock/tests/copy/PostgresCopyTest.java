package io.penstock.tests.copy;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.postgres.PostgresTestEngine;
import io.penstock.tests.servers.PostgresServer;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.TableContents;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class PostgresCopyTest extends WholeCopySuite {
    @Override
    protected Engine engine() {
        return new PostgresTestEngine();
    }

    @Override
    protected String readerUrl() {
        PostgresDatabase database = (PostgresDatabase) source;
        String role = database.name() + "_reader";
        source.execute("CREATE ROLE %1$s LOGIN PASSWORD 'secret'; GRANT SELECT ON ALL TABLES IN SCHEMA public TO %1$s"
                .formatted(role));
        return database.server().url(database.name(), role, "secret");
    }

    @Override
    protected String serial() {
        return "serial PRIMARY KEY";
    }

    @Test
    void aLargeTableIsReadInPartsWithNoRowLostOrRepeated() {
        source.execute("""
                CREATE TABLE wide (n integer, pad text) PARTITION BY RANGE (n);
                CREATE TABLE low PARTITION OF wide FOR VALUES FROM (0) TO (9000) WITH (fillfactor = 10);
                CREATE TABLE high PARTITION OF wide DEFAULT;
                INSERT INTO wide SELECT n, repeat('x', 500) FROM generate_series(1, 9100) AS n""");
        assertThat(source.number("SELECT pg_relation_size('low') / 8192")).isGreaterThan(8192);
        sync.wholeTable("wide");

        copy("--jobs", 2);

        assertThat(target.query("SELECT n FROM wide ORDER BY n"))
                .isEqualTo(source.query("SELECT n FROM wide ORDER BY n"));
    }

    @Test
    @Tag("long")
    void aStandbyWithoutLogicalDecodingServesACopy() {
        try (PostgresServer primary = Servers.newPostgres(Map.of("wal_level", "replica"));
                PostgresServer standby = Servers.newPostgres(Map.of())) {
            PostgresDatabase written = PostgresDatabase.source(primary);
            written.execute(
                    "CREATE TABLE orders (id serial PRIMARY KEY); INSERT INTO orders SELECT FROM generate_series(1, 50)");
            standby.becomeStandbyOf(primary, Map.of("wal_level", "replica"));
            sync.wholeTable("orders")
                    .onTarget("create", "full")
                    .urls(written.on(standby).url(), target.url());

            copy("--jobs", 2);

            assertThat(TableContents.of(target, "orders")).isEqualTo(TableContents.of(written, "orders"));
        }
    }
}
