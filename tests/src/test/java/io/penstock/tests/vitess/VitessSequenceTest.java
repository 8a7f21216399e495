package io.penstock.tests.vitess;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TestDatabase;
import io.penstock.tests.support.Verify;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A column that a sequence of the VSchema fills in has no AUTO_INCREMENT on the shards. */
@Tag("long")
class VitessSequenceTest {
    @Test
    void aCutoverMissesItsCounterUntilTheTargetHasOne() {
        TestDatabase source = new VitessTestEngine(false).newSource();
        TestDatabase target = new VitessTestEngine(false).newTarget();
        try (Sync sync = new Sync(source, target)) {
            source.execute(
                    "CREATE TABLE s_orders (tenant integer, id bigint, state varchar(8) DEFAULT 'new', PRIMARY KEY (tenant, id))");
            source.execute("INSERT INTO s_orders (tenant, id) VALUES (1, 1), (2, 900)");
            source.announceTables();
            Servers.sharedVitess().setVindexes(Map.of("s_orders", List.of("tenant")), Map.of("s_orders", "id"));
            sync.table("s_orders", "tenant = 1").start().catchUp();

            Cli.Result refused = Verify.run("cutover", sync, "--quiet-for", "100ms");
            assertThat(refused.exitCode()).as(refused.output()).isOne();
            assertThat(refused.output().lines().filter(line -> line.startsWith("Schema: ")))
                    .containsExactlyInAnyOrder(
                            "Schema: The target lacks the counter for id of s_orders.",
                            "Schema: The target lacks the default for state of s_orders.");

            sync.stop().onTarget("create", "full").start().catchUp();
            Cli.Result done = Verify.run("cutover", sync, "--quiet-for", "100ms");
            assertThat(done.exitCode()).as(done.output()).isZero();
            assertThat(done.output()).doesNotContain("Not compared");
            target.execute("INSERT INTO s_orders (tenant) VALUES (1)");
            assertThat(target.value("SELECT concat(id, ' ', state) FROM s_orders WHERE id > 1"))
                    .isEqualTo("901 new");
        } finally {
            source.release();
            target.release();
        }
    }
}
