package io.penstock.tests.vitess;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.backup.chain.Goal;
import io.penstock.tests.conformance.Engine;
import io.penstock.tests.conformance.RevisionFixture;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.servers.VitessCluster;
import io.penstock.tests.support.Cli;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class VitessWrongDatabaseTest extends RevisionFixture {
    @Override
    protected Engine engine() {
        return new VitessTestEngine(false);
    }

    @Test
    void aBackupIsNotRestoredIntoItsShardsNorThroughVtgate() {
        create("orders");
        sync.table("orders", EU).backup(Map.of()).start().catchUp().stop();
        List<String> production = source.rows("orders", "*", "1 = 1");
        VitessCluster cluster = Servers.sharedVitess();

        for (String shard : List.of("-80", "80-")) {
            assertThat(Cli.run("restore", sync.backupPath(), "--target", cluster.shardUrl(shard), "--replace")
                            .lastLine())
                    .startsWith("TARGET_IS_SOURCE: ");
        }
        String vtgate = cluster.url().replaceFirst("^vitess", "mysql").replaceFirst("\\?.*", "");
        Cli.Result throughVtgate = Cli.run("restore", sync.backupPath(), "--target", vtgate, "--replace");

        assertThat(throughVtgate.exitCode()).as(throughVtgate.output()).isEqualTo(3);
        assertThat(source.rows("orders", "*", "1 = 1")).isEqualTo(production);
        assertRestores(Goal.NEWEST, sync.contents());
    }
}
