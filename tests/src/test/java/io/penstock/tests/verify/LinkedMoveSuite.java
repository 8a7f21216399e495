package io.penstock.tests.verify;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.penstock.cli.verify.SourceAndTarget;
import io.penstock.model.codec.Digest;
import io.penstock.tests.conformance.Engine;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Load;
import io.penstock.tests.support.Restore;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TestDatabase;
import io.penstock.tests.support.Verify;
import io.penstock.tests.support.Wait;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The move of a tenant that links choose: its foreign keys, verify under load, repairs, the backup and the cutover. */
abstract class LinkedMoveSuite {
    private static final String ORDERS = "SELECT id FROM orders WHERE tenant_id = 1";
    private static final String ITEMS = "cancelled = 0 AND order_id IN (%s)".formatted(ORDERS);

    /** By hand, for the rows of these tests. */
    private static final Map<String, String> IN_SCOPE = Map.of(
            "tenants", "id = 1",
            "orders", "tenant_id = 1",
            "items", ITEMS,
            "products", "code IN (SELECT product FROM items WHERE %s)".formatted(ITEMS),
            "people", "tenant_id = 1 OR id IN (SELECT buyer FROM orders WHERE tenant_id = 1) OR id = 4",
            "notes", "order_id IN (%s) OR author = 1".formatted(ORDERS),
            "folders", "id IN (2, 3, 4)",
            "taggings", "order_id IN (%s)".formatted(ORDERS),
            "tags", "id = 1",
            "labels", "id = 1");

    protected TestDatabase source;
    protected TestDatabase target;
    protected Sync sync;

    protected abstract Engine engine();

    protected TestDatabase newTarget() {
        return engine().newTarget();
    }

    /** With the job live, and no load. */
    protected void engineCases() {}

    @BeforeEach
    void create() {
        source = engine().newSource();
        target = newTarget();
        source.execute("""
                CREATE TABLE tenants (id integer PRIMARY KEY);
                CREATE TABLE people (id integer PRIMARY KEY, tenant_id integer, boss integer,
                  CONSTRAINT people_tenant FOREIGN KEY (tenant_id) REFERENCES tenants (id), CONSTRAINT people_boss FOREIGN KEY (boss) REFERENCES people (id));
                CREATE TABLE orders (id integer PRIMARY KEY, tenant_id integer NOT NULL, buyer integer, n integer,
                  CONSTRAINT orders_tenant FOREIGN KEY (tenant_id) REFERENCES tenants (id), CONSTRAINT orders_buyer FOREIGN KEY (buyer) REFERENCES people (id));
                CREATE TABLE products (code decimal(6, 2) PRIMARY KEY, name varchar(20));
                CREATE TABLE items (id integer PRIMARY KEY, order_id integer NOT NULL, product decimal(6, 2), cancelled integer, n integer,
                  CONSTRAINT items_order FOREIGN KEY (order_id) REFERENCES orders (id) ON DELETE CASCADE, CONSTRAINT items_product FOREIGN KEY (product) REFERENCES products (code));
                CREATE TABLE notes (id integer PRIMARY KEY, order_id integer, author integer,
                  CONSTRAINT notes_order FOREIGN KEY (order_id) REFERENCES orders (id), CONSTRAINT notes_author FOREIGN KEY (author) REFERENCES people (id));
                CREATE TABLE folders (id integer PRIMARY KEY, up integer, CONSTRAINT folders_up FOREIGN KEY (up) REFERENCES folders (id));
                CREATE TABLE tags (id integer PRIMARY KEY);
                CREATE TABLE labels (id integer PRIMARY KEY);
                CREATE TABLE taggings (order_id integer, tag integer, label integer, PRIMARY KEY (order_id, tag), CONSTRAINT taggings_order FOREIGN KEY (order_id) REFERENCES orders (id),
                  CONSTRAINT taggings_tag FOREIGN KEY (tag) REFERENCES tags (id), CONSTRAINT taggings_label FOREIGN KEY (label) REFERENCES labels (id));
                INSERT INTO tenants VALUES (1), (2);
                INSERT INTO people VALUES (4, 2, NULL), (1, 1, 4), (2, 2, 4), (3, 2, NULL);
                INSERT INTO orders VALUES (1, 1, 1, 0), (2, 1, 2, 0), (3, 2, 3, 0), (4, 2, NULL, 0), (5, 2, NULL, 0);
                INSERT INTO products VALUES (1.5, 'a'), (2.5, 'b'), (3.5, 'c'), (4.5, 'd'), (5.5, 'e');
                INSERT INTO items VALUES (1, 1, 1.5, 0, 0), (2, 1, 2.5, 1, 0), (3, 2, 1.5, 0, 0), (4, 3, 3.5, 0, 0), (5, 4, 4.5, 0, 0), (6, 5, 5.5, 0, 0);
                INSERT INTO notes VALUES (1, 1, 1), (2, NULL, 1), (3, NULL, 2);
                INSERT INTO folders VALUES (1, NULL), (2, 1), (3, 2), (4, 3), (5, 1);
                INSERT INTO tags VALUES (1), (2);
                INSERT INTO labels VALUES (1), (2);
                INSERT INTO taggings VALUES (1, 1, 1), (3, 2, 2)
                """);
        sync = new Sync(source, target)
                .onTarget("create", "full")
                .backup(Map.of())
                .table("tenants", "id = 1")
                .table("people", Map.of("follows", "tenants", "referenced-by", List.of("orders", "people")))
                .table("orders", Map.of("follows", "tenants"))
                .table("items", Map.of("follows", "orders", "where", "cancelled = 0"))
                .table("products", Map.of("referenced-by", "items"))
                .table("notes", Map.of("follows", List.of("orders", "people")))
                .table("folders", Map.of("also", "id = 2", "follows", "folders"))
                .table("taggings", Map.of("follows", "orders"))
                .table("tags", Map.of("follows", "taggings"))
                .table("labels", Map.of("follows", "taggings", "where", "id < 9"));
    }

