package io.penstock.tests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.support.Cli;
import org.junit.jupiter.api.Test;

/** A partitioned table without a primary key, whose new partitions have no replica identity. */
class PartitionIdentityTest extends PostgresFixture {
    @Test
    void aPartitionWithoutAnIdentityStopsTheJobAndNotTheApplication() {
        source.execute("""
                CREATE TABLE events (id integer NOT NULL UNIQUE, r text) PARTITION BY RANGE (id);
                CREATE TABLE events_1 PARTITION OF events FOR VALUES FROM (0) TO (10); ALTER TABLE events_1 REPLICA IDENTITY FULL;
                INSERT INTO events VALUES (1, 'EU'), (2, 'US')
                """);
        sync.table("events", "r = 'EU'").start().catchUp();
        source.execute("UPDATE events SET r = CASE r WHEN 'EU' THEN 'US' ELSE 'EU' END");
        sync.catchUp().assertTargetEqualsSource();

        source.execute("""
                CREATE TABLE events_2 PARTITION OF events FOR VALUES FROM (10) TO (20); ALTER TABLE events_2 REPLICA IDENTITY FULL;
                INSERT INTO events VALUES (11, 'EU'), (12, 'EU')
                """);
        sync.await(
                "the new partition's rows arrive",
                () -> target.value("SELECT count(*) FROM events").equals("3"));
        source.execute("UPDATE events SET r = 'US' WHERE id = 11");
        sync.catchUp().assertTargetEqualsSource();

        source.execute(
                "CREATE TABLE events_3 PARTITION OF events FOR VALUES FROM (20) TO (30); INSERT INTO events VALUES (21, 'US')");
        sync.assertRefuses(ErrorCode.NO_USABLE_KEY, "events_3");
        source.execute("UPDATE events SET r = 'EU' WHERE id = 21; DELETE FROM events WHERE id = 12");

        String remedy = "ALTER TABLE \"public\".\"events_3\" REPLICA IDENTITY USING INDEX \"events_3_id_key\";";
        assertThat(Cli.runHere("check", sync.file()).output()).contains(remedy);
        source.execute(remedy);
        sync.start().catchUp();
        source.execute("UPDATE events SET id = 22 WHERE id = 21");
        sync.catchUp().assertTargetEqualsSource();
    }
}
