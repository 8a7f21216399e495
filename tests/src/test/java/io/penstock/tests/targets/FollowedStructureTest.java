package io.penstock.tests.targets;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.codec.Digest;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.table.TableName;
import io.penstock.tests.servers.MysqlServer;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.SchemaDump;
import io.penstock.tests.support.Sql;
import io.penstock.tests.support.Wait;
import java.sql.Connection;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The target's indexes, defaults and constraints follow the source's, by what the servers' own tools print. */
class FollowedStructureTest extends TargetFixture {
    private static final String TABLES = """
            CREATE TABLE users (id integer, email varchar(40) NOT NULL, url varchar(90), n integer DEFAULT 1, CONSTRAINT users_key PRIMARY KEY (id));
            CREATE TABLE orders (id integer PRIMARY KEY, buyer integer, code integer NOT NULL, CONSTRAINT small CHECK (code < 100));
            CREATE INDEX by_url ON users (url); CREATE UNIQUE INDEX by_code ON orders (code); CREATE INDEX newest ON orders (id DESC);
            INSERT INTO users VALUES (1, 'a', 'x', 1), (2, 'b', 'y', 2); INSERT INTO orders VALUES (1, 1, 1), (2, 2, 2)
            """;

    @Test
    void onPostgres() {
        open("postgres");
        source.execute("CREATE INDEX covering ON users (id) INCLUDE (n)");
        migrationsAreFollowed(
                "DROP INDEX by_url; ALTER TABLE users ALTER url TYPE text, ALTER n SET NOT NULL, ALTER n SET DEFAULT 7, ALTER email DROP NOT NULL",
                "ALTER INDEX newest RENAME TO latest; ALTER TABLE orders RENAME CONSTRAINT orders_pkey TO orders_key; ALTER TABLE orders ALTER id ADD GENERATED ALWAYS AS IDENTITY",
                "DROP INDEX by_code");
    }

    @Test
    void onMysql() {
        onMysqlOrMariaDb("mysql");
    }

    @Test
    @Tag("long")
    void onMariaDb() {
        onMysqlOrMariaDb("mariadb");
    }

    private void onMysqlOrMariaDb(String engine) {
        open(engine);
        migrationsAreFollowed(
                "ALTER TABLE users DROP INDEX by_url, MODIFY url text, MODIFY n integer NOT NULL DEFAULT 7, MODIFY email varchar(40)",
                "ALTER TABLE orders RENAME KEY newest TO latest; ALTER TABLE orders MODIFY id integer AUTO_INCREMENT",
                "DROP INDEX by_code ON orders");
    }

    private void migrationsAreFollowed(String columns, String names, String dropByCode) {
        sync.onTarget("create", "full").onTarget("on-drop", "drop").start();
        awaitSame();
        target.execute("CREATE INDEX own ON orders (buyer, code)");

        source.execute("""
                ALTER TABLE users ADD plan varchar(9) NOT NULL DEFAULT 'free'; CREATE UNIQUE INDEX by_plan ON users (plan, email);
                CREATE INDEX by_buyer ON orders (buyer); ALTER TABLE orders ADD CONSTRAINT bought FOREIGN KEY (buyer) REFERENCES users (id);
                ALTER TABLE orders DROP CONSTRAINT small; INSERT INTO orders VALUES (3, 1, 500)
                """);
        awaitSame();
        source.execute(
                columns + "; UPDATE users SET email = NULL WHERE id = 2; ALTER TABLE users RENAME COLUMN plan TO tier");
        awaitSame();

        sync.stop();
        source.execute(dropByCode
                + "; INSERT INTO orders VALUES (4, 1, 1); ALTER TABLE orders ADD CONSTRAINT few CHECK (buyer < 50)");
        source.execute(names);
        assertThat(check()).contains("1 check");
        sync.start();
        awaitSame();
        assertThat(SchemaDump.of(target)).anyMatch(line -> line.matches(".*(INDEX |KEY `)own.*"));
        assertThat(sync.retries()).isEmpty();
    }

