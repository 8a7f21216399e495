package io.penstock.tests.links;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.api.PenstockSource;
import io.penstock.backup.chain.Goal;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.selection.SourceReviser;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.structure.Blueprint;
import io.penstock.tests.conformance.RevisionFixture;
import io.penstock.tests.servers.Folders;
import io.penstock.tests.stream.KeptChanges;
import io.penstock.tests.stream.UserJob;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.Verify;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLIntegrityConstraintViolationException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The cascades that the binlog lacks, with the source's own SQL as the oracle. A job that stops at DDL also stops where it would copy a table again. */
abstract class CascadeSuite extends RevisionFixture {
    /** The tenants and the coupons are in no pipeline. */
    private static final String SHOP = """
            CREATE TABLE tenants (id integer unsigned PRIMARY KEY);
            CREATE TABLE coupons (note text, code varchar(8) CHARACTER SET latin1 PRIMARY KEY);
            CREATE TABLE customers (id integer PRIMARY KEY, tenant integer unsigned, r varchar(8),
                FOREIGN KEY (tenant) REFERENCES tenants (id) ON DELETE CASCADE ON UPDATE CASCADE);
            CREATE TABLE orders (customer integer, id integer, r varchar(8), coupon varchar(12) CHARACTER SET latin1, PRIMARY KEY (customer, id),
                FOREIGN KEY (customer) REFERENCES customers (id) ON DELETE CASCADE ON UPDATE CASCADE,
                FOREIGN KEY (coupon) REFERENCES coupons (code) ON DELETE SET NULL ON UPDATE CASCADE);
            CREATE TABLE items (id integer PRIMARY KEY, of_order integer, customer integer,
                FOREIGN KEY (customer, of_order) REFERENCES orders (customer, id) ON DELETE CASCADE ON UPDATE CASCADE);
            CREATE TABLE folders (id integer PRIMARY KEY, up integer, r varchar(8), FOREIGN KEY (up) REFERENCES folders (id) ON DELETE CASCADE);
            INSERT INTO tenants VALUES (1), (2), (3), (4000000000);
            INSERT INTO coupons VALUES ('', 'été'), ('', 'b');
            INSERT INTO customers VALUES (1, 1, 'EU'), (2, 2, 'US'), (3, 3, 'US'), (4, 4000000000, 'EU'), (5, 1, 'US');
            INSERT INTO orders VALUES (1, 1, 'EU', 'ÉTÉ'), (2, 1, 'US', 'b'), (3, 1, 'EU', 'B'), (4, 1, 'EU', NULL), (5, 1, 'US', NULL), (5, 2, 'EU', 'été');
            INSERT INTO items SELECT 10 * customer + id, id, customer FROM orders;
            INSERT INTO folders VALUES (1, NULL, 'US'), (2, 1, 'US'), (3, 2, 'US'), (4, 3, 'EU'), (5, NULL, 'EU'), (6, 5, 'EU')""";

    private static final String PAIR = """
            CREATE TABLE parents (id integer PRIMARY KEY, n integer);
            CREATE TABLE children (id integer PRIMARY KEY, parent integer, r varchar(8));
            INSERT INTO parents VALUES (1, 2), (2, 3), (3, 4), (4, 5), (5, 6), (6, 1);
            INSERT INTO children SELECT id, id, 'EU' FROM parents""";

    private static final String CASCADE =
            "ALTER TABLE children ADD CONSTRAINT owned FOREIGN KEY (parent) REFERENCES parents (id) ON DELETE CASCADE";

    @Test
    void cascadesAreFollowedWithoutACopy() {
        startShop();

        assertFollowed("DELETE FROM tenants WHERE id = 2");
        assertFollowed("UPDATE coupons SET code = 'ça' WHERE  code = 'été'; DELETE FROM coupons WHERE code = 'b'");
        // Items enter and leave their filter by the keys that come down to them.
        assertFollowed("UPDATE customers SET id = 50 WHERE id = 5; UPDATE customers SET id = 7 WHERE id = 3");
        assertFollowed("UPDATE customers SET id = 8 WHERE id = 50; UPDATE tenants SET id = 9 WHERE id = 1");
        assertFollowed("DELETE FROM folders WHERE id = 1");
        assertFollowed("""
                BEGIN; DELETE FROM tenants WHERE id = 4000000000; INSERT INTO tenants VALUES (4000000000);
                INSERT INTO customers VALUES (4, 4000000000, 'EU'); INSERT INTO orders VALUES (4, 1, 'US', NULL); COMMIT""");
        assertFollowed("SET foreign_key_checks = 0; DELETE FROM folders WHERE id = 5; SET foreign_key_checks = 1");
        assertFollowed(
                "SET binlog_row_image = MINIMAL; UPDATE orders SET id = 3 WHERE id = 2; DELETE FROM tenants WHERE id = 3");

        assertThat(target.query("SELECT concat_ws(' ', id, customer, of_order) FROM items"))
                .containsExactly("11 1 1", "51 8 1", "52 8 3");
    }

