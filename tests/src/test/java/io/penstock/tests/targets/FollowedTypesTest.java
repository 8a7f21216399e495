package io.penstock.tests.targets;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.SchemaDump;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Enums, domains, ranges and composite types that change at the source, between two Postgres databases. */
class FollowedTypesTest extends TargetFixture {
    private static final String SHOP = """
            CREATE TYPE mood AS ENUM ('sad', 'it''s ok', 'glad'); CREATE TYPE role AS ENUM ('guest', 'user', 'admin');
            CREATE DOMAIN price AS numeric(10, 2) NOT NULL DEFAULT 0 CHECK (VALUE >= 0);
            CREATE TYPE offer AS (amount numeric(6, 2), "odd, (name" text COLLATE "C", until date);
            CREATE TYPE span AS RANGE (subtype = integer);
            CREATE TABLE places (id integer PRIMARY KEY, city text);
            CREATE TABLE items (id integer PRIMARY KEY, cost price, offers offer[], sizes span, mood mood DEFAULT 'sad');
            CREATE TABLE buyers (id integer PRIMARY KEY, role role NOT NULL DEFAULT 'user', home places, best offer, budget price);
            INSERT INTO places VALUES (1, 'Oslo');
            INSERT INTO items VALUES (1, 1.25, ARRAY[(2.5, 'a', '2020-01-01')::offer], '[1,5)', 'sad');
            INSERT INTO buyers VALUES (1, 'guest', (1, 'Oslo'), (3.5, 'b', NULL), 9), (2, 'admin', NULL, NULL, 1)
            """;

    @BeforeEach
    void createDatabases() {
        between(PostgresDatabase.source(Servers.sharedPostgres()), PostgresDatabase.target(Servers.sharedPostgres()));
        source.execute(SHOP);
        sync.wholeTable("buyers")
                .wholeTable("items")
                .wholeTable("places")
                .onTarget("create", "full")
                .onTarget("on-drop", "drop");
    }

    @Test
    void createdTypesGetEveryChange() {
        sync.start().catchUp();
        awaitSameDump();

        source.execute("""
                CREATE DOMAIN seller AS integer; ALTER TYPE offer ADD ATTRIBUTE seller seller, DROP ATTRIBUTE until;
                ALTER TYPE offer RENAME ATTRIBUTE amount TO total;
                ALTER TYPE mood RENAME VALUE 'sad' TO 'blue'; ALTER TABLE places ADD zip text;
                ALTER DOMAIN price DROP CONSTRAINT price_check; ALTER DOMAIN price ADD CONSTRAINT modest CHECK (VALUE < 100);
                UPDATE buyers SET best.seller = 7, home.zip = '0150', budget = -1; CREATE TYPE unused AS ENUM ('a')
                """);
        awaitSameDump();

        // As Prisma takes a value out of an enum.
        source.execute("""
                CREATE TYPE role_new AS ENUM ('user', 'admin'); UPDATE buyers SET role = 'user' WHERE role = 'guest';
                ALTER TABLE buyers ALTER role DROP DEFAULT, ALTER role TYPE role_new USING role::text::role_new;
                DROP TYPE role; ALTER TYPE role_new RENAME TO role; ALTER TABLE buyers ALTER role SET DEFAULT 'user';
                ALTER TABLE items ALTER cost TYPE numeric, ALTER sizes TYPE text; ALTER TABLE buyers ALTER budget TYPE numeric;
                DROP DOMAIN price; CREATE DOMAIN price AS numeric(12, 4) NOT NULL DEFAULT 0; DROP TYPE span; CREATE TYPE span AS RANGE (subtype = numeric);
                ALTER TABLE items ALTER cost TYPE price, ALTER sizes TYPE span USING sizes::span; ALTER TABLE buyers ALTER budget TYPE price;
                UPDATE items SET cost = 1.2345, sizes = '[1.5,2.5]'; ALTER TYPE mood RENAME TO feeling
                """);
        awaitSameDump();

        source.execute(
                "ALTER TYPE role ADD VALUE 'staff' BEFORE 'admin'; ALTER TYPE unused ADD VALUE 'b'; ALTER TABLE items DROP sizes; DROP TYPE span");
        awaitSameDump();
        assertThat(sync.retries()).isEmpty();
    }

    @Test
    @Tag("long")
    void aNewFieldIsFollowedInATableThatIsBeingWritten() {
        sync.start().catchUp();
        for (int field = 1; field <= 3; field++) {
            source.execute("UPDATE buyers SET budget = budget + 1");
            awaitSameDump();
            source.execute(
                    "ALTER TYPE offer ADD ATTRIBUTE f%d text; UPDATE buyers SET budget = budget + 1".formatted(field));
            awaitSameDump();
        }
        assertThat(sync.retries()).isEmpty();
    }

    @Test
    @Tag("long")
    void changesMadeWhileTheJobIsStoppedAreFollowed() throws InterruptedException {
        runUntilCaughtUp();
        assertThat(withoutAccounts(runUntilCaughtUp())).isEmpty();
        source.execute("""
                ALTER DOMAIN price DROP CONSTRAINT price_check; UPDATE buyers SET budget = -1;
                ALTER TYPE offer RENAME ATTRIBUTE amount TO total; ALTER TYPE mood RENAME VALUE 'sad' TO 'blue';
                ALTER TABLE places DROP city; ALTER TABLE items ADD fee price; DELETE FROM buyers WHERE id = 2; UPDATE items SET id = 5
                """);

        check();
        sync.start();
        awaitSameDump();
    }

    @Test
    @Tag("long")
    void aTypeThatTheUsersOwnTableHasOnlyGains() throws IOException {
        sync.start().catchUp();
        target.execute(
                "CREATE TABLE notes (best offer, mood mood); INSERT INTO notes VALUES ((1, 'a', '2020-01-01'), 'sad')");

        source.execute(
                "ALTER TYPE offer ADD ATTRIBUTE seller integer; ALTER TYPE mood RENAME VALUE 'sad' TO 'blue'; UPDATE buyers SET best.seller = 7");
        sync.await(
                "the values arrive",
                () -> target.value("SELECT mood FROM items").equals("blue"));
        sync.catchUp().assertTargetEqualsSource();

        source.execute("ALTER TYPE offer DROP ATTRIBUTE until");
        sync.assertRefuses(ErrorCode.TARGET_SHAPE, "the type public.offer");
        assertThat(target.value("SELECT concat((best).until, ' ', mood) FROM notes"))
                .isEqualTo("2020-01-01 sad");
        assertThat(applyFixes()).containsExactly("ALTER TYPE public.offer DROP ATTRIBUTE until;");
        sync.start().catchUp().assertTargetEqualsSource();
    }

    @Test
    @Tag("long")
    void theRowTypeOfATableThatLosesColumnsIsKeptAsText() {
        sync.without("places").table("places", Map.of("exclude", List.of("city")));

        assertThat(check()).contains("keep home of public.buyers as text");
        sync.start().catchUp();
        assertThat(sync.difference("buyers", "*")).isEmpty();
        assertThat(sync.difference("places", "id")).isEmpty();
    }

    private void awaitSameDump() {
        sync.catchUp();
        try {
            sync.await(
                    "the dumps are the same",
                    () -> SchemaDump.difference(source, target).isEmpty());
        } finally {
            assertThat(SchemaDump.difference(source, target))
                    .as("%s", building())
                    .isEmpty();
        }
        sync.catchUp().assertTargetEqualsSource();
    }
}
