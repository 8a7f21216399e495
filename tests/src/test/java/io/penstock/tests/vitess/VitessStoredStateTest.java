package io.penstock.tests.vitess;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.backup.chain.Goal;
import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.model.error.ErrorCode;
import io.penstock.tests.conformance.Engine;
import io.penstock.tests.conformance.RevisionFixture;
import io.penstock.tests.servers.Folders;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.PlainRows;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Restore;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TableContents;
import io.penstock.tests.support.TestDatabase;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * A savepoint, a progress row and a backup that an earlier release wrote. Their cluster is gone, so the job must get as far as
 * refusing its position, which comes after every operator has restored its state; and then go on from the other two.
 */
class VitessStoredStateTest extends RevisionFixture {
    @Override
    protected Engine engine() {
        return new VitessTestEngine(true);
    }

    @Override
    protected TestDatabase newTarget() {
        return own(new PlainRows(PostgresDatabase.target(Servers.sharedPostgres())));
    }

    @Test
    void whatWasStoredOpens() {
        Path stored = Cli.HOME.resolve("tests/src/test/resources/states/0.1/vitess");
        create("orders");
        sync = new Sync(source, target, "stored").table("orders", EU).backup(Map.of());
        Folders.copy(stored.resolve("backup"), Path.of(sync.backupPath()));
        new Restore(sync.backupPath(), target).run();
        assertThat(target.rows("orders", "id, note", "1 = 1"))
                .containsExactly("'1'|'note 1'", "'6'|'note 6'", "'9'|'note 9'");
        target.execute(Folders.read(stored.resolve("progress.sql")));
        assertThat(Cli.runHere("status", sync.file(), "--json").output())
                .contains("\"phase\" : \"live\"", "\"movedOut\" : 1");

        sync.start(new StateDirectory(sync.stateDirectory()), stored.resolve("savepoint"));
        sync.assertRefuses(ErrorCode.POSITION_LOST, "--recopy");
        assertThat(sync.stateDirectory().resolve("scratch"))
                .as("a job was started")
                .exists();

        sync.startRecopying().catchUp().stop();
        Map<String, TableContents> now = Map.of("orders", TableContents.of(new PlainRows(source), "orders", EU));
        TableContents.assertHeldBy(target, now);
        assertRestores(Goal.NEWEST, now);
    }
}
