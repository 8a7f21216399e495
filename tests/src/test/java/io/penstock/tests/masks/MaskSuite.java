package io.penstock.tests.masks;

import static io.penstock.tests.masks.Markers.PLANTED;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.conformance.RevisionFixture;
import io.penstock.tests.servers.Folders;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.NamedRows;
import io.penstock.tests.support.Restore;
import io.penstock.tests.support.Status;
import io.penstock.tests.support.TableContents;
import io.penstock.tests.support.TestDatabase;
import io.penstock.tests.support.Verify;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Masks on a real source. What each must give is pinned here, and so is the same on every engine. */
public abstract class MaskSuite extends RevisionFixture {
    protected static final String KEY = "a key for the tests alone";
    private static final String ADA =
            "'Ada@corp.example', 'Ada Lovelace', '+49 (30) 555-0199', 'sk_live_0123456789abcdefghij', '1990-05-17', '078-05-1120', 'likes maths'";
    private static final String MASKED_COLUMNS = "email, full_name, phone, token, born, ssn, notes";
    private static final List<String> ADA_MASKED = Arrays.asList(
            "akuaMGPsSdpcApoUQR@example.com",
            "Dalobis Halobus",
            "+64 (68) 466-6346",
            "qkrkzehmahcxmompgtkoegkdotpu",
            "1990-06-23",
            null,
            "redacted");

    /** The type of a JSON column. */
    protected abstract String json();

    @BeforeEach
    void giveKey() {
        sync.maskKey(KEY);
    }

    @Test
    void theCopyTheLogAReadBackARepairAndARestoreGiveTheSameMasks() {
        source.execute("""
                CREATE TABLE users (id integer PRIMARY KEY, r varchar(8), email varchar(60), full_name varchar(40), phone char(20),
                    token varchar(40), born date, ssn varchar(11), notes varchar(20), profile %s, bio text)""".formatted(json()));
        source.execute(engine().omitWhenUnchanged("users", "bio"));
        insertAda(1, "EU");
        insertAda(2, "US");
        source.execute("INSERT INTO users (id, r) VALUES (3, 'EU')");
        sync.tables("""
                users:
                  where: r = 'EU' or email = 'zq9marker@corp.example'
                  mask:
                    email: email
                    full_name: name
                    phone: scramble
                    token: hash
                    born: shift-date
                    ssn: set-null
                    notes: {constant: redacted}
                    bio: scramble
                    profile: {$.mail: email, $.cards: hash, $.Theme: hash}
                """).backupEvery(2);
        assertThat(check()).containsOnlyOnce("Masks nothing").contains("$.Theme, in profile");
        sync.start().catchUp();

        insertAda(4, "EU");
        source.execute(engine().beforeWriting("users") + "UPDATE users SET r = 'EU' WHERE id = 2");
        source.execute("INSERT INTO users (id, r, email) VALUES (5, 'US', 'zq9marker@corp.example')");
        sync.catchUp();
        assertMasked(target);

        target.execute("UPDATE users SET phone = 'wrong' WHERE id = 1; DELETE FROM users WHERE id = 4");
        assertThat(Verify.differences(sync, 0, "--repair"))
                .containsExactlyInAnyOrder("users different (id)=(1) phone", "users missing (id)=(4)");
        assertMasked(target);
        sync.catchUp().stop();

        assertThat(Markers.filesWith(PLANTED, Path.of(sync.backupPath()))).isEmpty();
        assertThat(Markers.filesWith("redacted", Path.of(sync.backupPath())))
                .anyMatch(file -> file.toString().endsWith(".parquet"));
        assertThat(Markers.filesWith(KEY, sync.stateDirectory())).isEmpty();
        TestDatabase restored = newTarget();
        new Restore(sync.backupPath(), restored).run();
        assertMasked(restored);
    }

