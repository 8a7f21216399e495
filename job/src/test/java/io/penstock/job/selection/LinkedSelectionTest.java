package io.penstock.job.selection;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.job.link.KeyGraph;
import io.penstock.job.link.LinkText;
import io.penstock.job.link.References;
import io.penstock.job.pipeline.PipelineFile;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.model.error.Findings;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.TableRequest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** From a file's entries and a catalog to linked plans. */
class LinkedSelectionTest {
    private static final String RELATED = "tenants: id = 42, '*': {related: true}";

    private final ModelCatalog shop = new ModelCatalog(
            "tenants:",
            "users: manager?>users",
            "orders: tenant>tenants buyer?>users seller?>users",
            "products:",
            "items: order>orders product>products",
            "notes: order blob",
            "visits!: tenant>tenants");
    private final Findings findings = new Findings();
    private final LinkWatch watch = new LinkWatch(new UnsyncedNews());

    private static final String TEAMS =
            "tenants: id = 42, members: {follows: tenants}, users: {follows: members}, '*': {related: true}";

    @TempDir
    Path folder;

    @Test
    void relatedFollowsDownAndRefersUp() {
        assertThat(describe(plan(shop, RELATED)))
                .containsExactlyInAnyOrder(
                        "tenants ALL []",
                        "orders NONE [follows tenants (tenant = id) trusted]",
                        "items NONE [follows orders (order = id) trusted]",
                        "products NONE [referenced by items (id = product) unique]",
                        "users NONE [referenced by orders (id = buyer) unique, referenced by orders (id = seller) unique, referenced by users (id = manager) unique]");
        assertThat(findings.notes())
                .satisfiesExactly(
                        note -> assertThat(note).isEqualTo("Left out: notes, which no link reaches"),
                        note -> assertThat(note).startsWith("Not synced: the table visits. Links reach it"));
    }

    @Test
    void nullableKeysAreFollowedOnlyFailingOthers() {
        ModelCatalog source = new ModelCatalog(
                "tenants:",
                "teams: tenant>tenants",
                "tasks: tenant?>tenants team>teams",
                "tags: tenant?>tenants team?>teams");
        assertThat(describe(plan(source, RELATED)))
                .contains(
                        "tasks NONE [follows teams (team = id) trusted]",
                        "tags NONE [follows teams (team = id) trusted, follows tenants (tenant = id) trusted]",
                        "teams NONE [follows tenants (tenant = id) trusted, referenced by tags (id = team) unique]");
    }

    @Test
    void aReferenceStaysWhereItsChildHasAnotherWayIn() {
        ModelCatalog source = new ModelCatalog(
                "tenants:",
                "teams: tenant>tenants",
                "boards: team>teams",
                "cards: board>boards",
                "links: tenant>tenants card?>cards");
        assertThat(describe(plan(source, RELATED)))
                .contains(
                        "cards NONE [follows boards (board = id) trusted, referenced by links (id = card) unique]",
                        "boards NONE [follows teams (team = id) trusted, referenced by cards (id = board) unique]",
                        "teams NONE [follows tenants (tenant = id) trusted, referenced by boards (id = team) unique]");
    }