    @AfterEach
    void release() {
        sync.close();
        source.release();
        target.release();
    }

    protected boolean isAcrossEngines() {
        return false;
    }

    @Test
    void aTenantIsRepairedRestoredAndCutOver() {
        start();
        plantAndRepair();
        assertThat(doubts()).isEmpty();
        assertInScope(target);

        // The job knows the rows that it has repaired, and so takes them out again.
        source.execute("UPDATE orders SET tenant_id = 2 WHERE id = 2");
        assertInScope(target);
        engineCases();
        assertThat(sync.retries()).isEmpty();
        restore();
        cutOver();
    }

    @Test
    @Tag("long")
    void rowsThatChangeAndMoveAreNoDifferences() {
        start();
        try (Load load = new Load(source::execute, Duration.ofMillis(20), LinkedMoveSuite::churn)) {
            Verify.assertEqual(sync);
            plantAndRepair();
        }
        assertInScope(target);
    }

    @Test
    @Tag("long")
    void aStoppedJobMendsTheRowsWhenItNextRuns() {
        start();
        sync.stop();
        behindForeignKeys("DELETE FROM items WHERE id = 3; INSERT INTO products VALUES (3.5, 'c')");

        Cli.Result asked = Verify.run("verify", sync, "--repair");
        assertThat(asked.exitCode()).as(asked.output()).isOne();
        assertThat(asked.output()).contains("will be mended when the job next runs");
        assertThat(target.query("SELECT id FROM items")).containsExactly("1");

        sync.start().await("the item is back", () -> target.number("SELECT count(*) FROM items") == 2);
        assertInScope(target);
        assertThat(doubts()).hasSize(2);
        Verify.assertEqual(sync, "--repair");
        assertThat(doubts()).isEmpty();

        Cli.Result removed = Verify.run("remove", sync.stop());
        assertThat(removed.exitCode()).as(removed.output()).isZero();
        assertThatThrownBy(this::doubts).hasStackTraceContaining("exist");
    }

    protected void assertInScope(TestDatabase copy) {
        sync.catchUp();
        assertInScope(copy, source);
    }

    protected static void assertInScope(TestDatabase copy, TestDatabase original) {
        IN_SCOPE.forEach((table, where) ->
                assertThat(copy.rows(table, "*", "1 = 1")).as(table).isEqualTo(original.rows(table, "*", where)));
    }