    @Test
    @Tag("long")
    void randomCascadesSurviveCrashes() {
        startShop();
        Random random = new Random(1);
        List<String> changes = List.of(
                "INSERT IGNORE INTO tenants VALUES (%d)",
                "INSERT IGNORE INTO coupons VALUES ('', 'c%d')",
                "INSERT IGNORE INTO customers SELECT id + %d, id, if(%d %% 2, 'EU', 'US') FROM tenants WHERE id < 99",
                "INSERT IGNORE INTO orders SELECT id, %d %% 3, if((id + %d) %% 2, 'EU', 'US'), (SELECT upper(max(code)) FROM coupons) FROM customers",
                "INSERT IGNORE INTO items SELECT (customer * 3 + id) * 20 + %d, id, customer FROM orders",
                "INSERT IGNORE INTO folders SELECT id + 1 + %d %% 3, id, if((id + %d) %% 2, 'EU', 'US') FROM folders WHERE id < 12",
                "INSERT IGNORE INTO folders VALUES (%d, NULL, 'US')",
                "DELETE FROM tenants WHERE id = %d",
                "DELETE FROM customers WHERE id = %d",
                "DELETE FROM coupons WHERE code = 'c%d'",
                "DELETE FROM folders WHERE id = %d",
                "UPDATE IGNORE tenants SET id = %d WHERE id = %d",
                "UPDATE IGNORE customers SET id = %d WHERE id = %d",
                "UPDATE IGNORE orders SET id = %d %% 3 WHERE customer = %d",
                "UPDATE IGNORE coupons SET code = 'C%d' WHERE code = 'c%d'");
        for (int round = 0; round < 8; round++) {
            source.execute("SET binlog_row_image = " + (round % 4 < 2 ? "FULL" : "MINIMAL"));
            for (int left = 150; left > 0; left--) {
                executeUnlessRefused(
                        changes.get(random.nextInt(changes.size())).formatted(random.nextInt(14), random.nextInt(14)));
            }
            if (round % 2 == 1) {
                sync.crash().start();
            }
            assertCurrent();
        }
        sync.stop();
        assertRestores(Goal.NEWEST, sync.contents());
    }

    @Test
    @Tag("long")
    void anotherTenantsDeletesCostNothing() {
        source.execute(PAIR + "; " + CASCADE + "; INSERT INTO parents SELECT n + 10, 0 FROM " + engine().series(50));
        sync.table("children", EU)
                .stoppingAtDdl()
                .backupEvery(1)
                .start()
                .catchUp()
                .stop();
        List<String> files = filesOfRows();
        sync.start();

        for (int parent = 11; parent <= 60; parent++) {
            source.execute("DELETE FROM parents WHERE id = " + parent);
        }

        assertCurrent();
        sync.stop();
        assertThat(filesOfRows()).isNotEmpty().isEqualTo(files);
    }

