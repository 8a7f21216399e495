package io.penstock.tests.guides;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class RegionalReplicaGuideTest extends GuideFixture {
    RegionalReplicaGuideTest() {
        super("regional-replica.md");
    }

    @Test
    void readersSeeTheRegionsRows() throws SQLException {
        source.execute(SHOP + "; CREATE PUBLICATION penstock_eu_replica FOR TABLE customers, orders, products");
        String reports = role("reports", "");
        guide.replace("postgres://penstock_reader@db.example/shop", url(reader("REPLICATION"), source))
                .replace("postgres://penstock_writer@eu.example/shop_eu", url(writer(), target))
                .replace("${SHOP_PASSWORD}", PASSWORD)
                .replace("${REPLICA_PASSWORD}", PASSWORD)
                .replace("eu_reports", reports)
                .save("pipeline.yaml");
        guide.runHere("check");

        guide.run("run pipeline.yaml --until-caught-up");
        assertReplicaIsCurrent();

        Cli job = guide.start("run");
        source.execute("UPDATE customers SET region = 'US' WHERE id = 1; UPDATE orders SET region = 'EU' WHERE id = 9");
        awaitRows(job, "orders", "*", EU);
        awaitLive(job);
        assertReplicaIsCurrent();

        target.execute(guide.take("sql", "GRANT"));
        try (Connection reader = target.connect()) {
            Sql.execute(reader, "SET ROLE " + reports);
            Sql.execute(reader, "BEGIN ISOLATION LEVEL REPEATABLE READ");
            assertThat(Sql.query(reader, guide.take("sql", "SELECT phase"))).containsExactly("live");
            assertThat(Sql.query(reader, "SELECT orders::text FROM orders ORDER BY id"))
                    .isEqualTo(source.rows("orders", "*", EU));
        }
        guide.runHere("status");

        Guide.succeeded(job.terminate());
        guide.runHere("remove");
        assertNoSlot();
        guide.assertFollowedToTheEnd();
    }

    private void assertReplicaIsCurrent() {
        assertTargetHolds(Map.of("orders", EU, "products", ALL));
        assertThat(target.rows("customers", "*", ALL)).isEqualTo(source.rows("customers", "id, region", EU));
    }
}
