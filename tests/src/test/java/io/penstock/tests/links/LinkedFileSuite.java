package io.penstock.tests.links;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.api.PenstockSource;
import io.penstock.api.TableLink;
import io.penstock.job.guard.Consent;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.pipeline.PipelineFile;
import io.penstock.job.plan.Preflight;
import io.penstock.job.plan.StartOptions;
import io.penstock.job.selection.SourceReviser;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.structure.Blueprint;
import io.penstock.sources.engine.Reviser;
import io.penstock.sources.engine.admin.SourceAdmin;
import io.penstock.tests.servers.Folders;
import io.penstock.tests.stream.KeptChanges;
import io.penstock.tests.stream.UserJob;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the commands make of a file with links, on each engine's own catalog.  */
abstract class LinkedFileSuite {
    private static final List<String> SHOP = List.of(
            "CREATE TABLE tenants (id integer PRIMARY KEY)",
            "CREATE TABLE products (sku varchar(20) PRIMARY KEY)",
            "CREATE TABLE users (id integer PRIMARY KEY, manager integer, FOREIGN KEY (manager) REFERENCES users (id) ON DELETE SET NULL)",
            """
            CREATE TABLE orders (id integer PRIMARY KEY, tenant integer NOT NULL, buyer integer, seller integer,
              FOREIGN KEY (tenant) REFERENCES tenants (id) ON DELETE CASCADE ON UPDATE CASCADE,
              FOREIGN KEY (buyer) REFERENCES users (id), FOREIGN KEY (seller) REFERENCES users (id))""",
            """
            CREATE TABLE items (order_id integer, line integer, sku varchar(20) NOT NULL, PRIMARY KEY (order_id, line),
              FOREIGN KEY (order_id) REFERENCES orders (id), FOREIGN KEY (sku) REFERENCES products (sku))""",
            """
            CREATE TABLE returns (id integer PRIMARY KEY, of_order integer NOT NULL, of_line integer NOT NULL,
              FOREIGN KEY (of_order, of_line) REFERENCES items (order_id, line))""",
            "CREATE TABLE visits (tenant integer NOT NULL, FOREIGN KEY (tenant) REFERENCES tenants (id))",
            "CREATE TABLE notes (id integer PRIMARY KEY, order_id integer)",
            "INSERT INTO tenants VALUES (42), (43)",
            "INSERT INTO products VALUES ('a'), ('b'), ('c')",
            "INSERT INTO users VALUES (1, NULL), (2, 1), (3, NULL), (4, NULL)",
            "INSERT INTO orders VALUES (1, 42, 2, NULL), (2, 42, NULL, 3), (3, 43, 4, 2)",
            "INSERT INTO items VALUES (1, 1, 'a'), (1, 2, 'b'), (2, 1, 'a'), (3, 1, 'c')",
            "INSERT INTO returns VALUES (1, 1, 2), (2, 3, 1)",
            "INSERT INTO notes VALUES (1, 1), (2, 3), (3, NULL)");
    static final String RELATED = """
            tenants: id = 42
            "*": {related: true}
            """;

    @TempDir
    Path folder;

    TestDatabase source;

    abstract TestDatabase newSource();

    abstract TestDatabase newTarget();

    @BeforeEach
    void createShop() {
        source = newSource();
        SHOP.forEach(source::execute);
    }

    @AfterEach
    void release() {
        source.release();
    }

    @Test
    void relatedTakesItsLinksFromTheForeignKeys() {
        assertThat(linksOf(file(RELATED)))
                .containsExactlyInAnyOrder(
                        "orders follows tenants (tenant = id) trusted",
                        "items follows orders (order_id = id) trusted",
                        "returns follows items (of_line = line, of_order = order_id) trusted",
                        "products referenced by items (sku = sku) unique",
                        "users referenced by orders (id = buyer) unique",
                        "users referenced by orders (id = seller) unique",
                        "users referenced by users (id = manager) unique");
    }

    @Test
    void theCatalogTellsWhatEachForeignKeyDoes() {
        try (SourceAdmin admin = PipelineFile.read(file(RELATED)).sourceEngine().openAdmin()) {
            assertThat(admin.links().keys(admin.tables()).values().stream()
                            .flatMap(table -> table.foreignKeys().stream())
                            .map(key -> "%s %s %s %s"
                                    .formatted(key.columns(), key.nullable(), key.onDelete(), key.onUpdate())))
                    .contains(
                            "[manager] true SET_NULL NONE",
                            "[tenant] false CASCADE CASCADE",
                            "[of_order, of_line] false NONE NONE");
        }
    }

