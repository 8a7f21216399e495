package io.penstock.tests.targets;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.Django;
import io.penstock.tests.servers.Folders;
import io.penstock.tests.servers.PostgresServer;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.TableContents;
import io.penstock.tests.support.TestDatabase;
import io.penstock.tests.support.Wait;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** One tenant of a Django project moves to a database of its own, as docs/move-a-tenant.md describes. */
@Tag("long")
class DjangoTenantTest extends TargetFixture {
    private static final String TABLES = """
            tenants: {where: id = 1, related: true}
            "*": {related: true}
            tracker_folder: {follows: [tenants, tracker_folder], related: true}
            auth_user: {follows: tracker_membership, related: true}
            tracker_membership: {follows: tenants}
            tracker_comment: {follows: tracker_ticket, related: true}
            django_migrations:
            django_content_type:
            auth_permission:
            auth_group:
            auth_group_permissions:
            django_session: "false"
            """;

    private static final String FOLDERS = """
            WITH RECURSIVE tree AS (SELECT id FROM tracker_folder WHERE tenant_id = 1
                UNION SELECT child.id FROM tracker_folder AS child JOIN tree ON child.parent_id = tree.id)
            SELECT id FROM tree""";
    private static final String TICKETS = "SELECT id FROM tracker_ticket WHERE folder_id IN (%s)".formatted(FOLDERS);
    private static final String MEMBERS = "SELECT user_id FROM tracker_membership WHERE tenant_id = 1";
    private static final String WRITERS = """
            SELECT reporter_id FROM tracker_ticket WHERE id IN (%1$s)
            UNION SELECT author_id FROM tracker_comment WHERE ticket_id IN (%1$s)""".formatted(TICKETS);

    /** The tenant's rows in each table, but for those that are taken whole. */
    private static final Map<String, String> TENANT = Map.ofEntries(
            Map.entry("tenants", "id = 1"),
            Map.entry("tracker_plan", "name IN (SELECT plan_id FROM tenants WHERE id = 1)"),
            Map.entry("tracker_membership", "tenant_id = 1"),
            Map.entry("tracker_label", "tenant_id = 1"),
            Map.entry("tracker_folder", "id IN (%s)".formatted(FOLDERS)),
            Map.entry("tracker_ticket", "id IN (%s)".formatted(TICKETS)),
            Map.entry("tracker_ticket_labels", "ticket_id IN (%s)".formatted(TICKETS)),
            Map.entry("tracker_comment", "ticket_id IN (%s)".formatted(TICKETS)),
            Map.entry("auth_user", "id IN (%s UNION %s)".formatted(MEMBERS, WRITERS)),
            Map.entry("auth_user_groups", "user_id IN (%s)".formatted(MEMBERS)),
            Map.entry("auth_user_user_permissions", "user_id IN (%s)".formatted(MEMBERS)),
            Map.entry("django_admin_log", "user_id IN (%s)".formatted(MEMBERS)),
            Map.entry("django_session", "false"));

    private static final String FOREIGN_KEYS =
            "SELECT conrelid::regclass || ' ' || pg_get_constraintdef(oid) FROM pg_constraint WHERE contype = 'f'";

    @Test
    void aTenantMovesUnderLoadAndTheProjectRunsOnTheTarget() throws IOException {
        between(PostgresDatabase.source(Servers.sharedPostgres()), PostgresDatabase.target(Servers.sharedPostgres()));
        Django.TRACKER.run(source, "install");
        sync.tables(TABLES).onTarget("create", "full");
        assertThat(check().replace("leave out the owners, grants and database settings", ""))
                .doesNotContain("Left out", "leave out", "Can dangle");

        moveUnderLoad();

        Map<String, TableContents> expected = tenantAtSource();
        TableContents.assertHeldBy(target, expected);
        assertThat(target.query(FOREIGN_KEYS)).containsExactlyInAnyOrderElementsOf(source.query(FOREIGN_KEYS));
        PostgresDatabase restored = dumpAndRestore((PostgresDatabase) target);
        TableContents.assertHeldBy(restored, expected);
        restored.release();

        Django.TRACKER.run(target, "work");
        assertThat(target.number("SELECT id FROM tracker_ticket WHERE title = 'after the move'"))
                .isGreaterThan(source.number("SELECT max(id) FROM (%s) AS moved".formatted(TICKETS)));
    }