    @Test
    @Tag("long")
    void cascadesGoWithLinksAndWithKeysOfAnyType() {
        source.execute("""
                CREATE TABLE kinds (a binary(4), b char(5), c decimal(6, 2), d datetime(3), e enum('x', 'y'), body text, PRIMARY KEY (a, b, c, d, e));
                CREATE TABLE things (id integer PRIMARY KEY, e enum('x', 'y'), d datetime(3), c decimal(6, 2), b char(9), a binary(4),
                    FOREIGN KEY (a, b, c, d, e) REFERENCES kinds (a, b, c, d, e) ON DELETE CASCADE ON UPDATE CASCADE);
                CREATE TABLE notes (id integer PRIMARY KEY, thing integer, FOREIGN KEY (thing) REFERENCES things (id) ON DELETE SET NULL);
                INSERT INTO kinds SELECT 'a', 'b ', n / 2, '2020-01-01 00:00:00.5', 'y', n FROM %s;
                INSERT INTO things SELECT 2 * c, e, d, c, upper(b), a FROM kinds; INSERT INTO notes SELECT id, id FROM things""".formatted(engine().series(4)));
        if (((MysqlDatabase) source).server().isMariaDb()) {
            source.execute("ALTER TABLE kinds ADD UNIQUE (body)");
        }
        sync.table("things", "c < 2")
                .table("notes", Map.of("follows", "things"))
                .stoppingAtDdl()
                .start()
                .catchUp();

        source.execute(
                "DELETE FROM kinds WHERE c = 1; UPDATE kinds SET c = 0 WHERE c = 2; UPDATE kinds SET c = 9 WHERE c = 0.5");

        assertThat(sync.catchUp().difference("things", "*")).isEmpty();
        assertThat(target.query("SELECT id FROM notes ORDER BY id")).containsExactly("3", "4");
    }

    @Test
    @Tag("long")
    void whatCannotBeFollowedIsCopiedAgain() {
        source.execute("""
                CREATE TABLE tops (id integer PRIMARY KEY, code integer UNIQUE);
                CREATE TABLE middles (id integer PRIMARY KEY, FOREIGN KEY (id) REFERENCES tops (id) ON DELETE CASCADE);
                CREATE TABLE chained (id integer PRIMARY KEY, FOREIGN KEY (id) REFERENCES middles (id) ON DELETE CASCADE);
                CREATE TABLE orphans (id integer PRIMARY KEY, top integer, FOREIGN KEY (top) REFERENCES tops (id) ON DELETE SET NULL);
                CREATE TABLE kept (id integer PRIMARY KEY, top integer, FOREIGN KEY (top) REFERENCES tops (id) ON DELETE SET NULL);
                CREATE TABLE named (id integer NOT NULL, FOREIGN KEY (id) REFERENCES tops (id) ON DELETE CASCADE);
                CREATE TABLE coded (id integer PRIMARY KEY, code integer, FOREIGN KEY (code) REFERENCES tops (code) ON DELETE CASCADE ON UPDATE CASCADE);
                INSERT INTO tops SELECT n, n FROM %s; INSERT INTO middles SELECT id FROM tops; INSERT INTO chained SELECT id FROM tops;
                INSERT INTO orphans SELECT id, id FROM tops; INSERT INTO kept SELECT id, id FROM tops; INSERT INTO named SELECT id FROM tops;
                INSERT INTO coded SELECT id, id FROM tops""".formatted(engine().series(5)));
        sync.wholeTable("chained")
                .table("orphans", "top IS NULL")
                .table("kept", "top > 0 AND id % 9 > 0")
                .table("named", Map.of("key", List.of("id")))
                .table("coded", "code IS NULL OR code < 3");
        assertThat(check().lines().filter(line -> line.contains("can cascade")))
                .satisfiesExactlyInAnyOrder(
                        line -> assertThat(line).contains(".tops can cascade to chained", "follow middles too"),
                        line -> assertThat(line).contains("to orphans", "true when that is NULL"),
                        line -> assertThat(line).contains("to named", "primary key"));
        sync.start().catchUp();

        assertThat(copiedAfter("DELETE FROM middles WHERE id = 5")).isEmpty();
        assertThat(copiedAfter("DELETE FROM tops WHERE id = 1")).containsOnly("chained", "orphans", "named");
        assertThat(copiedAfter("UPDATE tops SET code = NULL WHERE id = 4")).containsOnly("coded");
        assertThat(copiedAfter("UPDATE tops SET code = 4 WHERE id = 4")).isEmpty();
        assertThat(copiedAfter("SET binlog_row_image = MINIMAL; DELETE FROM tops WHERE id = 2"))
                .containsOnly("chained", "orphans", "named", "coded");
    }