    @Test
    @Tag("long")
    void aStartFromTheBackupMasksNothingTwice() {
        create("plain_key");
        create("masked_key");
        sync.tables("""
                plain_key: {where: r = 'EU', mask: {note: scramble}}
                masked_key: {where: r = 'EU', mask: {id: hash, note: scramble}}
                """).backupEvery(100).start().catchUp().stop();
        List<String> before = target.rows("plain_key", "*", "true");
        Folders.delete(sync.stateDirectory());

        sync.startFromBackup(true).catchUp();

        assertThat(target.rows("plain_key", "*", "true")).isEqualTo(before);
        source.execute("UPDATE plain_key SET r = 'US' WHERE id = 3; UPDATE masked_key SET r = 'US' WHERE id = 3");
        sync.catchUp();
        assertThat(target.query("SELECT n FROM masked_key ORDER BY n")).containsExactly("6", "9");
        Verify.assertEqual(sync);
    }

    @Test
    @Tag("long")
    void anEditedMaskOrKeyHasItsTableCopiedAgain() {
        create("edited");
        create("other");
        sync.tables("{edited: {mask: {id: hash, note: scramble}}, other: {}}")
                .start()
                .catchUp()
                .stop();
        List<String> first = notesOf("edited");

        sync.maskKey("another key").start().catchUp();

        assertThat(notesOf("edited")).hasSize(9).doesNotContainAnyElementsOf(first);
        Verify.assertEqual(sync);
        sync.stop().tables("edited: {mask: {id: hash, note: {constant: gone}}}");
        assertThat(check())
                .containsPattern("Copy \\S*edited again, because its masks")
                .doesNotContain("other again");
        sync.start().catchUp();
        assertThat(notesOf("edited")).hasSize(9).containsOnly("gone");
    }

    @Test
    void newColumnsAndTablesAreHeldBackAndRenamedColumnsStayHidden() {
        create("app_users");
        source.execute("ALTER TABLE app_users ADD ssn varchar(20)");
        source.execute("UPDATE app_users SET note = concat('zq9marker', id), ssn = 'zq9marker'");
        sync.tables("app_*: {where: r = 'EU', mask: {note: hash}, exclude: [ssn]}")
                .start()
                .catchUp();
        List<String> notes = notesOf("app_users");

        source.execute("ALTER TABLE app_users ADD passport varchar(20) DEFAULT 'zq9marker'");
        source.execute("ALTER TABLE app_users RENAME COLUMN ssn TO tax");
        source.execute("ALTER TABLE app_users RENAME COLUMN n TO m");
        source.execute("ALTER TABLE app_users RENAME COLUMN note TO remark");
        create("app_late");
        source.execute("UPDATE app_users SET m = 0");

        awaitColumns("app_users", "id", "r", "m", "remark");
        assertThat(target.query("SELECT remark FROM app_users WHERE m = 0 ORDER BY remark"))
                .isEqualTo(notes);
        Status status = Status.await(sync, "1h", "newTableProblems", "held back");
        assertThat(status.text("heldBack")).endsWith("app_users\":[\"passport\"]}");
        assertLacks(target, "app_late");

        sync.stop().tables("""
                app_*: {where: r = 'EU', mask: {note: hash, passport: {constant: none}}, exclude: [ssn]}
                app_late: {}
                """).start().catchUp();
        assertThat(target.columns("app_users")).containsExactly("id", "r", "m", "remark", "passport");
        assertThat(target.query("SELECT remark FROM app_users WHERE passport = 'none' ORDER BY remark"))
                .isEqualTo(notes);
        assertThat(notesOf("app_late")).hasSize(9).noneMatch(note -> note.startsWith("note"));
    }

    @Test
    @Tag("long")
    void startingOverReleasesNothing() {
        create("app_users");
        source.execute("UPDATE app_users SET note = concat('zq9marker', id)");
        sync.tables("app_*: {mask: {note: hash}}").backupEvery(1).start().catchUp();
        source.execute("ALTER TABLE app_users RENAME COLUMN note TO remark");
        source.execute("ALTER TABLE app_users ADD passport varchar(20) DEFAULT 'zq9marker'");
        create("app_late");
        source.execute("UPDATE app_late SET note = 'zq9marker'; UPDATE app_users SET n = 0");
        awaitColumns("app_users", "id", "r", "n", "remark");
        TableContents held = TableContents.of(target, "app_users");

        Folders.delete(sync.stop().stateDirectory());
        sync.startFromBackup(true).catchUp().stop();
        assertThat(TableContents.of(target, "app_users")).isEqualTo(held);
        assertLacks(target, "app_late");

        Folders.delete(sync.stateDirectory());
        assertStartsOverWith(held);
        assertThat(Markers.filesWith(PLANTED, Path.of(sync.backupPath()))).isEmpty();

        sync.withoutBackup();
        assertStartsOverWith(held);
    }

