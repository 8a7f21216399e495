package io.penstock.tests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.backup.chain.Goal;
import io.penstock.tests.conformance.ColumnSuite;
import io.penstock.tests.conformance.Engine;
import io.penstock.tests.support.Cli;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class PostgresColumnTest extends ColumnSuite {
    private static final List<String> DEFAULTS = List.of(
            "boolean NOT NULL DEFAULT false",
            "text DEFAULT E'it''s \\\\ \\n é, \"{x}\"'",
            "text DEFAULT ''",
            "char(4) DEFAULT 'a'",
            "numeric(8, 2) DEFAULT 1.5",
            "float8 DEFAULT 0.1::float8 + 0.2",
            "bytea DEFAULT '\\x00ff'",
            "integer[] DEFAULT '{{1,NULL},{3,4}}'",
            "text[] DEFAULT '{}'",
            "jsonb DEFAULT '{\"a\": [1, null]}'",
            "timestamptz DEFAULT now()",
            "interval DEFAULT '-1 day 2 hours'",
            "money DEFAULT 12.5",
            "mood DEFAULT 'glad'",
            "pair DEFAULT ROW(1, NULL)",
            "integer DEFAULT NULL");

    @Override
    protected Engine engine() {
        return new PostgresTestEngine();
    }

    @Test
    @Tag("long")
    void oldRowsGetJustWhatTheServerGaveThemAlsoInPartitions() {
        source.execute("""
                CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE TYPE pair AS (a integer, b text);
                CREATE TABLE orders (%s) PARTITION BY RANGE (id);
                CREATE TABLE low PARTITION OF orders FOR VALUES FROM (0) TO (5);
                CREATE TABLE high (note varchar(20), n integer, r varchar(8), id integer NOT NULL);
                ALTER TABLE orders ATTACH PARTITION high DEFAULT
                """.formatted(COLUMNS));
        fill("orders");
        start(sync.table("orders", EU).backup(Map.of()));
        sync.stop();

        source.execute("UPDATE orders SET r = 'EU' WHERE id IN (1, 7)");
        for (int index = 0; index < DEFAULTS.size(); index++) {
            source.execute("ALTER TABLE orders ADD c%1$d %2$s; INSERT INTO orders (id, r) VALUES (10%1$d, 'EU')"
                    .formatted(index, DEFAULTS.get(index)));
        }
        source.execute("ALTER TABLE orders RENAME note TO remark; UPDATE orders SET r = 'EU' WHERE id IN (2, 8)");
        sync.start();

        assertNotCopiedAgain();
        assertThat(Cli.runHere("verify", sync.file()).exitCode()).isZero();
        sync.stop();
        assertRestores(Goal.NEWEST, sync.contents());
    }
}