    @Test
    @Tag("long")
    void aParentsColumnsCanMove() {
        source.execute(PAIR + "; " + CASCADE);
        sync.table("children", EU).start().catchUp();

        assertThat(copiedAfter("ALTER TABLE parents ADD more integer FIRST")).isEmpty();
        assertThat(copiedAfter("DELETE FROM parents WHERE id = 1")).isEmpty();
        assertThat(copiedAfter("""
                SET sql_log_bin = 0; ALTER TABLE parents MODIFY n integer AFTER more; SET sql_log_bin = 1; DELETE FROM parents WHERE id = 2""")).isEmpty();

        // Neither the checkpoint nor the catalog describes the table as the delete has it.
        sync.stop();
        source.execute("""
                ALTER TABLE parents MODIFY n integer AFTER id; DELETE FROM parents WHERE id = 3; ALTER TABLE parents MODIFY n integer AFTER more""");
        sync.start();
        assertCurrent();
        assertThat(copiedAfter("DELETE FROM parents WHERE id = 4")).isEmpty();
    }

    @Test
    @Tag("long")
    void rowsThatWereCopiedWithoutTheLinkerStayUntilTheirFirstCascade() {
        createChildrenOfNoParent();
        source.execute("CREATE TABLE tags (id integer PRIMARY KEY, up integer, FOREIGN KEY (up) REFERENCES tags (id))");
        sync.table("children", EU)
                .table("tags", Map.of("also", "id = 1", "follows", "tags"))
                .start()
                .catchUp()
                .stop();
        createParents();
        Map<String, Long> before = copies();

        sync.start().catchUp();

        assertThat(copies()).isEqualTo(before);
        assertThat(watchFires()).isFalse();
        assertSucceeds("verify");
        assertThat(copiedAfter("DELETE FROM parents WHERE id = 1")).containsOnly("children");
        assertThat(copiedAfter("DELETE FROM parents WHERE id = 2")).isEmpty();
        assertThat(watchFires()).isFalse();

        target.execute("DELETE FROM children WHERE id = 3; INSERT INTO children VALUES (9, 3, 'EU')");
        assertSucceeds("verify", "--repair");
        assertCurrent();
    }

    @Test
    @Tag("long")
    void aBackupGivesItsRowsAndTheyCanBeCutOver() {
        source.execute(PAIR + "; " + CASCADE);
        sync.table("children", EU).backupEvery(1).start().catchUp();
        assertThat(copiedAfter("DELETE FROM parents WHERE id = 1")).isEmpty();
        Map<String, Long> before = copies();
        sync.stop();
        Folders.delete(sync.stateDirectory());
        source.execute("UPDATE children SET r = 'US' WHERE id = 6");

        sync.startFromBackup(true);

        assertCurrent();
        assertThat(copies()).isEqualTo(before);
        // The pipeline leaves the parents out.
        Cli.Result done = Verify.run("cutover", sync, "--accept", "schema,dangling");
        assertThat(done.exitCode()).as(done.output()).isZero();

        assertRestores(Goal.NEWEST, sync.contents());
    }

    @Test
    @Tag("long")
    void aLinkedTableIsEstimatedAndCreatedAndCutOverLikeAnyOther() {
        source.execute(PAIR + "; " + CASCADE);
        sync.wholeTable("parents")
                .table("children", EU)
                .onTarget("create", "full")
                .stoppingAtDdl();
        assertThat(check()).containsPattern("children: .*an estimated \\d+ row");
        sync.start().catchUp();

        assertFollowed("DELETE FROM parents WHERE id = 1");

        assertSucceeds("cutover");
        assertThat(
                        target.query(
                                "SELECT constraint_name FROM information_schema.referential_constraints WHERE constraint_schema = database()"))
                .hasSize(1);
    }

    @Test
    @Tag("long")
    void aDroppedForeignKeyTakesItsLinkAlong() {
        source.execute(PAIR + "; " + CASCADE);
        sync.table("children", EU).start().catchUp();

        source.execute("ALTER TABLE children DROP FOREIGN KEY owned; DELETE FROM parents");

        sync.awaitProgress(
                "the link is gone",
                progress -> !ScopeDefinition.parse(progress.definition()).hasLinks());
        assertCurrent();
        assertSucceeds("verify");
    }