    /** Runs statements on the target with no foreign key acting. */
    protected void behindForeignKeys(String statements) {
        target.execute(
                isPostgres()
                        ? "SET LOCAL session_replication_role = replica; " + statements
                        : "SET foreign_key_checks = 0; " + statements.strip());
    }

    private void start() {
        sync.start().catchUp().await("the foreign keys are built", this::isBuilt);
    }

    private void plantAndRepair() {
        List<String> planted = List.of(
                "items missing (id)=(3)",
                "items extra (id)=(2)",
                "orders different (id)=(2) n",
                "people missing (id)=(4)",
                "people extra (id)=(3)",
                "folders missing (id)=(4)",
                "folders extra (id)=(99)",
                "products different (code)=(%s) name".formatted(isAcrossEngines() ? "1.5" : "1.50"));
        behindForeignKeys("""
                    DELETE FROM items WHERE id = 3;
                    INSERT INTO items VALUES (2, 1, 2.5, 1, 0);
                    UPDATE orders SET n = 7 WHERE id = 2;
                    DELETE FROM people WHERE id = 4;
                    INSERT INTO people VALUES (3, 2, NULL);
                    UPDATE folders SET id = 99 WHERE id = 4;
                    UPDATE products SET name = 'A' WHERE code = 1.5
                    """);
        assertThat(Verify.differences(sync, 0, "--repair")).containsExactlyInAnyOrderElementsOf(planted);
    }

    private List<String> doubts() {
        String table = "doubts_" + Digest.hex(List.of(sync.name()));
        return target.query("SELECT row_key FROM penstock%s%s".formatted(isPostgres() ? "." : "_", table));
    }

    private boolean isBuilt() {
        try (SourceAndTarget ends = new SourceAndTarget(sync.pipeline().scopes().get(0), () -> true)) {
            return ends.target().building().isDone();
        }
    }

    private boolean isPostgres() {
        return target.url().startsWith("postgres");
    }

    /** A row that never rests, and an order that comes and goes with its item and its product. */
    private static String churn(int number) {
        return "UPDATE items SET n = n + 1 WHERE id = 1"
                + (number % 5 == 0 ? "; UPDATE orders SET tenant_id = 3 - tenant_id WHERE id = 4" : "");
    }

    private void restore() {
        sync.catchUp().savepoint();
        assertThat(Cli.runHere("backup", "list", sync.backupPath()).output().replace("public.", ""))
                .contains(
                        "  tenants where id = 1\n",
                        "  items where cancelled = 0; follows orders (order_id = id)\n",
                        "  folders also id = 2; follows folders (up = id)\n",
                        "  products referenced by items (code = product)\n");
        TestDatabase restored = newTarget();
        try (Restore restore = new Restore(sync.backupPath(), restored)) {
            restore.run();
            assertInScope(restored);
        } finally {
            restored.release();
        }
    }

    private void cutOver() {
        behindForeignKeys("DELETE FROM tags");
        Cli.Result done = Verify.run(
                "cutover", sync, "--quiet-for", "100ms", "--repair", "--json", "--accept", "dangling,schema");
        assertThat(done.exitCode()).as(done.output()).isZero();
        Wait.until("the run ends", sync::hasEnded);
        JsonNode report = Verify.json(done);
        assertThat(report.get("dangling").findValuesAsText("foreignKey"))
                .containsExactlyInAnyOrder("people_tenant", "folders_up");
        assertThat(report.get("schema").toString())
                .contains("notes_author", "notes_order", "taggings_label")
                .doesNotContain("foreign key people_tenant", "foreign key folders_up");
        assertThat(target.query("SELECT id FROM tags")).containsExactly("1");
        assertThat(foreignKeys())
                .containsExactlyInAnyOrder(
                        "people_boss",
                        "orders_tenant",
                        "orders_buyer",
                        "items_order",
                        "items_product",
                        "taggings_order",
                        "taggings_tag");
    }

    private List<String> foreignKeys() {
        return target.query(
                "SELECT constraint_name FROM information_schema.referential_constraints WHERE constraint_schema = "
                        + (isPostgres() ? "'public'" : "database()"));
    }
}
