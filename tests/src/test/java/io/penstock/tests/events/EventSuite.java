package io.penstock.tests.events;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.scope.ScopeDefinition;
import io.penstock.tests.servers.Folders;
import io.penstock.tests.support.Backups;
import io.penstock.tests.support.Cli;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What every stream of events must do, from every engine. */
public abstract class EventSuite extends EventFixture {
    @Test
    void eachChangeOfTheScopeIsOneEventWithWholeRows() {
        source.execute(engine.omitWhenUnchanged("orders", "note"));
        source.execute("UPDATE orders SET note = %s WHERE id = 1".formatted(engine.largeText("large")));
        sync.backupEvery(1000).start();
        assertThat(newSummaries()).containsExactlyInAnyOrder("r orders 1", "r orders 2");

        source.execute("UPDATE orders SET amount = 9.90 WHERE id = 1");
        Event update = news().get(0);
        assertThat(update.summary()).isEqualTo("u orders 1");
        assertThat(update.before().get("amount").textValue()).isEqualTo("1.50");
        assertThat(update.after().get("amount").textValue()).isEqualTo("9.90");
        assertThat(update.after().get("note").asText()).startsWith("large").hasSizeGreaterThan(10_000);

        source.execute("UPDATE orders SET region = 'US', note = 'secret' WHERE id = 2");
        source.execute("UPDATE orders SET region = 'EU' WHERE id = 4");
        source.execute("INSERT INTO orders (id, region) VALUES (5, 'EU'), (6, 'US')");
        source.execute("DELETE FROM orders WHERE id IN (3, 6)");
        assertThat(newSummaries()).containsExactlyInAnyOrder("d orders 2", "c orders 4", "c orders 5");
        assertOrdersAreRight();
        assertVerifies();

        source.execute("TRUNCATE orders");
        assertThat(newSummaries()).containsExactlyInAnyOrder("d orders 1", "d orders 4", "d orders 5");
        assertThat(outlet.events().toString()).doesNotContain("secret");
        sync.stop();
        Backups.succeed("verify", sync.backupPath());
    }

    @Test
    void anEditSendsOnlyTheDifferenceAndNothingThatItHasHidden() {
        source.execute("CREATE TABLE lines_ (id integer PRIMARY KEY)");
        source.execute("INSERT INTO lines_ (id) VALUES (1)");
        sync.wholeTable("lines_").start();
        news();

        sync.stop().table("orders", "id IN (1, 4)").start();
        assertThat(newSummaries()).containsExactlyInAnyOrder("d orders 2", "r orders 4");

        sync.stop()
                .maskKey("a key that only this test uses, and long")
                .table(
                        "orders",
                        Map.of("where", "id IN (1, 2)", "exclude", List.of("amount"), "mask", Map.of("note", "hash")))
                .without("lines_");
        assertThat(command("check").output()).contains("NEEDS_CONSENT", "lines_", "on-drop");
        sync.onTarget("on-drop", "drop").start();
        List<Event> masked = news();
        assertThat(masked)
                .extracting(Event::summary)
                .containsExactlyInAnyOrder("u orders 1", "r orders 2", "d orders 4", "d lines_ 1");
        assertThat(masked.toString()).doesNotContain("amount", "\"one\"", "\"two\"", "\"four\"");
        assertVerifies();
    }

    @Test
    void rowsGetTheColumnsAndTheNameThatAMigrationGivesThem() {
        sync.without("orders").table("order*", EU).start();
        news();

        source.execute("ALTER TABLE orders ADD extra integer");
        assertThat(newSummaries()).isEmpty();
        source.execute("ALTER TABLE orders ADD state integer DEFAULT 7");
        source.execute("ALTER TABLE orders RENAME COLUMN note TO remark");
        source.execute("UPDATE orders SET extra = 1 WHERE id = 2");
        news();
        Fold.of(outlet.events()).assertEquals("orders", source, "SELECT * FROM orders WHERE " + EU);

        source.execute("ALTER TABLE orders RENAME TO orders_now");
        source.announceTables();
        sync.await(
                "the rows move",
                () -> Fold.of(outlet.events()).rows("orders_now").size() == 2);
        assertThat(newSummaries())
                .containsExactlyInAnyOrder("d orders 1", "d orders 2", "r orders_now 1", "r orders_now 2");
        assertVerifies();
    }

    @Test
    protected void aCrashRepeatsNothingEvenIfTheLocalCopyIsLostWithIt() {
        source.execute("CREATE TABLE items (id integer PRIMARY KEY, order_id integer)");
        source.execute("INSERT INTO items (id, order_id) VALUES (1, 1), (2, 2), (3, 3)");
        sync.table("items", Map.of("follows", Map.of("table", "orders", "join", Map.of("order_id", "id"))))
                .withoutPeriodicCheckpoints()
                .start();
        news();
        sync.stop().start().catchUp();
        source.execute("UPDATE orders SET amount = amount + 1 WHERE id = 1");
        source.execute("UPDATE orders SET region = 'EU' WHERE id = 3");
        assertThat(newSummaries()).containsExactlyInAnyOrder("u orders 1", "c orders 3", "c items 3");

        long copy = ScopeDefinition.parse(sync.progress().definition()).newestCopy();
        sync.crash();
        Folders.delete(sync.stateDirectory().resolve("streams"));
        // The query that is made again finds no item 3, and no change of a row in the scope names it.
        source.execute("UPDATE items SET order_id = 4 WHERE id = 3");
        source.execute("UPDATE orders SET amount = amount + 1 WHERE id = 1");
        sync.start();

        assertThat(newSummaries()).containsExactlyInAnyOrder("u orders 1", "d items 3");
        assertThat(ScopeDefinition.parse(sync.progress().definition()).newestCopy())
                .as("no table has been copied again")
                .isEqualTo(copy);
        assertOrdersAreRight();
    }

    @Test
    void theCommandsCheckReportCompareAndRemove() {
        Cli.Result checked = command("check");
        assertThat(checked.exitCode()).as(checked.output()).isZero();
        assertThat(outlet.events()).isEmpty();
        assertThat(sync.stateDirectory()).doesNotExist();

        sync.start().catchUp();
        assertThat(command("status").output()).contains("live", "2 copied");
        assertThat(command("verify", "--repair").output())
                .contains("BAD_COMMAND", "--recopy`, which sends only the differences");
        assertThat(command("cutover").output()).contains("BAD_COMMAND", "not a database");
        assertThat(command("copy").output()).contains("BAD_COMMAND", "--until-caught-up");
        news();

        sync.stop();
        source.execute("UPDATE orders SET region = CASE id WHEN 2 THEN 'US' ELSE 'EU' END, amount = 0 WHERE id < 4");
        Cli.Result verified = command("verify");
        assertThat(verified.exitCode()).isOne();
        assertThat(verified.output())
                .contains("missing   (id)=(3)", "extra     (id)=(2)", "different (id)=(1) in amount");

        assertThat(command("remove").exitCode()).isZero();
        assertThat(sync.stateDirectory().resolve("streams")).doesNotExist();
        assertThat(command("check").output()).contains("TARGET_NOT_EMPTY", "2 rows", "--replace");
        sync.startReplacing();
        assertThat(newSummaries()).containsExactlyInAnyOrder("u orders 1", "d orders 2", "r orders 3");
    }
}
