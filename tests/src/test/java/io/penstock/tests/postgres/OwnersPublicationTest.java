package io.penstock.tests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Publications that the tables' owner made beforehand, for other tables and subscribers too. */
class OwnersPublicationTest extends PostgresFixture {
    private static final String NAME = "Owner's \"pub\"";
    private static final String QUOTED = "\"Owner's \"\"pub\"\"\"";

    @BeforeEach
    void createTables() {
        source.execute("""
                CREATE TABLE orders (id integer PRIMARY KEY, r text); INSERT INTO orders VALUES (1, 'EU'), (2, 'US');
                CREATE TABLE events (id integer PRIMARY KEY, r text) PARTITION BY RANGE (id);
                CREATE TABLE events_1 PARTITION OF events FOR VALUES FROM (0) TO (10);
                CREATE TABLE other (id integer PRIMARY KEY, r text);
                CREATE SCHEMA elsewhere
                """);
        sync.table("orders", "r = 'EU'").onSource("publication", NAME);
    }

    @Test
    void oneForAllTablesServesAndIsLeftAsItIs() {
        serves("FOR ALL TABLES");
    }

    @Tag("long")
    @ParameterizedTest
    @MethodSource("narrowerOnes")
    void soDoNarrowerOnes(String tables) {
        serves(tables);
    }

    static List<String> narrowerOnes() {
        return Servers.sharedPostgres().majorVersion() < 15
                ? List.of("FOR TABLE orders, events, other")
                : List.of("FOR TABLE orders, events, other WHERE (id > 5)", "FOR TABLES IN SCHEMA public");
    }

    @Test
    void checkRefusesWhateverHidesChanges() {
        sync.wholeTable("events");
        assertThat(check())
                .contains("PUBLICATION_MISMATCH", "none of exactly that name", "CREATE PUBLICATION " + QUOTED);
        Map<String, String> flaws = new LinkedHashMap<>(Map.of(
                "FOR ALL TABLES WITH (publish = 'insert, update, delete')", "leaves out some kinds",
                "FOR ALL TABLES WITH (publish_via_partition_root)", "through their root",
                "FOR TABLE orders, events_1", "lacks public.events"));
        if (source.server().majorVersion() >= 15) {
            flaws.putAll(Map.of(
                    "FOR TABLE events, orders WHERE (id > 1)", "row filter or a column list for public.orders",
                    "FOR TABLE events, orders (id)", "row filter or a column list for public.orders",
                    "FOR TABLE orders, events, events_1 WHERE (id > 1)",
                            "row filter or a column list for public.events",
                    "FOR TABLES IN SCHEMA elsewhere", "ADD TABLE ONLY"));
        }
        flaws.forEach((tables, evidence) -> {
            publish(tables);
            assertThat(check())
                    .as(tables)
                    .contains("PUBLICATION_MISMATCH", evidence)
                    .doesNotContain("DROP PUBLICATION");
        });
    }

    @Test
    void theOwnerMayChangeOtherTablesWhileItRunsButNotOurs() {
        publish("FOR TABLE orders");
        sync.start().catchUp();

        source.execute("ALTER PUBLICATION %s SET TABLE orders, other".formatted(QUOTED));
        source.execute("INSERT INTO other VALUES (1, 'EU'); INSERT INTO orders VALUES (3, 'EU')");
        sync.catchUp().assertTargetEqualsSource();

        source.execute("ALTER PUBLICATION %s DROP TABLE orders".formatted(QUOTED));
        sync.assertRefuses(ErrorCode.PUBLICATION_MISMATCH, NAME, "orders");
    }

    /** Each is undone before the next start. */
    @Tag("long")
    @ParameterizedTest
    @MethodSource("gaps")
    void aGapWhileItWasStoppedIsRefused(String tables, String change, String undo, ErrorCode code) {
        publish(tables);
        sync.start().catchUp().stop();

        source.execute(change.replace("$p", QUOTED));
        source.execute("SET search_path = public, elsewhere; INSERT INTO orders VALUES (3, 'EU')");
        source.execute(undo.replace("$p", QUOTED));

        sync.stoppingAtDdl().start().assertRefuses(code, "orders");
    }

    static List<Object[]> gaps() {
        List<Object[]> gaps = new ArrayList<>(List.of(
                new Object[] {
                    "FOR ALL TABLES",
                    "DROP PUBLICATION $p",
                    "CREATE PUBLICATION $p FOR ALL TABLES",
                    ErrorCode.PUBLICATION_MISMATCH
                },
                new Object[] {
                    "FOR ALL TABLES",
                    "ALTER TABLE orders SET UNLOGGED",
                    "ALTER TABLE orders SET LOGGED",
                    ErrorCode.SCHEMA_CHANGED
                },
                new Object[] {
                    "FOR ALL TABLES WITH (publish_via_partition_root)",
                    "ALTER TABLE events DETACH PARTITION events_1; ALTER TABLE events ATTACH PARTITION orders DEFAULT",
                    "ALTER TABLE events DETACH PARTITION orders",
                    ErrorCode.SCHEMA_CHANGED
                }));
        if (Servers.sharedPostgres().majorVersion() >= 15) {
            gaps.add(new Object[] {
                "FOR TABLES IN SCHEMA public",
                "ALTER TABLE orders SET SCHEMA elsewhere",
                "ALTER TABLE elsewhere.orders SET SCHEMA public",
                ErrorCode.PUBLICATION_MISMATCH
            });
            gaps.add(new Object[] {
                "FOR TABLES IN SCHEMA public",
                "ALTER PUBLICATION $p DROP TABLES IN SCHEMA public",
                "ALTER PUBLICATION $p ADD TABLES IN SCHEMA public",
                ErrorCode.PUBLICATION_MISMATCH
            });
        }
        return gaps;
    }

    private void serves(String tables) {
        publish(tables);
        String version = source.value("SELECT xmin FROM pg_publication");
        sync.table("events", "r = 'EU'").withoutPeriodicCheckpoints().start().catchUp();

        source.execute("INSERT INTO other VALUES (7, 'EU'); UPDATE orders SET r = 'EU'; UPDATE other SET r = 'US'");
        source.execute("CREATE TABLE newcomer (id integer); INSERT INTO newcomer VALUES (1); DROP TABLE newcomer");
        source.execute(
                "CREATE TABLE events_2 PARTITION OF events FOR VALUES FROM (10) TO (20); INSERT INTO events VALUES (1, 'EU'), (11, 'EU')");
        source.execute("TRUNCATE orders, other; INSERT INTO orders VALUES (5, 'EU'), (6, 'US')");
        source.execute("INSERT INTO other VALUES (8, 'EU')");
        sync.catchUp().crash().assertTargetEqualsSource();
        source.execute("VACUUM FULL orders");
        source.execute("DELETE FROM other; DELETE FROM events WHERE id = 1");
        sync.start().catchUp().stop().assertTargetEqualsSource();

        assertThat(target.query("SELECT id FROM events")).containsExactly("11");
        assertThat(Cli.runHere("remove", sync.file()).output()).contains("Dropped the slot", "Left the publication");
        assertThat(source.query("SELECT xmin FROM pg_publication")).containsExactly(version);
    }

    private void publish(String tables) {
        source.execute("DROP PUBLICATION IF EXISTS %1$s; CREATE PUBLICATION %1$s %2$s".formatted(QUOTED, tables));
    }

    private String check() {
        return Cli.runHere("check", sync.file()).output();
    }
}