    @Test
    void initWritesOutWhatRelatedMeans() {
        Cli.Result written = Cli.runHere("init", source.urlWithoutTls(), "--root", "tenants: id = 42");
        assertThat(written.output())
                .contains(
                        "\n  tenants: {where: 'id = 42'}\n",
                        "\n  items: {follows: orders}\n",
                        "\n  users: {referenced-by: [users, {table: orders, join: {id: buyer}}, {table: orders, join: {id: seller}}]}\n",
                        "# notes is left out. No foreign key reaches it.",
                        "# visits is left out. Cannot follow");
        // It names a variable for the password.
        Path file = Folders.write(
                folder.resolve("written.yaml"),
                written.output()
                        .replaceFirst(
                                "(?m)^  url: .*\n.*password.*",
                                Matcher.quoteReplacement("  url: " + source.urlWithoutTls())));
        assertThat(check(file)).contains("No problems found.");
        assertThat(ScopeDefinition.of(scopeOf(file)).text())
                .isEqualTo(ScopeDefinition.of(scopeOf(file(RELATED))).text().replaceAll(" @ownership\\S*", ""));
    }

    @Test
    void linksThatMayTakeTheWrongRowsArePointedOut() {
        source.execute(
                "CREATE TABLE folders (id integer PRIMARY KEY, tenant integer, parent integer, FOREIGN KEY (tenant) REFERENCES tenants (id), FOREIGN KEY (parent) REFERENCES folders (id))");
        source.execute("CREATE TABLE avatars (id integer PRIMARY KEY, FOREIGN KEY (id) REFERENCES users (id))");
        source.execute(
                "CREATE TABLE tasks (id integer PRIMARY KEY, note integer NOT NULL, owner integer, FOREIGN KEY (note) REFERENCES notes (id), FOREIGN KEY (owner) REFERENCES users (id))");

        assertThat(check(file(RELATED + """
                users: {follows: {table: orders, join: {id: buyer}}}
                orders: {follows: {table: tenants, join: {id: id}}}
                notes: {skip: true}
                """)))
                .containsPattern("Can take others' rows: \\S*tasks follows \\S*users")
                .doesNotContainPattern("Can take others' rows: \\S*avatars")
                .containsOnlyOnce("Not along a foreign key")
                .contains(
                        "`follows: {table: tenants, join: {id: id}}`, though the foreign keys give `follows: tenants`");
        assertThat(Cli.runHere("init", source.urlWithoutTls(), "--root", "tenants: id = 42")
                        .output())
                .contains("# Can miss rows: ");
    }

    @Test
    void checkCountsAndItsRemediesWork() {
        String tables = """
                tenants: id = 42
                orders: {follows: tenants, exclude: [tenant]}
                items: {follows: orders}
                users: {where: id = 2}
                notes: {follows: {table: orders, join: {order_id: id}}}
                """;
        String report = check(file(tables), "--count");
        assertThat(report)
                .contains(
                        "orders: key (id), 3 columns, 2 rows\n    follows tenants (tenant = id)\n",
                        "items: key (order_id, line), 3 columns, 3 rows",
                        "notes: key (id), 2 columns, 1 row\n",
                        "Can dangle: items (sku) to products, and does in 3 rows",
                        "Can dangle: orders (buyer) to users, and does in 0 rows",
                        "Can dangle: orders (seller) to users, and does in 1 row\n",
                        "Can dangle: users (manager) to users, and does in 1 row\n",
                        "Not trusted: notes follows orders (order_id = id)",
                        "No index: the source reads all of notes");

        Pattern.compile("CREATE INDEX .*;").matcher(report).results().forEach(sql -> source.execute(sql.group()));
        String mended = tables.replace("id = 2", "id = 2, " + quotedAfter("give users ", report))
                + quotedAfter(", add ", report) + "\n";
        assertThat(check(file(mended), "--count"))
                .contains("users: key (id), 2 columns, 3 rows", "products: key (sku), 1 column, 2 rows")
                .doesNotContain("Can dangle", "No index");
    }

