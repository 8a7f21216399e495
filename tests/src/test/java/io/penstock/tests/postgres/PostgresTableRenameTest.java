package io.penstock.tests.postgres;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.conformance.TableRenameSuite;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class PostgresTableRenameTest extends TableRenameSuite {
    @Override
    protected Engine engine() {
        return new PostgresTestEngine();
    }

    @Override
    protected String rename(String... names) {
        return IntStream.range(0, names.length / 2)
                .mapToObj(pair -> "ALTER TABLE %s RENAME TO %s".formatted(names[2 * pair], names[2 * pair + 1]))
                .collect(joining("; ", "BEGIN; ", "; COMMIT"));
    }

    @Test
    @Tag("long")
    void aPartitionedTableMovesToAnotherSchemaAndLeavesAViewBehind() {
        source.execute("CREATE TABLE orders (%s, large text) PARTITION BY RANGE (id)".formatted(COLUMNS));
        source.execute("CREATE TABLE orders_all PARTITION OF orders DEFAULT; CREATE SCHEMA archive");
        fill("orders");
        source.execute(engine().omitWhenUnchanged("orders", "large"));
        source.execute("UPDATE orders SET large = " + engine().largeText("a"));
        sync.table("*.orders", EU).start().catchUp();
        long copied = sync.progress().copiedRows();
        target.execute("CREATE VIEW theirs AS SELECT id FROM orders");

        moveRows("orders");
        source.execute(
                "BEGIN; ALTER TABLE orders SET SCHEMA archive; CREATE VIEW orders AS SELECT * FROM archive.orders WHERE false; COMMIT");
        moveRows("archive.orders");

        awaitTarget("archive.orders");
        assertThat(sync.progress().copiedRows()).isEqualTo(copied);
        assertThat(target.query("SELECT id FROM theirs"))
                .containsExactlyInAnyOrderElementsOf(source.query("SELECT id FROM archive.orders WHERE " + EU));
    }
}
