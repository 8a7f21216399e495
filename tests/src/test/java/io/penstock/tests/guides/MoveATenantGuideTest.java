package io.penstock.tests.guides;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.Folders;
import io.penstock.tests.support.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MoveATenantGuideTest extends GuideFixture {
    private static final String APP = """
            CREATE TABLE tenants (id int PRIMARY KEY, name text);
            CREATE TABLE products (id int PRIMARY KEY, name text);
            CREATE TABLE orders (id serial PRIMARY KEY, tenant_id int NOT NULL REFERENCES tenants, total numeric(12, 2));
            CREATE TABLE items (id int PRIMARY KEY, order_id int NOT NULL REFERENCES orders, product_id int NOT NULL REFERENCES products);
            INSERT INTO tenants VALUES (42, 'moves'), (43, 'stays');
            INSERT INTO products VALUES (1, 'tap'), (2, 'valve'), (3, 'pump');
            INSERT INTO orders (tenant_id, total) VALUES (42, 10), (43, 20), (43, 30);
            INSERT INTO items VALUES (1, 1, 1), (2, 2, 2), (3, 3, 3), (4, 3, 1);
            CREATE PUBLICATION penstock_tenant_42 FOR TABLE tenants, products, orders, items""";

    private static final String ITS_ITEMS = "order_id IN (SELECT id FROM orders WHERE tenant_id = 42)";
    private static final Map<String, String> ITS_ROWS = Map.of(
            "tenants",
            "id = 42",
            "orders",
            "tenant_id = 42",
            "items",
            ITS_ITEMS,
            "products",
            "id IN (SELECT product_id FROM items WHERE %s)".formatted(ITS_ITEMS));

    MoveATenantGuideTest() {
        super("move-a-tenant.md");
    }

    @Test
    void theTenantMovesWhileItWrites() throws IOException {
        source.execute(APP);
        guide.replace("postgres://penstock_reader@db.example/app", url(reader("REPLICATION"), source))
                .replace("postgres://penstock_writer@new.example/app", url(fullWriter(), target))
                .replace("${SOURCE_PASSWORD}", PASSWORD)
                .replace("${TARGET_PASSWORD}", PASSWORD)
                .save("tenant-42.yaml");
        guide.runHere("check");

        Cli job = guide.start("run");
        awaitLive(job);
        source.execute("UPDATE orders SET tenant_id = 42 WHERE id = 2");
        guide.runHere("verify");
        assertTargetHolds(ITS_ROWS);

        Path keyboard = Folders.write(guide.path("keyboard"), "");
        Cli cutover = guide.shell("exec %s < keyboard".formatted(guide.take("sh", "./penstock cutover")));
        cutover.awaitWhileRunning(
                "the cutover has begun",
                () -> !target.query(
                                "SELECT 1 FROM pg_tables WHERE schemaname = 'penstock' AND tablename LIKE 'changes%'")
                        .isEmpty());
        source.execute("INSERT INTO orders (tenant_id, total) VALUES (42, 40), (43, 50)");
        Files.writeString(keyboard, "\n", StandardOpenOption.APPEND);
        Guide.succeeded(cutover.awaitExit());
        Guide.succeeded(job.awaitExit());
        assertTargetHolds(ITS_ROWS);

        guide.runHere("remove");
        assertNoSlot();
        assertTargetHolds(ITS_ROWS);
        assertThat(
                        target.number(
                                "SELECT count(*) FROM pg_constraint WHERE contype = 'f' AND connamespace = 'public'::regnamespace"))
                .isEqualTo(3);
        assertThat(target.number("INSERT INTO orders (tenant_id) VALUES (42) RETURNING id"))
                .isGreaterThan(source.number("SELECT max(id) FROM orders"));
        guide.assertFollowedToTheEnd();
    }
}
