package io.penstock.tests.guides;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.support.Sql;
import io.penstock.tests.support.Sync;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class QueryABackupGuideTest extends GuideFixture {
    QueryABackupGuideTest() {
        super("query-a-backup.md");
    }

    @Test
    void duckDbReadsTheTablesAsTheyWere() throws SQLException {
        source.execute(SHOP);
        try (Sync sync = new Sync(source, target).withoutTarget().backup(Map.of());
                Connection duckDb = DriverManager.getConnection("jdbc:duckdb:")) {
            sync.wholeTable("orders")
                    .wholeTable("customers")
                    .wholeTable("products")
                    .start()
                    .catchUp();
            source.execute("UPDATE orders SET region = 'US' WHERE id = 7; DELETE FROM customers WHERE id = 3");
            Map<String, List<String>> then = sync.snapshot();
            List<String> sums = source.query("SELECT concat_ws(',', region, sum(total)) FROM orders GROUP BY region");
            guide.replace("march", guide.path("march"))
                    .replace("/var/backups/shop", sync.backupPath())
                    .replace("2026-03-01T00:00:00Z", moment());
            source.execute("UPDATE orders SET total = 0; DELETE FROM customers");
            sync.catchUp().stop();

            guide.runHere("backup export");

            assertThat(guide.path("march/products")).doesNotExist();
            Sql.execute(duckDb, "SET autoinstall_known_extensions = false; SET threads = 1");
            for (String table : List.of("orders", "customers")) {
                assertThat(Sql.query(
                                duckDb,
                                "SELECT '(' || concat_ws(',', *COLUMNS(*)) || ')' FROM '%s/*.parquet'"
                                        .formatted(guide.path("march/" + table))))
                        .containsExactlyInAnyOrderElementsOf(then.get(table));
            }
            Sql.execute(duckDb, "CREATE TABLE answer AS " + guide.take("sql", "SELECT"));
            assertThat(Sql.query(duckDb, "SELECT concat_ws(',', *COLUMNS(*)) FROM answer"))
                    .containsExactlyInAnyOrderElementsOf(sums);

            guide.skip(
                    "python",
                    """
                    orders = pyarrow.parquet.read_table("march/orders")
                    orders = spark.read.parquet("march/orders")
                    """,
                    "the short suite has neither pyarrow nor Spark; ExportReadersTest makes both calls in the long one");
            guide.assertFollowedToTheEnd();
        }
    }
}