    @Test
    void aCycleOfRequiredKeysIsEnteredByANullableOne() {
        ModelCatalog source = new ModelCatalog(
                "tenants:",
                "users: tenant?>tenants avatar>files",
                "files: owner?>users",
                "badges: tenant?>tenants user>users");
        assertThat(describe(plan(source, RELATED)))
                .contains(
                        "users NONE [follows tenants (tenant = id) trusted, referenced by files (id = owner) unique]",
                        "files NONE [follows users (owner = id) trusted, referenced by users (id = avatar) unique]",
                        "badges NONE [follows users (user = id) trusted]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            users: {also: id = 7, follows: users}                                 | users SOME [follows users (manager = id) trusted]
            users: {where: id = 7, referenced-by: users}                          | users ALL [referenced by users (id = manager) unique]
            items: id = 7, orders: {follows: items, where: id > 0}                | orders NONE [follows items (id = order) unique]
            items: , products: {referenced-by: items}                             | items ALL []
            orders: id = 7, notes: {follows: {table: orders, join: {ORDER: id}}}  | notes NONE [follows orders (order = id)]
            orders: id = 7, items: {follows: {table: orders, join: {order: id}}}  | items NONE [follows orders (order = id) trusted]
            orders: id = 7, items: {follows: [{table: orders, trust: false}]}     | items NONE [follows orders (order = id)]
            orders: id = 7, 'no*': {follows: {table: orders, join: {order: id}, trust: true}} | notes NONE [follows orders (order = id) trusted]
            orders: id = 7, items: {follows: orders, exclude: [order]}            | items NONE [follows orders (order = id) trusted]
            items: id = 7, products: {related: true, where: id = 1}               | products ALL [referenced by items (id = product) unique]
            notes: {related: true, where: id = 1}                                 | notes
            tenants: id = 7, orders: {related: true, also: id = 1}                | orders SOME [follows tenants (tenant = id) trusted]
            tenants: id = 7, orders: {related: true}, visits: {copy-only: true}   | visits
            """)
    void anEntryMeans(String tables, String expected) {
        assertThat(describe(plan(shop, tables))).contains(expected);
    }

    @Test
    void aKeyIsNeitherTrustedNorUniqueUnderAnotherComparison() {
        ModelCatalog source = new ModelCatalog(
                "tenants:", "codes:", "orders: loose>tenants loose_code>codes", "bills: tenant~tenants");
        assertThat(describe(plan(source, RELATED)))
                .contains(
                        "orders NONE [follows tenants (loose = id)]",
                        "codes NONE [referenced by orders (id = loose_code)]",
                        "bills NONE [follows tenants (tenant = id)]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            orders: id = 7, notes: {follows: orders}          | no foreign key between them. Name the columns, those of notes first, as in `follows: {table: orders, join: {order: id}}`
            users: id = 7, notes: {follows: users}            | `follows: {table: users, join: {'COLUMN': id}}`
            users: id = 7, orders: {follows: users}           | `follows: [{table: users, join: {buyer: id}}, {table: users, join: {seller: id}}]`
            items: id = 7, products: {referenced-by: {table: items, trust: true}} | a new row of items can join older rows
            items: id = 7, orders: {follows: {table: items, trust: true}}         | a new row of items can join older rows
            orders: id = 7, items: {follows: ordres}          | no such table. Did you mean orders?
            tenants: id = 7, orders: {follows: tenants.}, products: {referenced-by: items}, '*': {related: true} | Did you mean tenants?
            orders: id = 7, items: {follows: 'ord*'}          | no such table
            orders: id = 7, itemz: {follows: orders}          | Did you mean items?
            items: {follows: orders}                          | orders, which is skipped, left out or not listed
            orders: {skip: true}, items: {follows: orders}    | orders, which is skipped, left out or not listed
            orders: id = 7, items: {follows: {table: orders, join: {id: order}}}  | Cannot find the column order in orders
            orders: id = 7, notes: {follows: {table: orders, join: {blob: id}}}   | The link is `follows: orders` of notes
            tenants: id = 7, visits: {follows: tenants, key: [id]}                | does not enforce its key
            tenants: {copy-only: true}, orders: {follows: tenants}                | Cannot link tenants: it is copy-only
            orders: {follows: items}, items: {follows: orders}                    | Cannot take any row of items, orders
            tenants: id = 7, notes: {related: true, also: id = 1}                 | Cannot use the `also` of notes
            '*': {related: true}                                                  | needs a table with a key to start from
            """)
    void aMistakeIsRefused(String tables, String message) {
        assertThat(TableSelection.plan("shop", entries(tables), shop, null, findings)
                        .complete())
                .isFalse();
        assertThat(findings.problems())
                .singleElement()
                .satisfies(problem -> assertThat(problem).hasMessageContaining(message));
    }

    @Test
    void onlyATableThatIsReachedCanBeAProblem() {
        shop.unreadable.add("notes");
        assertThat(TableSelection.plan("shop", entries(RELATED), shop, null, findings)
                        .complete())
                .isTrue();
        shop.unreadable.add("products");
        assertThat(TableSelection.plan("shop", entries(RELATED), shop, null, findings)
                        .complete())
                .isFalse();
    }

    @Test
    void theWatchRestsUntilTheLinksWouldDiffer() {
        ScopeDefinition known = ScopeDefinition.of(plan(shop, RELATED));
        assertThat(hasChanged(RELATED, known)).isFalse();
        shop.plannedTables = 0;
        assertThat(hasChanged(RELATED, known)).isFalse();
        assertThat(shop.plannedTables).isZero();

        for (String ddl : List.of(
                "notes: order>orders",
                "items: order~orders product>products",
                "items: order>orders product",
                "bills: order>orders")) {
            shop.define(ddl);
            assertThat(hasChanged(RELATED, known)).as(ddl).isTrue();
            known = ScopeDefinition.of(TableSelection.plan("shop", entries(RELATED), shop, known, findings)
                    .scope());
            assertThat(hasChanged(RELATED, known)).as(ddl).isFalse();
        }
        assertThat(known.tableNames()).contains("notes", "bills").doesNotContain("products");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            tasks: project milestone?>milestones owner?>users           | `follows: [milestones, users]`
            tasks: project?>projects milestone?>milestones owner?>users | `follows: [milestones, projects, users]`
            tasks: project>projects milestone?>milestones owner>users   | `follows: [projects, users]`
            tasks: project milestone? owner?                            | nothing to follow
            """)
    void aForeignKeyThatChangesATablesOwnersNeedsAnEdit(String ddl, String words) {
        ModelCatalog source = teams();
        ScopeDefinition known =
                ScopeDefinition.parse(ScopeDefinition.of(plan(source, TEAMS)).text());
        source.define(ddl);

        assertThat(watch.hasChanged("shop", entries(TEAMS), source, known)).isTrue();
        TableSelection.plan("shop", entries(TEAMS), source, known, findings);
        assertThat(findings.problems())
                .singleElement()
                .extracting(Exception::getMessage)
                .asString()
                .contains("Cannot go on with tasks", words);

        Findings edited = new Findings();
        TableSelection.plan(
                "shop",
                entries(TEAMS + ", tasks: {follows: {table: projects, join: {project: id}}}"),
                source,
                known,
                edited);
        assertThat(edited.problems()).isEmpty();
    }

    @Test
    void aTableThatWasOnlyReferredToDoesNotBeginToFollow() {
        ModelCatalog source = teams();
        ScopeDefinition known = ScopeDefinition.of(plan(source, RELATED));
        source.define("users: last?>tenants");

        TableSelection.plan("shop", entries(RELATED), source, known, findings);

        assertThat(findings.problems())
                .first()
                .extracting(Exception::getMessage)
                .asString()
                .contains("Cannot go on with users", "`follows: tenants`");
    }

    @Test
    void aNewTableThatCouldTakeOthersRowsIsLeftOut() {
        ModelCatalog source = teams();
        ScopeDefinition known = ScopeDefinition.of(plan(source, TEAMS));
        source.define("hours: task>tasks user>users");
        source.define("settings: user>users");
        source.define("tasks: renamed>projects milestone?>milestones owner?>users");

        TableSelection.Plan plan = TableSelection.plan("shop", entries(TEAMS), source, known, findings);

        assertThat(findings.problems()).isEmpty();
        assertThat(plan.leftOut()).containsOnlyKeys(ModelCatalog.name("hours"));
        assertThat(plan.scope().has(ModelCatalog.name("settings").id())).isTrue();
    }

    @Test
    void theWatchNoticesThatTheKeyOfABareNameIsGone() {
        String tables = "orders: id = 7, items: {follows: orders}";
        ScopeDefinition known = ScopeDefinition.of(plan(shop, tables));
        shop.define("items: order product>products");
        assertThat(hasChanged(tables, known)).isTrue();
    }

    @Test
    void aNewTableThatCannotBePlannedLeavesItsFamilyAlone() {
        ScopeDefinition known = ScopeDefinition.of(plan(shop, RELATED));
        shop.define("secrets: order>orders product>products");
        shop.define("pages: secret>secrets");
        shop.define("scans: blob>orders");
        shop.unreadable.add("secrets");

        TableSelection.Plan plan = TableSelection.plan("shop", entries(RELATED), shop, known, findings);
        assertThat(findings.problems()).isEmpty();
        assertThat(plan.leftOut())
                .containsOnlyKeys(
                        ModelCatalog.name("secrets"), ModelCatalog.name("scans"), ModelCatalog.name("visits"));
        assertThat(ScopeDefinition.of(plan.scope())).isEqualTo(known);
        assertThat(hasChanged(RELATED, known)).isFalse();

        shop.unreadable.clear();
        assertThat(hasChanged(RELATED, known)).isTrue();
        assertThat(TableSelection.newcomers("shop", entries(RELATED), shop, known)
                        .scope()
                        .tables())
                .map(table -> table.name().name())
                .containsExactlyInAnyOrder("secrets", "pages");
    }

    @Test
    void aStartedScopeIsPlannedWithoutTheTablesThatCameSince() {
        ScopeDefinition known = ScopeDefinition.of(plan(shop, RELATED));
        shop.define("bills: order>orders product>products");
        assertThat(ScopeDefinition.of(TableSelection.scopeOf(block(RELATED), shop, known)))
                .isEqualTo(known);
    }

    /** Its links are written out as {@code init --root} does it. */
    @Test
    void anySchemaIsPlannedWithFewQuestionsAndMeansTheSameWrittenOut() {
        for (int seed = 0; seed < 5; seed++) {
            Random random = new Random(seed);
            ModelCatalog source = new ModelCatalog("t0:");
            for (int table = 1; table < 200; table++) {
                source.define("t%d: a%s>t%d b?>t%d"
                        .formatted(
                                table,
                                random.nextInt(4) == 0 ? "?" : "",
                                random.nextInt(Math.min(200, table + 3)),
                                random.nextInt(200)));
            }
            Scope related = plan(source, "t0: id = 42, '*': {related: true}");
            assertThat(related.tables()).hasSizeGreaterThan(150);
            assertThat(source.questions).isEqualTo(3);

            KeyGraph keys = KeyGraph.of(related, source);
            assertThat(References.thatCanDangle(related, keys))
                    .allMatch(key -> key.parent().name().equals("t0"));
            TableRequest plain = new TableRequest("", null, List.of(), List.of());
            String written = related.tables().stream()
                    .map(table -> table.name() + ": " + LinkText.of(source).entry(table, plain, keys))
                    .collect(joining(", "));
            assertThat(ScopeDefinition.of(plan(source, written)).text())
                    .isEqualTo(ScopeDefinition.of(related).text().replaceAll(" @ownership\\S*", ""));
        }
    }

    private static ModelCatalog teams() {
        return new ModelCatalog(
                "tenants:",
                "users:",
                "members: tenant>tenants user>users",
                "projects: tenant>tenants",
                "milestones: project>projects",
                "tasks: project>projects milestone?>milestones owner?>users");
    }

    private boolean hasChanged(String tables, ScopeDefinition known) {
        return watch.hasChanged("shop", entries(tables), shop, known);
    }

    private Scope plan(ModelCatalog source, String tables) {
        TableSelection.Plan plan = TableSelection.plan("shop", entries(tables), source, null, findings);
        findings.throwFirstProblem();
        assertThat(plan.complete()).isTrue();
        return plan.scope();
    }

    private List<TableRequest> entries(String tables) {
        return block(tables).tables();
    }

    private PipelineScope block(String tables) {
        try {
            return PipelineFile.read(Files.writeString(folder.resolve("pipeline.yaml"), """
                    name: shop
                    source: {url: "postgres://app@localhost/shop"}
                    scopes:
                      one: {backup: {path: backup}, tables: {%s}}
                    """.formatted(tables)))
                    .scopes()
                    .get(0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<String> describe(Scope scope) {
        return scope.tables().stream()
                .map(table -> !table.isLinked()
                        ? table.name().toString()
                        : "%s %s %s"
                                .formatted(
                                        table.name(),
                                        table.membership().start(),
                                        table.membership().family().into(table.name()).stream()
                                                .map(link -> link.toString().split(" ", 2)[1]
                                                        + (link.trusted() ? " trusted" : "")
                                                        + (link.unique() ? " unique" : ""))
                                                .sorted()
                                                .toList()))
                .toList();
    }
}
