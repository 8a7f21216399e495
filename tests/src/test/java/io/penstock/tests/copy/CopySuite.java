package io.penstock.tests.copy;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.backup.chain.Goal;
import io.penstock.model.error.ErrorCode;
import io.penstock.tests.conformance.RevisionFixture;
import io.penstock.tests.masks.Markers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Status;
import io.penstock.tests.support.TableContents;
import io.penstock.tests.support.TestDatabase;
import io.penstock.tests.support.Verify;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code penstock copy}, as every engine must make it. */
public abstract class CopySuite extends RevisionFixture {
    @Test
    void aCopyFillsATargetAndABackupAndASecondOneRefreshesBoth() {
        create("orders");
        source.execute("CREATE TABLE visits (id integer, r varchar(8), page varchar(20))");
        source.execute(
                "INSERT INTO visits (id, r, page) VALUES (1, 'EU', 'a'), (1, 'EU', 'a'), (2, 'EU', NULL), (3, 'US', 'b')");
        sync.table("orders", EU).table("visits", EU).backup(Map.of());
        assertThat(copy("--dry-run")).contains("create the table", "No problems found");
        assertLacks(target, "orders");

        assertThat(copy()).contains("Copied 6 rows of 2 tables");

        Map<String, TableContents> first = sync.contents();
        TableContents.assertHeldBy(target, first);
        assertThat(sync.stateDirectory().getParent()).doesNotExist();
        target.execute("UPDATE orders SET n = 0; DELETE FROM visits WHERE id = 2");
        target.execute("INSERT INTO orders (id) SELECT n + 100 FROM %s".formatted(engine().series(1500)));
        source.execute("ALTER TABLE orders ADD total integer NOT NULL DEFAULT 5");
        source.execute("ALTER TABLE orders DROP note");
        source.execute("UPDATE orders SET r = 'US' WHERE id = 3; UPDATE orders SET r = 'EU' WHERE id = 4");
        assertThat(refused(ErrorCode.BACKUP_NOT_EMPTY)).contains("--replace");

        assertThat(copy("--replace")).contains("delete 1,503 rows of", "drop the column note");

        TableContents.assertHeldBy(target, sync.contents());
        assertThat(Cli.runHere("backup", "verify", sync.backupPath()).exitCode())
                .isZero();
        assertRestores(Goal.NEWEST, sync.contents());
        assertRestores(Goal.window(0), first);
    }

    @Test
    void aLaterCopyHoldsNewColumnsAndTablesBack() {
        create("app_users");
        source.execute("UPDATE app_users SET note = concat('zq9marker', id)");
        sync.maskKey("a key for the tests alone")
                .tables("app_*: {mask: {id: hash, note: email}}")
                .backup(Map.of());
        copy();
        TableContents first = TableContents.of(target, "app_users");
        assertThat(target.query("SELECT note FROM app_users"))
                .hasSize(9)
                .allMatch(note -> note.endsWith("@example.com"));
        source.execute("ALTER TABLE app_users ADD passport varchar(20) DEFAULT 'zq9marker'");
        create("app_late");

        assertThat(copy("--replace")).contains("Held back: passport of").containsPattern("app_late. It is held back");

        assertThat(TableContents.of(target, "app_users")).isEqualTo(first);
        assertLacks(target, "app_late");
        assertThat(Markers.filesWith(Markers.PLANTED, Path.of(sync.backupPath())))
                .isEmpty();

        TestDatabase madeAnew = newTarget();
        sync.withoutBackup().urls(source.urlWithoutTls(), madeAnew.urlWithoutTls());
        assertThat(copy("--replace")).contains("known-columns", "Held back: passport of");
        assertThat(TableContents.of(madeAnew, "app_users")).isEqualTo(first);
        assertLacks(madeAnew, "app_late");
        Status status = Status.of(sync, "1h");
        assertThat(status.text("phase")).isEqualTo("copied");
        assertThat(status.text("copiedAt")).endsWith("Z");
    }

    @Test
    @Tag("long")
    void aJobThatTakesACopyOverHoldsBackTheSame() {
        create("app_users");
        sync.maskKey("a key for the tests alone").tables("app_*: {mask: {note: email}}");
        copy();
        TableContents first = TableContents.of(target, "app_users");
        source.execute("ALTER TABLE app_users ADD passport varchar(20) DEFAULT 'zq9marker'");
        create("app_late");

        assertThat(Verify.run("remove", sync).exitCode()).isZero();
        Cli.Result run = Cli.run("run", sync.file().toString(), "--replace", "--until-caught-up");

        assertThat(run.exitCode()).as(run.output()).isZero();
        assertThat(run.output()).contains("Held back: passport of");
        assertThat(TableContents.of(target, "app_users")).isEqualTo(first);
        assertLacks(target, "app_late");
    }

    protected String copy(Object... options) {
        Cli.Result result = Verify.run("copy", sync, options);
        assertThat(result.exitCode()).as(result.output()).isZero();
        return result.output();
    }

    protected String refused(ErrorCode code, Object... options) {
        Cli.Result result = Verify.run("copy", sync, options);
        assertThat(result.output()).contains(code + ": ");
        assertThat(result.exitCode()).isNotZero();
        return result.output();
    }
}
