package io.penstock.tests.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.conformance.RevisionFixture;
import io.penstock.tests.servers.Servers;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Migrations as ORMs write them. The job would stop wherever it had to copy a table again. */
public class ColumnMigrationTest extends RevisionFixture {
    private static final List<String> MIGRATIONS = List.of(
            "ALTER TABLE $t ADD COLUMN plan varchar(10) DEFAULT 'free' NOT NULL",
            "ALTER TABLE $t ALTER COLUMN plan DROP DEFAULT",
            "ALTER TABLE $t MODIFY plan varchar(150) NOT NULL",
            "ALTER TABLE $t RENAME COLUMN note TO remark",
            "ALTER TABLE $t CHANGE `n` `N` integer DEFAULT 3 COMMENT 'counted'",
            "ALTER TABLE $t MODIFY r varchar(12), ADD price numeric(8, 2) NOT NULL DEFAULT '9.5', ADD INDEX (price),"
                    + " CHANGE plan tier varchar(200) NULL, ADD CONSTRAINT $t_priced CHECK (price > 0)");
    // A tablet cannot read older rows across these.
    private static final List<String> MOVES = List.of(
            "ALTER TABLE $t ADD COLUMN active bool DEFAULT 1 NOT NULL AFTER id, ADD since date DEFAULT '2024-02-29' FIRST",
            "ALTER TABLE $t DROP COLUMN remark");

    private int lastId = 10;

    @Override
    protected Engine engine() {
        return new MysqlTestEngine(Servers.sharedMysql());
    }

    /** Whether the source can stream rows from before their columns moved. */
    protected boolean streamsAcrossMoves() {
        return true;
    }

    @Test
    void noTableIsCopiedAgainWhetherTheJobRunsOrIsBehind() {
        List.of("running", "behind").forEach(table -> {
            create(table);
            sync.table(table, EU);
        });
        sync.stoppingAtDdl().onTarget("on-drop", "drop").start().catchUp();

        MIGRATIONS.forEach(migration -> migrate("running", migration));
        for (String move : MOVES) {
            sync.catchUp();
            migrate("running", move);
        }
        assertCurrent();
        sync.crash();
        MIGRATIONS.forEach(migration -> migrate("behind", migration));
        if (streamsAcrossMoves()) {
            MOVES.forEach(move -> migrate("behind", move));
        }
        source.execute("UPDATE behind SET tier = repeat('x', 200), r = 'EU' WHERE id < 3");
        sync.start();

        assertCurrent();
        assertThat(target.query("SELECT tier FROM behind WHERE id = 9")).containsExactly("free");
        assertThat(sync.retries()).isEmpty();
    }

    /** Rows come in, move in and move out after it. */
    private void migrate(String table, String migration) {
        int id = ++lastId;
        source.execute(migration.replace("$t", table));
        source.execute(
                "INSERT INTO %1$s (id, r, n) VALUES (%2$d, 'US', %2$d); UPDATE %1$s SET r = if(r = 'EU', 'US', 'EU') WHERE id IN (%2$d, %3$d)"
                        .formatted(table, id, id % 8));
    }
}