    /** The job has not seen the statements, and the file's names now mean other columns. */
    @Test
    @Tag("long")
    void columnsThatTradeNamesWhileTheJobIsStoppedKeepTheirMasks() {
        source.execute(
                "CREATE TABLE users (id integer PRIMARY KEY, secret varchar(20), plain varchar(20), old varchar(20))");
        source.execute("INSERT INTO users VALUES (1, 'zq9marker1', 'harmless', 'zq9marker2')");
        sync.tables("users: {mask: {secret: hash, plain: keep, old: hash}}")
                .backupEvery(1)
                .start()
                .catchUp()
                .stop();
        String masked = target.value("SELECT secret FROM users");

        source.execute("ALTER TABLE users RENAME COLUMN plain TO aside");
        source.execute("ALTER TABLE users RENAME COLUMN secret TO plain");
        source.execute("ALTER TABLE users RENAME COLUMN old TO fresh");
        source.execute("INSERT INTO users VALUES (2, 'zq9marker1', 'harmless', 'zq9marker2')");
        sync.start();

        awaitColumns("users", "id", "plain", "aside", "fresh");
        assertThat(target.query("SELECT plain FROM users")).containsExactly(masked, masked);
        assertThat(target.query("SELECT aside FROM users")).containsExactly("harmless", "harmless");
        sync.stop().start().catchUp();
        Verify.assertEqual(sync);
        assertThat(Markers.filesWith(PLANTED, Path.of(sync.stop().backupPath())))
                .isEmpty();
    }

    protected void awaitColumns(String table, String... columns) {
        sync.await("the target has the columns", () -> target.columns(table).equals(List.of(columns)))
                .catchUp();
    }

    private void assertStartsOverWith(TableContents users) {
        TestDatabase madeAnew = newTarget();
        sync.urls(source.urlWithoutTls(), madeAnew.urlWithoutTls());
        Cli.Result run = Cli.run("run", sync.file().toString(), "--recopy", "--until-caught-up");
        assertThat(run.exitCode()).as(run.output()).isZero();
        assertThat(TableContents.of(madeAnew, "app_users")).isEqualTo(users);
        assertLacks(madeAnew, "app_late");
    }

    private List<String> notesOf(String table) {
        return target.query("SELECT note FROM %s ORDER BY note".formatted(table));
    }

    private void insertAda(int id, String region) {
        source.execute(
                "INSERT INTO users (id, r, %s, profile, bio) VALUES (%d, '%s', %s, '{\"mail\": \"Ada@corp.example\", \"cards\": [4711, \"zq9marker\"], \"theme\": \"dark\"}', %s)"
                        .formatted(MASKED_COLUMNS, id, region, ADA, engine().largeText(PLANTED)));
    }

    private void assertMasked(TestDatabase copy) {
        assertThat(copy.query("SELECT id FROM users ORDER BY id")).containsExactly("1", "2", "3", "4", "5");
        assertThat(NamedRows.of(
                        copy,
                        "SELECT %s FROM users WHERE id IN (1, 2, 4)"
                                .formatted(MASKED_COLUMNS.replace("phone", "rtrim(phone) AS phone"))))
                .hasSize(3)
                .allSatisfy(row -> assertThat(row.values()).containsExactlyInAnyOrderElementsOf(ADA_MASKED));
        assertThat(copy.query("SELECT profile FROM users WHERE id IN (1, 2, 4)"))
                .allSatisfy(profile ->
                        assertThat(profile).contains(ADA_MASKED.get(0), "dark").doesNotContain("4711", PLANTED));
        assertThat(copy.query("SELECT length(bio) FROM users WHERE id = 2 AND bio NOT LIKE 'zq9%'"))
                .isEqualTo(source.query("SELECT length(bio) FROM users WHERE id = 2"));
        assertThat(NamedRows.of(copy, "SELECT %s, profile FROM users WHERE id = 3".formatted(MASKED_COLUMNS))
                        .get(0)
                        .values())
                .containsOnlyNulls();
    }
}
