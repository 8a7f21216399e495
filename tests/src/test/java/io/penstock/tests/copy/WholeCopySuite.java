package io.penstock.tests.copy;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Load;
import io.penstock.tests.support.SchemaDump;
import io.penstock.tests.support.TableContents;
import io.penstock.tests.support.Verify;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;

/** {@code penstock copy} from one server, which has foreign keys, counters and accounts. */
abstract class WholeCopySuite extends CopySuite {
    /** The URL of an account that may only select from the source's tables. */
    protected abstract String readerUrl();

    /** The definition of a key that numbers its rows. */
    protected abstract String serial();

    @Test
    void linkedRowsComeWithTheirStructureToAnAccountThatMayOnlySelect() {
        source.execute("CREATE TABLE teams (id %s, r varchar(8))".formatted(serial()));
        source.execute("CREATE TABLE roles (id integer PRIMARY KEY, label varchar(8) UNIQUE)");
        source.execute("CREATE TABLE users (id %s, team_id integer, FOREIGN KEY (team_id) REFERENCES teams (id))"
                .formatted(serial()));
        source.execute("""
                CREATE TABLE grants_of (user_id integer, role_id integer,
                    FOREIGN KEY (user_id) REFERENCES users (id) ON DELETE CASCADE, FOREIGN KEY (role_id) REFERENCES roles (id))""");
        source.execute("""
                INSERT INTO teams (r) VALUES ('EU'), ('US'); INSERT INTO users (team_id) VALUES (1), (2), (1);
                INSERT INTO roles VALUES (1, 'a'), (2, 'b'), (3, 'c');
                INSERT INTO grants_of VALUES (1, 1), (1, 1), (2, 1), (2, 2), (3, NULL), (NULL, 3)""");
        sync.tables("{teams: r = 'EU', '*': {related: true}}")
                .onTarget("create", "full")
                .urls(readerUrl(), target.urlWithoutTls());

        copy();

        TableContents.assertHeldBy(
                target,
                Map.of(
                        "teams", TableContents.of(source, "teams", "id = 1"),
                        "users", TableContents.of(source, "users", "team_id = 1"),
                        "roles", TableContents.of(source, "roles", "id = 1"),
                        "grants_of", TableContents.of(source, "grants_of", "user_id IN (1, 3)")));
        assertThat(SchemaDump.difference(source, target)).isEmpty();
        target.execute("INSERT INTO users (team_id) VALUES (1)");
        assertThat(target.number("SELECT max(id) FROM users")).isEqualTo(4);
    }

    @Test
    void bothEndsShowOneMomentWhileMoneyMoves() {
        List<String> banks = List.of("bank_a", "bank_b", "bank_c");
        for (String bank : banks) {
            source.execute("CREATE TABLE %s (id integer PRIMARY KEY, money integer)".formatted(bank));
            source.execute("INSERT INTO %s SELECT n, 0 FROM %s".formatted(bank, engine().series(2000)));
        }
        sync.wholeTable("bank_*");
        String sums =
                banks.stream().map("(SELECT sum(money) FROM %s)"::formatted).collect(joining(" + ", "SELECT ", ""));
        copy();
        Set<String> seen = ConcurrentHashMap.newKeySet();

        try (Load transfers = new Load(
                        source::execute,
                        Duration.ZERO,
                        step ->
                                "BEGIN; UPDATE bank_a SET money = money - 2 WHERE id = 1; UPDATE bank_b SET money = money + 1 WHERE id = 1000; UPDATE bank_c SET money = money + 1 WHERE id = 2000; COMMIT");
                Load reader = new Load(sql -> seen.addAll(target.query(sql)), Duration.ZERO, step -> sums)) {
            copy("--replace", "--jobs", 3);
        }

        assertThat(target.number("SELECT money FROM bank_a WHERE id = 1")).isNegative();
        assertThat(target.query(sums)).containsExactly("0");
        assertThat(seen).containsExactly("0");
    }

    @Test
    void aCopyThatFailsLeavesTheLastOne() {
        create("orders");
        create("users");
        sync.wholeTable("orders").wholeTable("users");
        copy();
        Map<String, TableContents> first = sync.contents();
        target.execute("ALTER TABLE users ADD CONSTRAINT small CHECK (n < 100)");
        source.execute("UPDATE orders SET n = 100; UPDATE users SET n = 100");

        refused(ErrorCode.TARGET_REJECTED, "--replace");

        TableContents.assertHeldBy(target, first);
        source.execute("UPDATE users SET n = 99");
        copy("--replace");
        TableContents.assertHeldBy(target, sync.contents());
    }

    @Test
    void aCopyReplacesNoRowsThatAreNotACopys() {
        create("orders");
        sync.wholeTable("orders").urls(source.urlWithoutTls(), source.urlWithoutTls());
        refused(ErrorCode.TARGET_IS_SOURCE, "--replace", "--force");

        sync.urls(source.urlWithoutTls(), target.urlWithoutTls()).backup(Map.of());
        target.execute("CREATE TABLE orders (%s)".formatted(COLUMNS));
        target.execute("INSERT INTO orders (id) SELECT n FROM " + engine().series(1001));
        refused(ErrorCode.TARGET_NOT_EMPTY);
        refused(ErrorCode.NEEDS_CONSENT, "--replace");
        copy("--replace", "--force");

        assertThat(Cli.runHere("restore", sync.backupPath(), "--target", source.url(), "--replace")
                        .output())
                .contains("TARGET_IS_SOURCE");
        sync.withoutBackup().urls(target.urlWithoutTls(), source.urlWithoutTls());
        refused(ErrorCode.TARGET_IS_SOURCE, "--replace");
        sync.urls(source.urlWithoutTls(), target.urlWithoutTls());
        assertThat(check()).contains("NAME_IN_USE", "give their file to the remove command");
        assertThat(Verify.run("remove", sync).output()).contains("Removed the progress row");
        assertThat(check()).doesNotContain("NAME_IN_USE");
        TableContents.assertHeldBy(target, sync.contents());
    }
}