    private void moveUnderLoad() {
        try (Cli load = Django.TRACKER.start(source, "load");
                Cli run = Cli.start("run", sync.file())) {
            run.awaitWhileRunning("it is live", () -> run.output().contains("live: "));
            long goal = newestTicket(source) + 300;
            load.awaitWhileRunning("more tickets arrive", () -> {
                assertThat(run.isAlive()).as(run::output).isTrue();
                assertNoStrayRowsWhileLive();
                return newestTicket(target) > goal;
            });
            assertThat(succeeding("verify")).contains("The target equals the source");
            assertThat(load.isAlive()).as(load::output).isTrue();
            load.kill();
            Django.TRACKER.run(source, "grow");

            long last = newestTicket(source);
            try (Cli others = Django.TRACKER.start(source, "load_others")) {
                others.awaitWhileRunning("the other tenants go on", () -> newestTicket(source) > last + 1);
                assertThat(succeeding("cutover"))
                        .contains("The target is ready")
                        .doesNotContain("Dangling");
                assertThat(others.isAlive()).as(others::output).isTrue();
            }
            assertThat(run.awaitExit().exitCode()).as(run::output).isZero();
        }
    }

    /** Of a subtree that has left or is arriving, no part may show without the rest of the way to its tenant. */
    private void assertNoStrayRowsWhileLive() {
        String strays = TENANT.entrySet().stream()
                .map(table ->
                        "SELECT '%1$s' FROM %1$s WHERE (%2$s) IS NOT TRUE".formatted(table.getKey(), table.getValue()))
                .collect(Collectors.joining(" UNION "));
        assertThat(target.query("SELECT strays.* FROM (%s) AS strays, penstock.progress WHERE phase = 'live'"
                        .formatted(strays)))
                .as("tables with rows that are not the tenant's")
                .isEmpty();
    }

    private Map<String, TableContents> tenantAtSource() {
        Map<String, TableContents> contents = new TreeMap<>();
        for (String table : source.query("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")) {
            contents.put(table, TableContents.of(source, table, TENANT.getOrDefault(table, "true")));
        }
        TENANT.keySet()
                .forEach(table -> assertThat(source.number("SELECT count(*) FROM " + table))
                        .as("rows of %s, of which some must stay behind", table)
                        .isGreaterThan(contents.get(table).rows().size()));
        assertThat(contents.keySet().stream()
                        .filter(table -> contents.get(table).rows().isEmpty()))
                .containsExactly("django_session");
        return contents;
    }

    private static PostgresDatabase dumpAndRestore(PostgresDatabase database) throws IOException {
        PostgresDatabase fresh = PostgresDatabase.target(database.server());
        Path folder = Folders.createTemporary("penstock-dump-");
        try {
            String dump = folder.resolve("tenant.dump").toString();
            runClient(database.server(), "pg_dump", "-Fc", "-f", dump, database.name());
            runClient(database.server(), "pg_restore", "--exit-on-error", "-d", fresh.name(), dump);
        } finally {
            Folders.delete(folder);
        }
        return fresh;
    }

    private static void runClient(PostgresServer server, String program, String... arguments) throws IOException {
        Process client = server.client(program, arguments);
        Wait.until(program + " ends", () -> !client.isAlive());
        assertThat(new String(client.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
                .isEmpty();
        assertThat(client.exitValue()).isZero();
    }

    private static long newestTicket(TestDatabase database) {
        return database.number("SELECT coalesce(max(id), 0) FROM tracker_ticket");
    }
}