    @ParameterizedTest
    @Tag("long")
    @ValueSource(strings = {"postgres", "mysql", "mariadb"})
    void aConstraintThatWasGoneForAWhileIsLiftedAndBuiltAgain(String engine) {
        open(engine);
        sync.onTarget("create", "full").start();
        awaitSame();
        sync.stop();
        source.execute("ALTER TABLE orders DROP CONSTRAINT small; INSERT INTO orders VALUES (3, 1, 500)");
        // The target commits at a change of columns, and so cannot skip the row.
        source.execute("ALTER TABLE users ADD later integer; UPDATE users SET later = 1");
        source.execute("DELETE FROM orders WHERE id = 3; ALTER TABLE orders ADD CONSTRAINT small CHECK (code < 100)");
        sync.start();
        awaitSame();
        assertThat(sync.retries()).extracting(PenstockException::code).contains(ErrorCode.CONSTRAINT_LIFTED);
    }

    @ParameterizedTest
    @Tag("long")
    @ValueSource(strings = {"postgres", "mysql"})
    void anEditToCreateGoesBothWays(String engine) throws InterruptedException {
        open(engine);
        sync.onTarget("create", "keys");
        runUntilCaughtUp();
        assertThat(SchemaDump.of(target)).noneMatch(line -> line.matches(".*(by_|small|DEFAULT '?1).*"));
        target.execute("CREATE INDEX own ON users (url)");

        sync.onTarget("create", "full");
        assertThat(check()).contains("1 check, 1 default");
        assertThat(withoutAccounts(runUntilCaughtUp())).isEmpty();
        // The user's index does the same.
        assertThat(difference())
                .singleElement()
                .asString()
                .startsWith("source: ")
                .contains("by_url");

        sync.onTarget("create", "indexes");
        assertThat(check()).contains("drop the check small of ");
        runUntilCaughtUp();
        assertThat(SchemaDump.of(target))
                .noneMatch(line -> line.matches(".*(small|DEFAULT '?1).*"))
                .anyMatch(line -> line.contains("by_code"))
                .anyMatch(line -> line.contains("own"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgres", "mysql"})
    void theUsersTablesGetWhatIsGainedAndLoseNothing(String engine) {
        open(engine);
        target.execute(TABLES.substring(0, TABLES.indexOf("CREATE INDEX newest")) + "CREATE INDEX taken ON users (n)");
        sync.onTarget("create", "full").start().catchUp();

        source.execute("CREATE INDEX gained ON users (email); CREATE INDEX taken ON users (email, n); DROP INDEX by_url"
                + (engine.equals("mysql") ? " ON users" : ""));
        sync.await("the index is built", () -> SchemaDump.of(target).stream().anyMatch(line -> line.contains("gained")))
                .await(
                        "the other is named",
                        () -> building().isDone()
                                && !withoutAccounts(building().leftOut()).isEmpty());
        assertThat(withoutAccounts(building().leftOut()))
                .singleElement()
                .asString()
                .contains("the index taken of", "which Penstock did not build", "DROP ");
        assertThat(SchemaDump.of(target))
                .anyMatch(line -> line.contains("by_url"))
                .noneMatch(line -> line.contains("newest"));

        source.execute("ALTER TABLE orders DROP CONSTRAINT small; INSERT INTO orders VALUES (3, 1, 500)");
        runFixOf(ErrorCode.TARGET_REJECTED, "did not build that constraint");
        sync.start().catchUp().assertTargetEqualsSource();
    }

    @Test
    @Tag("long")
    void aCreatedTableThatTheUserMakesAnewIsTheUsers() throws InterruptedException {
        open("postgres");
        runUntilCaughtUp();
        target.execute("DROP TABLE users, orders; " + TABLES.substring(0, TABLES.indexOf("INSERT")));
        source.execute("DROP INDEX by_url");
        sync.start()
                .catchUp()
                .await("nothing is left to do", () -> building().isDone())
                .assertTargetEqualsSource();
        assertThat(difference()).singleElement().asString().startsWith("target: CREATE INDEX by_url");
    }

    @Test
    @Tag("long")
    void aViewInTheWayIsNamedWithTheStatementsThatGetPastIt() {
        open("postgres");
        sync.start().catchUp();
        target.execute(
                "CREATE VIEW links AS SELECT id, url FROM users; CREATE VIEW some_links AS SELECT url FROM links WHERE id = 1");
        source.execute("ALTER TABLE users ALTER url TYPE text; UPDATE users SET url = repeat('x', 200)");
        runFixOf(ErrorCode.TARGET_SHAPE, "the view public.some_links and the view public.links are in the way");
        sync.start().catchUp().assertTargetEqualsSource();
        assertThat(target.number("SELECT length(url) FROM some_links")).isEqualTo(200);
    }

    @Test
    @Tag("long")
    void aRenamedTableKeepsWhatWasBuiltAndStillLosesIt() {
        open("postgres");
        sync.without("users")
                .without("orders")
                .wholeTable("*")
                .onTarget("create", "full")
                .start();
        awaitSameStructure();
        String index = target.value("SELECT 'by_url'::regclass::oid");
        source.execute(
                "ALTER TABLE users RENAME TO people; ALTER TABLE people RENAME url TO link; ALTER TABLE people RENAME n TO m; UPDATE people SET m = 3");
        awaitSameStructure();
        assertThat(target.value("SELECT 'by_url'::regclass::oid")).isEqualTo(index);
        source.execute("DROP INDEX by_url; ALTER TABLE people ALTER m DROP DEFAULT");
        awaitSameStructure();
    }

    @ParameterizedTest
    @Tag("long")
    @ValueSource(booleans = {true, false})
    void acrossEngines(boolean fromPostgres) {
        between(
                fromPostgres
                        ? PostgresDatabase.source(Servers.sharedPostgres())
                        : MysqlDatabase.source(Servers.sharedMysql()),
                fromPostgres
                        ? MysqlDatabase.target(Servers.sharedMysql())
                        : PostgresDatabase.target(Servers.sharedPostgres()));
        source.execute(TABLES);
        sync.wholeTable("users")
                .wholeTable("orders")
                .onTarget("create", "full")
                .start()
                .catchUp();
        awaitTarget("by_code");
        source.execute("""
                ALTER TABLE users ADD plan varchar(9) NOT NULL DEFAULT 'free'; CREATE INDEX by_plan ON users (plan);
                ALTER TABLE orders ADD CONSTRAINT bought FOREIGN KEY (buyer) REFERENCES users (id); DROP INDEX by_code%s; UPDATE orders SET code = 1
                """.formatted(fromPostgres ? "" : " ON orders"));
        awaitTarget("by_plan");
        awaitTarget("bought.* FOREIGN KEY");
        awaitTarget("plan`? [^,]*(NOT NULL DEFAULT 'free'|DEFAULT 'free'[^,]* NOT NULL)");
        assertThat(SchemaDump.of(target)).noneMatch(line -> line.contains("by_code"));
        sync.catchUp();
        assertThat(target.query("SELECT code FROM orders")).containsExactly("1", "1");
    }

    @Test
    @Tag("long")
    void statusSaysWhatADropWaitsFor() {
        open("postgres");
        sync.start()
                .await(
                        "all is built",
                        () -> SchemaDump.of(target).stream().anyMatch(line -> line.contains("by_url"))
                                && building().isDone());
        Connection reader = target.connect();
        Sql.execute(reader, "BEGIN; SELECT FROM users");
        source.execute("DROP INDEX by_url; UPDATE orders SET buyer = 2");
        sync.await("the drop is held up", () -> building().obstacle() != null)
                .catchUp()
                .assertTargetEqualsSource();
        assertThat(Cli.runHere("status", sync.file()).output())
                .contains("dropping the index by_url of public.users; trying again");
        Sql.close(reader);
        sync.await("it is dropped", () -> SchemaDump.of(target).stream().noneMatch(line -> line.contains("by_url")));
    }

    /** The table is as the first release left it when it was stopped in the middle of a unique index. */
    @Test
    void theStepsThatAnEarlierReleaseLeftAreFinished() throws InterruptedException {
        open("postgres");
        sync.onTarget("create", "keys");
        runUntilCaughtUp();
        String digest = Digest.hex(List.of(sync.name()));
        target.execute("""
                DROP TABLE penstock.ledger_%1$s;
                CREATE TABLE penstock.build_%1$s (place integer PRIMARY KEY, format integer NOT NULL, table_id bigint NOT NULL, table_schema text NOT NULL,
                  table_name text NOT NULL, what text NOT NULL, kind text NOT NULL, object_name text NOT NULL, statement text NOT NULL, at_once boolean NOT NULL,
                  refutation text, reason text);
                INSERT INTO penstock.build_%1$s VALUES (0, 1, %2$d, 'public', 'orders', 'the index by_code of public.orders', 'UNIQUE_INDEX', 'by_code',
                  'CREATE UNIQUE INDEX CONCURRENTLY "by_code" ON "public"."orders" USING btree (code)', false, NULL, NULL);
                CREATE UNIQUE INDEX by_code ON orders (code); UPDATE pg_index SET indisvalid = false WHERE indexrelid = 'by_code'::regclass
                """.formatted(digest, new TableName("public", "orders").id()));
        assertThat(building().pending()).containsExactly("the index by_code of public.orders");

        sync.onTarget("create", "indexes");
        assertThat(runUntilCaughtUp()).isEmpty();
        // Nothing says that the other table was created by Penstock.
        assertThat(
                        target.query(
                                "SELECT indexrelid::regclass::text FROM pg_index WHERE indisvalid AND NOT indisprimary AND indrelid IN ('orders'::regclass, 'users'::regclass)"))
                .containsExactlyInAnyOrder("by_code", "newest");
        assertThat(target.value("SELECT to_regclass('penstock.build_%s')".formatted(digest)))
                .isNull();
    }

    private void open(String engine) {
        if (engine.equals("postgres")) {
            between(
                    PostgresDatabase.source(Servers.sharedPostgres()),
                    PostgresDatabase.target(Servers.sharedPostgres()));
        } else {
            MysqlServer server = engine.equals("mysql") ? Servers.sharedMysql() : Servers.sharedMariaDb();
            between(MysqlDatabase.source(server), MysqlDatabase.target(server));
        }
        source.execute(TABLES);
        sync.wholeTable("users").wholeTable("orders");
    }

    private void runFixOf(ErrorCode code, String words) {
        target.execute(sync.assertRefuses(code, words).fix());
    }

    private void awaitTarget(String pattern) {
        sync.await(
                "the target has " + pattern,
                () -> SchemaDump.of(target).stream().anyMatch(line -> line.matches(".*" + pattern + ".*")));
    }

    private void awaitSame() {
        awaitSameStructure();
        sync.catchUp().assertTargetEqualsSource();
    }

    private void awaitSameStructure() {
        Wait.patiently("the target has the source's structure").untilAsserted(() -> {
            sync.catchUp();
            assertThat(difference()).as("with %s", building()).isEmpty();
        });
    }

    /** Without the user's own index, and the tables' options. */
    private List<String> difference() {
        return SchemaDump.difference(source, target).stream()
                .filter(line -> !line.matches("target: .*(INDEX |KEY `)own.*|.*: ENGINE=.*"))
                .toList();
    }
}