    @Test
    void checkSaysWhereForeignKeysDoNotTellWhoOwnsARow() {
        List.of(
                        "CREATE TABLE folders (id integer PRIMARY KEY, tenant integer, parent integer, FOREIGN KEY (tenant) REFERENCES tenants (id), FOREIGN KEY (parent) REFERENCES folders (id))",
                        "CREATE TABLE members (id integer PRIMARY KEY, tenant integer NOT NULL, who integer NOT NULL, FOREIGN KEY (tenant) REFERENCES tenants (id), FOREIGN KEY (who) REFERENCES users (id))",
                        "INSERT INTO folders VALUES (1, 42, NULL), (2, NULL, 1), (3, NULL, 2), (4, 43, NULL)",
                        "INSERT INTO members VALUES (1, 42, 1), (2, 43, 1)")
                .forEach(source::execute);
        String tables = RELATED + "visits: {skip: true}\nusers: {follows: members, related: true}\n";
        String report = check(file(tables), "--count");
        assertThat(report).contains("folders: key (id), 3 columns, 1 row\n", "members: key (id), 3 columns, 2 rows");
        assertThat(report.lines().filter(line -> line.matches(" *Can (miss|take) .*")))
                .hasSize(2);

        String mended = tables
                + "folders: {%s}\nmembers: {%s}\n"
                        .formatted(
                                quotedAfter("subtrees, give folders ", report),
                                quotedAfter("own, give members ", report));
        assertThat(check(file(mended), "--count"))
                .contains("folders: key (id), 3 columns, 3 rows", "members: key (id), 3 columns, 1 row\n")
                .doesNotContain("Can miss", "Can take");
    }

    @Test
    void checkSuggestsLinksWhereAFilterCannotReach() {
        String tables = """
                "*r*s": {where: tenant = 42}
                users: {skip: true}
                "item*": {where: tenant = 42, exclude: [sku]}
                tenants: id = 42
                """;
        assertThat(Cli.runHere("check", file(tables)).output())
                .contains(
                        "add this under tables:",
                        "\n  items: {follows: orders, exclude: [sku]}\n",
                        "\n  returns: {follows: items}\n",
                        "\n  products: {referenced-by: items}\n");
        assertThat(Cli.runHere(
                                "check",
                                file(
                                        "orders: id = 1\nitems: {follows: orders, also: order_id IN (SELECT id FROM orders)}"))
                        .lastLine())
                .startsWith("NONDETERMINISTIC_FILTER: ")
                .contains("link the two with `follows`");
        assertThat(check(file("tenants: id = 42\norders: {where: tenant = 42, exclude: [buyer, seller]}")))
                .doesNotContain("Can dangle");
    }

    @Test
    void theGraphIsAllThatIsPrinted() {
        assertThat(check(file("""
                items: sku <> 'a"b'
                returns: {follows: items, also: id = 2}
                products: {referenced-by: items}
                """), "--graph")).isEqualTo("""
                flowchart LR
                  s0t0["items<br>where sku #60;#62; 'a#34;b'"]
                  s0t1["returns<br>also id = 2"]
                  s0t2["products"]
                  s0t0 -->|"of_line = line, of_order = order_id"| s0t1
                  s0t0 -.->|"sku = sku"| s0t2
                """);
    }

    @Test
    void theWatchNoticesANewForeignKey() {
        Path file = file(RELATED);
        Pipeline pipeline = PipelineFile.read(file);
        Reviser reviser = new SourceReviser(
                pipeline.sourceEngine(),
                List.of(new SourceReviser.ScopeRequest(
                        "shop", pipeline.scopes().get(0).tables(), Blueprint.Level.KEYS, false, 0, Map.of())),
                true);
        List<ScopeDefinition> known = List.of(ScopeDefinition.of(scopeOf(file)));
        assertThat(reviser.hasNewTables(known)).isFalse();

        source.execute("ALTER TABLE returns ADD FOREIGN KEY (id) REFERENCES users (id)");
        assertThat(reviser.hasNewTables(known)).isTrue();
        Scope revised = reviser.plan(known).get(0);
        assertThat(revised.awaited())
                .map(table -> table.plan().name().name())
                .containsExactlyInAnyOrder("tenants", "orders", "items", "returns", "products", "users");
        assertThat(reviser.hasNewTables(List.of(ScopeDefinition.of(revised.wanted()))))
                .isFalse();
    }