    @Test
    @Tag("long")
    void aStreamFollowsCascadesAndGoesOnFromASavepointThatHasNoLinker(@TempDir Path folder) throws Exception {
        createChildrenOfNoParent();
        source.execute("UPDATE children SET r = 'US' WHERE id > 2");
        String savepoint;
        try (UserJob job = stream(Map.of()).start()) {
            job.awaitRows("stream", List.of("children|1", "children|2"));
            source.execute("UPDATE children SET r = 'EU' WHERE id = 3");
            job.awaitRows("stream", List.of("children|1", "children|2", "children|3"));
            savepoint = job.stopWithSavepoint(folder);
        }
        createParents();
        try (UserJob job =
                stream(Map.of("execution.state-recovery.path", savepoint)).start()) {
            source.execute("DELETE FROM children WHERE id = 3");
            job.awaitRows("stream", List.of("children|1", "children|2"));
            source.execute("DELETE FROM parents WHERE id = 6");
            assertThat(job.awaitRefusal()).contains("UNLOGGED_CASCADE");
        }
        try (UserJob job = stream(Map.of()).start()) {
            source.execute("UPDATE children SET r = 'EU' WHERE id = 4");
            job.awaitRows("stream", List.of("children|1", "children|2", "children|4"));
            source.execute("DELETE FROM parents WHERE id = 1");
            job.awaitRows("stream", List.of("children|2", "children|4"));
        }
    }

    private UserJob stream(Map<String, String> options) {
        UserJob job = new UserJob(sync.name(), options);
        KeptChanges.attach(
                PenstockSource.of("cascades", source.urlWithoutTls())
                        .table("children", EU, "id")
                        .addTo(job.environment()),
                job.sinkId("stream"));
        return job;
    }

    private void startShop() {
        source.execute(SHOP);
        sync.table("customers", EU)
                .table("orders", EU)
                .table("items", "customer < 10")
                .table("folders", EU);
        assertThat(check()).contains("No problems found").doesNotContain("can cascade");
        sync.stoppingAtDdl().backupEvery(100).start();
        assertCurrent();
    }

    /** IGNORE does not cover a duplicate that a cascade would make. */
    private void executeUnlessRefused(String statement) {
        try {
            source.execute(statement);
        } catch (IllegalStateException e) {
            assertThat(e).hasCauseInstanceOf(SQLIntegrityConstraintViolationException.class);
        }
    }

    private void assertFollowed(String statements) {
        source.execute(statements);
        assertCurrent();
    }

    /** No link leads from a table that does not exist, so a job that starts now has the state of a release without links. */
    private void createChildrenOfNoParent() {
        source.execute("SET foreign_key_checks = 0; %s; %s; DROP TABLE parents; SET foreign_key_checks = 1"
                .formatted(PAIR, CASCADE));
    }

    private void createParents() {
        source.execute(
                "CREATE TABLE parents (id integer PRIMARY KEY); INSERT INTO parents SELECT parent FROM children");
    }

    private List<String> copiedAfter(String statements) {
        Map<String, Long> before = copies();
        assertFollowed(statements);
        Map<String, Long> after = copies();
        return after.keySet().stream()
                .filter(table -> !after.get(table).equals(before.get(table)))
                .toList();
    }

    private Map<String, Long> copies() {
        ScopeDefinition stored = ScopeDefinition.parse(sync.progress().definition());
        return stored.tableNames().stream()
                .collect(Collectors.toMap(
                        table -> table,
                        table -> stored.recordOf(table).orElseThrow().copy()));
    }

    private boolean watchFires() {
        Pipeline pipeline = sync.pipeline();
        SourceReviser.ScopeRequest request = new SourceReviser.ScopeRequest(
                sync.name(), pipeline.scopes().get(0).tables(), Blueprint.Level.KEYS, false, 0, Map.of());
        return new SourceReviser(pipeline.sourceEngine(), List.of(request), true)
                .hasNewTables(List.of(ScopeDefinition.parse(sync.progress().definition())));
    }

    private void assertSucceeds(String command, String... options) {
        Cli.Result result = Cli.runHere(Stream.concat(Stream.of(command, sync.file()), Stream.of(options))
                .toArray());
        assertThat(result.exitCode()).as(result.output()).isZero();
    }

    private List<String> filesOfRows() {
        try (Stream<Path> files = Files.walk(Path.of(sync.backupPath()))) {
            return files.filter(Files::isRegularFile)
                    .map(Path::toString)
                    .filter(name -> !name.endsWith(".json") && !name.contains("all-commits"))
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
