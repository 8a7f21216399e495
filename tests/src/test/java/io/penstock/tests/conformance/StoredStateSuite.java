package io.penstock.tests.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.backup.Goal;
import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.model.ErrorCode;
import io.penstock.tests.servers.Commands;
import io.penstock.tests.servers.Folders;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.PlainRows;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Restore;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TableContents;
import io.penstock.tests.support.TestDatabase;
import io.penstock.tests.support.Wait;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * A savepoint, a progress row and a backup that an earlier release wrote. Their server is gone, so the job must get as far as
 * refusing its position, which comes after every operator has restored its state; and then go on from the other two.
 */
public abstract class StoredStateSuite extends RevisionFixture {
    private static final String NAME = "stored";

    /** The folder among the fixtures of each release. */
    protected abstract String engineName();

    /** Lets the new source pass the checks that come before the job. */
    protected void prepareSource() {}

    @Override
    protected TestDatabase newTarget() {
        return own(new PlainRows(PostgresDatabase.target(Servers.sharedPostgres())));
    }

    @Test
    void whatWasStoredOpens() {
        Path stored = Cli.HOME.resolve("tests/src/test/resources/states/0.1").resolve(engineName());
        create("orders");
        sync = new Sync(source, target, NAME).table("orders", EU).backup(Map.of());
        if (Boolean.getBoolean("penstock.writeFixtures")) {
            write(stored);
            return;
        }
        prepareSource();
        copy(stored.resolve("backup"), Path.of(sync.backupPath()));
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

    private void write(Path folder) {
        sync.start().catchUp();
        source.execute("UPDATE orders SET r = 'EU' WHERE id = 1; UPDATE orders SET r = 'US' WHERE id = 3");
        sync.catchUp().stop();
        copy(Path.of(sync.backupPath()), folder.resolve("backup"));
        copy(new StateDirectory(sync.stateDirectory()).newestSnapshot().orElseThrow(), folder.resolve("savepoint"));
        Folders.write(
                folder.resolve("progress.sql"),
                target.value(
                                "SELECT format('INSERT INTO penstock.progress SELECT * FROM json_populate_record(NULL::penstock.progress, %L)', row_to_json(progress)) FROM penstock.progress")
                        + "\n");
    }

    private static void copy(Path from, Path to) {
        Commands.run(List.of("mkdir", "-p", to.toString()), Wait.LIMIT);
        Commands.run(List.of("cp", "-R", from + "/.", to.toString()), Wait.LIMIT);
    }
}
