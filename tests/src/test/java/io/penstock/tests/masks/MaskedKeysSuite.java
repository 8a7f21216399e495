package io.penstock.tests.masks;

import static io.penstock.tests.masks.Markers.PLANTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Status;
import io.penstock.tests.support.Verify;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The masks of keys, on a source that has foreign keys and unique indexes. */
abstract class MaskedKeysSuite extends MaskSuite {
    /** A text type under which the two lists of spellings are each one value. */
    protected abstract String looseText();

    protected abstract List<List<String>> spellings();

    /** The clause of ALTER TABLE that makes a generated column a plain one. */
    protected abstract String dropExpression(String column, String type);

    @Test
    void aMaskedKeySpreadsToItsReferencesAndOutlastsACrashAndARepair() {
        source.execute("CREATE TABLE teams (id integer PRIMARY KEY, r varchar(8))");
        source.execute(
                "CREATE TABLE users (login %s PRIMARY KEY, team_id integer, n integer, FOREIGN KEY (team_id) REFERENCES teams (id))"
                        .formatted(looseText()));
        source.execute(
                "CREATE TABLE posts (id integer PRIMARY KEY, author %s, FOREIGN KEY (author) REFERENCES users (login))"
                        .formatted(looseText()));
        source.execute("INSERT INTO teams VALUES (1001, 'EU'), (1002, 'US'), (1003, 'EU')");
        int id = 0;
        for (List<String> user : spellings()) {
            source.execute("INSERT INTO users VALUES ('%s', %d, %d)".formatted(user.get(0), id == 0 ? 1001 : 1002, id));
            for (String spelling : user) {
                source.execute("INSERT INTO posts VALUES (%d, '%s')".formatted(++id, spelling));
            }
        }
        sync.tables("""
                teams: {where: r = 'EU', mask: {id: hash}}
                users: {related: true, mask: {login: hash}}
                posts: {related: true}
                """)
                .onTarget("create", "full")
                .backupEvery(1)
                .withoutPeriodicCheckpoints()
                .start()
                .catchUp();
        assertJoins();

        source.execute("UPDATE teams SET r = 'EU' WHERE id = 1002");
        sync.catchUp().crash();
        source.execute("UPDATE teams SET r = 'US' WHERE id = 1003");
        sync.start().catchUp();
        assertJoins();

        String login = target.value("SELECT login FROM users WHERE n = 0");
        target.execute(
                "UPDATE users SET n = 77 WHERE n = 0; INSERT INTO users (login) VALUES ('stranger'); UPDATE teams SET r = 'no'");
        assertThat(Verify.differences(sync, 0, "--repair"))
                .contains("users different (login)=(%s) n".formatted(login), "users extra (login)=(stranger)")
                .hasSize(4);
        assertJoins();
        assertThat(Markers.filesWith(PLANTED, Path.of(sync.stop().backupPath())))
                .isEmpty();
    }

    @Test
    @Tag("long")
    void aMaskThatHasSpreadOutlastsItsForeignKey() {
        source.execute("CREATE TABLE users (id integer PRIMARY KEY)");
        source.execute(
                "CREATE TABLE posts (id integer PRIMARY KEY, author integer, CONSTRAINT wrote FOREIGN KEY (author) REFERENCES users (id))");
        source.execute("INSERT INTO users VALUES (4711); INSERT INTO posts VALUES (1, 4711)");
        sync.tables("{users: {mask: {id: hash}}, posts: {}}").start().catchUp().stop();

        source.execute("ALTER TABLE posts DROP CONSTRAINT wrote");
        sync.startRecopying("posts").catchUp();

        assertThat(target.query("SELECT author FROM posts"))
                .isEqualTo(target.query("SELECT id FROM users"))
                .doesNotContain("4711");
    }

    @Test
    void whatIsComputedFromAMaskedColumnGivesNothingAway() {
        source.execute("""
                CREATE TABLE users (id integer PRIMARY KEY, email varchar(60) NOT NULL UNIQUE CHECK (email LIKE '%corp%'),
                    shouted varchar(60) GENERATED ALWAYS AS (upper(email)) STORED NOT NULL,
                    initials varchar(60) GENERATED ALWAYS AS (left(email, 9)) STORED,
                    card varchar(20) DEFAULT (concat('zq9', 'marker')), ending varchar(20) GENERATED ALWAYS AS (right(card, 9)) STORED)""".replace("STORED NOT NULL", notNullGenerated()));
        source.execute("INSERT INTO users (id, email) VALUES (1, 'zq9marker1@corp.example')");
        sync.tables("users: {mask: {email: email, initials: {constant: none}}, exclude: [card]}")
                .onTarget("create", "full")
                .backupEvery(1)
                .start()
                .catchUp();

        source.execute("INSERT INTO users (id, email) VALUES (2, 'zq9marker2@corp.example')");
        sync.catchUp();
        Status.await(sync, "1h", "toBuild", "[]");

        assertThat(
                        target.number(
                                "SELECT count(*) FROM users WHERE shouted = upper(email) AND initials = 'none' AND ending IS NULL"))
                .isEqualTo(2);
        assertThatThrownBy(() -> target.execute("UPDATE users SET email = 'same'"))
                .rootCause()
                .hasMessageContaining("uplicate");
        assertThat(Status.of(sync, "1h").text("leftOut")).contains("check", "the column email is masked");
        Verify.assertEqual(sync);
        assertThat(Markers.filesWith(PLANTED, Path.of(sync.stop().backupPath())))
                .isEmpty();
    }

