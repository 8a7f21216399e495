package io.penstock.tests.guides;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.PostgresServer;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Wait;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;

/** A guide, and two databases on the shared Postgres. Roles belong to the whole server, so each gets a name of its own. */
abstract class GuideFixture {
    static final String PASSWORD = "for-the-guides";
    static final String EU = "region = 'EU'";
    static final String ALL = "true";

    static final String SHOP = """
            CREATE TABLE customers (id bigint PRIMARY KEY, region text NOT NULL, card_number text);
            CREATE TABLE orders (id bigint PRIMARY KEY, region text NOT NULL, total numeric(12, 2));
            CREATE TABLE products (id bigint PRIMARY KEY, name text);
            INSERT INTO customers VALUES (1, 'EU', '4111'), (2, 'US', '4222'), (3, 'EU', '4333');
            INSERT INTO orders VALUES (6, 'EU', 1), (7, 'EU', 12.5), (8, 'EU', 3), (9, 'US', 40);
            INSERT INTO products VALUES (1, 'tap'), (2, 'valve')""";

    final PostgresServer server = Servers.sharedPostgres();
    final PostgresDatabase source = PostgresDatabase.source(server);
    final PostgresDatabase target = PostgresDatabase.target(server);
    final Guide guide;

    GuideFixture(String page) {
        guide = new Guide(page);
    }

    @AfterEach
    void release() {
        guide.close();
        // The guides' pipelines have fixed names, so a slot that stayed would be in another test's way.
        Wait.until(
                "the slot is free",
                () -> source.query("SELECT 1 FROM pg_replication_slots WHERE database = current_database() AND active")
                        .isEmpty());
        source.release();
        target.release();
    }

    String role(String purpose, String attributes) {
        String role = source.name() + "_" + purpose;
        source.execute("CREATE ROLE %s LOGIN %s PASSWORD '%s'".formatted(role, attributes, PASSWORD));
        return role;
    }

    /** With the grants of docs/postgres.md, on the tables that there are by now. */
    String reader(String attributes) {
        String role = role("reader", attributes);
        source.execute(
                "GRANT SELECT ON ALL TABLES IN SCHEMA public TO %1$s; GRANT SELECT ON ALL SEQUENCES IN SCHEMA public TO %1$s"
                        .formatted(role));
        return role;
    }

    String writer() {
        String role = role("writer", "");
        target.execute("GRANT CREATE ON DATABASE %s TO %2$s; GRANT USAGE, CREATE ON SCHEMA public TO %2$s"
                .formatted(target.name(), role));
        return role;
    }

    /** One that can also serve {@code create: full}. */
    String fullWriter() {
        String role = writer();
        target.execute((server.majorVersion() < 15
                        ? "ALTER ROLE %s SUPERUSER"
                        : "GRANT SET ON PARAMETER session_replication_role TO %s")
                .formatted(role));
        return role;
    }

    /** Without the password. */
    String url(String role, PostgresDatabase database) {
        return "postgres://%s@%s:%d/%s".formatted(role, server.host(), server.port(), database.name());
    }

    /** A time by the source's clock that is after every commit so far, and before every later one. */
    Instant moment() {
        long moment = sourceMillis() + 1;
        Wait.until("the source's clock moves on", () -> sourceMillis() > moment + 1);
        return Instant.ofEpochMilli(moment);
    }

    void awaitLive(Cli job) {
        job.awaitWhileRunning(
                "the target is live",
                () -> target.value("SELECT to_regclass('penstock.progress')") != null
                        && target.query("SELECT phase FROM penstock.progress").contains("live"));
    }

    void awaitRows(Cli job, String table, String columns, String where) {
        job.awaitWhileRunning(
                "the target has the rows of " + table,
                () -> target.rows(table, columns, ALL).equals(source.rows(table, columns, where)));
    }

    /** Each table must hold just the source's rows that meet its condition. */
    void assertTargetHolds(Map<String, String> conditions) {
        conditions.forEach((table, where) ->
                assertThat(target.rows(table, "*", ALL)).as(table).isEqualTo(source.rows(table, "*", where)));
    }

    void assertNoSlot() {
        assertThat(source.query("SELECT slot_name FROM pg_replication_slots WHERE database = current_database()"))
                .isEmpty();
    }

    private long sourceMillis() {
        return source.number("SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint");
    }
}
