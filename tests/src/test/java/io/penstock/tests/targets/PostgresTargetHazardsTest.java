package io.penstock.tests.targets;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Wait;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a Postgres target can have that would silently change or lose the rows which it is given. */
class PostgresTargetHazardsTest extends TargetFixture {
    private static final String PARTITIONED = """
            CREATE TABLE orders (id integer PRIMARY KEY, n integer) PARTITION BY RANGE (id);
            CREATE TABLE low PARTITION OF orders FOR VALUES FROM (0) TO (10);
            CREATE FUNCTION spoil() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.n = -NEW.n; RETURN NEW; END';
            CREATE TRIGGER spoil BEFORE INSERT ON low FOR EACH ROW EXECUTE FUNCTION spoil()
            """;
    private static final String PRICED = """
            CREATE DOMAIN price AS numeric(10, 2); CREATE TYPE offer AS (amount price);
            CREATE TABLE items (id integer PRIMARY KEY, cost price, offers offer[]); INSERT INTO items VALUES (1, 1.25, NULL)
            """;
    private static final String REPRICED = """
            ALTER TABLE items ALTER cost TYPE numeric, ALTER offers TYPE text; DROP TYPE offer; DROP DOMAIN price;
            CREATE DOMAIN price AS numeric(12, 4); CREATE TYPE offer AS (amount price);
            ALTER TABLE items ALTER cost TYPE price, ALTER offers TYPE offer[] USING NULL;
            UPDATE items SET cost = 1.2345, offers = '{(2.3456)}'
            """;

    @BeforeEach
    void createDatabases() {
        between(PostgresDatabase.source(Servers.sharedPostgres()), PostgresDatabase.target(Servers.sharedPostgres()));
        source.execute("CREATE TABLE orders (id integer PRIMARY KEY, n integer); INSERT INTO orders VALUES (1, 1)");
        target.execute(PARTITIONED);
        sync.wholeTable("orders");
    }

    @Test
    void checkRefusesWhatActsOnAReplicaAndPartitionsThatCanLoseRows() {
        assertRefused(
                "ALTER TABLE low ENABLE ALWAYS TRIGGER spoil", "NEEDS_CONSENT", "trigger spoil is enabled ALWAYS");
        assertRefused(
                "ALTER TABLE low ENABLE REPLICA TRIGGER spoil", "NEEDS_CONSENT", "trigger spoil is enabled REPLICA");
        sync.onTarget("allow-triggers", List.of("spoil"));
        check();
        assertRefused(
                "CREATE RULE keep AS ON DELETE TO orders DO INSTEAD NOTHING; ALTER TABLE orders ENABLE ALWAYS RULE keep",
                "NEEDS_CONSENT",
                "ALTER TABLE orders ENABLE RULE \"keep\";");
        assertRefused(
                "DROP RULE keep ON orders; CREATE UNLOGGED TABLE high PARTITION OF orders DEFAULT",
                "TARGET_SHAPE",
                "its partition high is unlogged");
    }

    @Test
    @Tag("long")
    void thoseThatComeWhileItRunsStopTheJob() {
        sync.start().catchUp();
        target.execute("ALTER TABLE low ENABLE ALWAYS TRIGGER spoil");
        source.execute("INSERT INTO orders VALUES (2, 2)");
        sync.assertRefuses(ErrorCode.NEEDS_CONSENT, "trigger spoil");
        assertThat(target.query("SELECT n FROM orders")).containsExactly("1");

        sync.onTarget("allow-triggers", List.of("spoil")).start().catchUp();
        assertThat(target.query("SELECT n FROM orders ORDER BY id")).containsExactly("1", "-2");

        target.execute("CREATE UNLOGGED TABLE high PARTITION OF orders DEFAULT");
        Wait.until("the job stops", sync::hasEnded);
        sync.assertRefuses(ErrorCode.TARGET_SHAPE, "its partition high is unlogged");
    }

    @Test
    void aDomainThatIsReplacedUnderItsNameRoundsNothing() throws IOException {
        source.execute(PRICED);
        sync.wholeTable("items").start().catchUp();

        source.execute(REPRICED);
        sync.await("it takes the row", () -> !"1.25".equals(target.value("SELECT cost FROM items")));
        sync.catchUp().assertTargetEqualsSource();
        assertThat(target.value("SELECT concat(cost, offers) FROM items")).isEqualTo("1.2345{(2.3456)}");
    }

    @Test
    @Tag("long")
    void oneThatTheUserMadeIsLeftToTheUser() throws IOException {
        source.execute(PRICED);
        target.execute(PRICED + "; DELETE FROM items");
        sync.wholeTable("items").start().catchUp();

        source.execute(REPRICED);
        sync.assertRefuses(ErrorCode.TARGET_SHAPE, "the type public.price is not defined there as it is at the source");
        assertThat(target.query("SELECT cost FROM items")).containsExactly("1.25");

        assertThat(applyFixes()).hasSize(2).allMatch(fix -> fix.startsWith("ALTER "));
        sync.start().catchUp().assertTargetEqualsSource();
    }

    @Test
    @Tag("long")
    void aTargetWhoseTypeDiffersAlreadyIsRefusedAtItsStart() {
        source.execute(PRICED);
        target.execute(PRICED + "; DELETE FROM items");
        sync.wholeTable("items").start().catchUp().stop();
        target.execute("""
                ALTER TYPE offer RENAME TO former; CREATE TYPE offer AS (amount numeric(3, 1));
                ALTER TABLE items ALTER offers TYPE offer[] USING NULL
                """);
        source.execute("UPDATE items SET offers = '{(2.34)}'");

        assertThat(Cli.runHere("check", sync.file()).output())
                .contains("the type public.offer is not defined", "--recopy");
        sync.start().assertRefuses(ErrorCode.TARGET_SHAPE, "the type public.offer is not defined", "--recopy");
        assertThat(target.query("SELECT 1 FROM items WHERE offers IS NOT NULL")).isEmpty();
        target.execute("ALTER TYPE offer RENAME TO narrow");
        sync.startRecopying("items").catchUp().assertTargetEqualsSource();
    }

    @Test
    @Tag("long")
    void onMysqlTheColumnOfAReplacedDomainIsWidened() {
        release();
        between(source, MysqlDatabase.target(Servers.sharedMysql()));
        source.execute(PRICED);
        sync.table("items", Map.of("exclude", List.of("offers"))).start().catchUp();

        source.execute(REPRICED);

        sync.await(
                "the value arrives whole",
                () -> target.value("SELECT cost FROM items").equals("1.2345"));
        assertThat(sync.retries()).isEmpty();
    }

    private void assertRefused(String change, String... words) {
        target.execute(change);
        Cli.Result check = Cli.runHere("check", sync.file());
        assertThat(check.output()).contains(words);
        assertThat(check.exitCode()).isEqualTo(3);
    }
}