    @Test
    void aColumnThatLosesItsExpressionStaysHidden() {
        source.execute(
                "CREATE TABLE users (id integer PRIMARY KEY, email varchar(60), lowered varchar(60) GENERATED ALWAYS AS (lower(email)) STORED)");
        source.execute("INSERT INTO users (id, email) VALUES (1, 'zq9marker1@corp.example')");
        sync.tables("users: {mask: {email: email}}")
                .onTarget("create", "full")
                .backupEvery(1)
                .start()
                .catchUp();

        source.execute("ALTER TABLE users " + dropExpression("lowered", "varchar(60)"));
        source.execute("INSERT INTO users VALUES (2, 'zq9marker2@corp.example', 'zq9marker2@corp.example')");
        sync.catchUp().stop();
        assertThat(check()).containsPattern("Sent as NULL: lowered of \\S*users");
        sync.startRecopying("users").catchUp().stop();
        assertThat(target.number("SELECT count(*) FROM users WHERE lowered IS NULL"))
                .isEqualTo(2);
        assertThat(Markers.filesWith(PLANTED, Path.of(sync.backupPath()))).isEmpty();

        sync.tables("users: {mask: {email: email, lowered: email}}").start().catchUp();
        assertThat(target.number("SELECT count(*) FROM users WHERE lowered = email"))
                .isEqualTo(2);
    }

    @Test
    void aReferenceGivesAwayNeitherASkippedColumnNorAComputedOne() {
        source.execute(
                "CREATE TABLE users (login varchar(20) PRIMARY KEY, lowered varchar(20) GENERATED ALWAYS AS (lower(login)) STORED, UNIQUE (lowered))");
        source.execute("""
                CREATE TABLE posts (id integer PRIMARY KEY, author varchar(20), editor varchar(20),
                  FOREIGN KEY (author) REFERENCES users (login), FOREIGN KEY (editor) REFERENCES users (lowered))""");

        sync.tables("{users: {mask: {login: hash}}, posts: {}}");
        assertThat(check()).containsPattern("BAD_MASK: Cannot mask lowered of \\S*users: .* editor of");

        sync.tables("{users: {skip: true, mask: {login: hash, lowered: scramble}}, posts: {}}");
        assertThat(check()).contains("No problems found", "author (hash)", "editor (scramble)");
    }

    @Test
    void checkRefusesMasksThatCannotHoldAndPointsOutPersonalColumns() {
        source.execute("""
                CREATE TABLE users (id integer PRIMARY KEY, login varchar(20) NOT NULL UNIQUE, nick varchar(20) UNIQUE, score real,
                    code char(2) NOT NULL, born date, home_phone varchar(20), last_name varchar(20), email_verified integer)""");
        source.execute(
                "CREATE TABLE posts (id integer PRIMARY KEY, author integer, FOREIGN KEY (author) REFERENCES users (id))");
        sync.tables("""
                users: {mask: {id: hash, login: email, nick: name, emial: email}}
                posts: {mask: {author: keep}}
                """);
        assertThat(check())
                .containsPattern("login of \\S*users with email: it is in the unique index .* Use hash or scramble\\.")
                .containsPattern("nick of \\S*users with name: .* Use hash or scramble or set-null\\.")
                .contains("Cannot find the column emial", "that has keep in place of hash");

        sync.tables(
                "{users: {mask: {score: hash, code: set-null, born: {constant: soon}, nick: {constant: x}}}, posts: {}}");
        assertThat(check()).contains("score of", "it is NOT NULL", "with the constant 'soon'");

        sync.tables("users: {mask: {id: hash, login: hash, last_name: keep, score: {constant: 1.5}}}");
        assertThat(check())
                .contains("No problems found", "masks author (hash)", "mask: {born: shift-date, home_phone: scramble}");
        assertThat(Cli.runHere("init", source.url()).output())
                .contains("#   users: {mask: {login: hash, born: shift-date, home_phone: scramble, last_name: name}}");
    }

    protected String notNullGenerated() {
        return "STORED NOT NULL";
    }

    private void assertJoins() {
        String joined =
                "SELECT concat(posts.id, ' ', n, ' ', r) FROM posts JOIN users ON login = author JOIN teams ON teams.id = team_id WHERE r = 'EU' ORDER BY 1";
        assertThat(target.query(joined)).isEqualTo(source.query(joined)).hasSize((int)
                target.number("SELECT count(*) FROM posts"));
        assertThat(target.query("SELECT team_id FROM users")).doesNotContain("1001", "1002");
        assertThat(target.query("SELECT author FROM posts"))
                .noneMatch(login -> login.toLowerCase(Locale.ROOT).contains(PLANTED));
        Verify.assertEqual(sync);
    }
}