    @Test
    void theBuilderOfAStreamRefusesWhatAFileWould() {
        Supplier<PenstockSource> users =
                () -> PenstockSource.of("shop", source.urlWithoutTls()).table("users", "id = 2");
        StreamExecutionEnvironment environment =
                StreamExecutionEnvironment.getExecutionEnvironment().enableCheckpointing(1000);
        assertThatThrownBy(() -> users.get().table("orders").follows("users").addTo(environment))
                .hasMessageContaining("there are 2 foreign keys");
        assertThatThrownBy(() -> users.get().table("orders").also("id = 1").addTo(environment))
                .hasMessageContaining("follows no table");
        assertThatThrownBy(() ->
                        users.get().table("products").referencedBy("items").addTo(environment))
                .hasMessageContaining("skipped, left out or not listed");
    }

    @Test
    @Tag("long")
    void aStreamGivesTheLinkedRows() throws Exception {
        try (UserJob job = new UserJob()) {
            KeptChanges.attach(
                    PenstockSource.of("linked_stream", source.urlWithoutTls())
                            .table("tenants", "id = 43")
                            .table("notes", null, "id")
                            .follows(TableLink.to("orders").join("order_id", "id"))
                            .also("id = 3")
                            .table("products")
                            .referencedBy("items")
                            .table("users", "id = 1", "id")
                            .table("*")
                            .related()
                            .addTo(job.environment()),
                    job.sinkId("stream"));
            job.start()
                    .awaitRows(
                            "stream",
                            List.of(
                                    "items|3|1|c",
                                    "notes|2",
                                    "notes|3",
                                    "orders|3|43|4|2",
                                    "products|c",
                                    "returns|2|3|1",
                                    "tenants|43",
                                    "users|1"));
            source.execute("UPDATE orders SET tenant = 42");
            job.awaitRows("stream", List.of("notes|3", "tenants|43", "users|1"));
        }
    }

    @Test
    @Tag("long")
    void aJobTakesInWhatANewKeyRelatesAndCopiesItAgainAfterABackup() {
        TestDatabase target = newTarget();
        try (Sync sync = new Sync(source, target)
                .backupEvery(1)
                .table("tenants", "id = 42")
                .table("*", Map.of("related", true))) {
            sync.start().catchUp();
            assertThat(target.query("SELECT id FROM users ORDER BY id")).containsExactly("1", "2", "3");

            source.execute("ALTER TABLE notes ADD FOREIGN KEY (order_id) REFERENCES orders (id)");
            sync.awaitProgress(
                            "the table is taken in",
                            progress -> progress.definition().contains("notes"))
                    .catchUp();
            assertThat(target.query("SELECT id FROM notes")).containsExactly("1");

            sync.stop();
            Folders.delete(sync.stateDirectory());
            source.execute("UPDATE orders SET tenant = 85 - tenant");
            sync.startFromBackup(true).catchUp();
            assertThat(target.query("SELECT id FROM notes")).containsExactly("2");
            assertThat(target.query("SELECT id FROM users ORDER BY id")).containsExactly("1", "2", "4");
        } finally {
            target.release();
        }
    }

    /** Without the default schema's name, which only Postgres has. */
    static String check(Object... arguments) {
        Cli.Result result = Cli.runHere(
                Stream.concat(Stream.of("check"), Stream.of(arguments)).toArray());
        assertThat(result.exitCode()).as(result.output()).isZero();
        return result.output().replace("public.", "");
    }

    private static String quotedAfter(String words, String report) {
        return Pattern.compile(words + "`([^`]+)`")
                .matcher(report)
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
    }

    Path file(String tables) {
        return Folders.write(
                folder.resolve("pipeline.yaml"),
                "name: shop\nsource: {url: '%s'}\nbackup: {path: backup}\ntables:\n%s"
                        .formatted(source.urlWithoutTls(), tables.indent(2)));
    }

    static Scope scopeOf(Path file) {
        Preflight preflight = Preflight.of(
                PipelineFile.read(file),
                Preflight.State.ABSENT,
                new StartOptions(Consent.NONE, false, false, List.of()));
        preflight.findings().throwFirstProblem();
        return preflight.parts().get(0).scope().wanted();
    }

    static List<String> linksOf(Path file) {
        return scopeOf(file).families().stream()
                .flatMap(family -> family.links().stream())
                .map(link -> link.toString().replace("public.", "")
                        + (link.trusted() ? " trusted" : "")
                        + (link.unique() ? " unique" : ""))
                .toList();
    }
}
