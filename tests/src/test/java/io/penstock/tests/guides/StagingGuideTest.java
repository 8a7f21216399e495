package io.penstock.tests.guides;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.Folders;
import io.penstock.tests.support.Cli;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** On a few rows. DjangoStagingTest runs the same file under the real project. */
@Tag("long")
class StagingGuideTest extends GuideFixture {
    private static final String PROJECT = """
            CREATE TABLE tenants (id int PRIMARY KEY, name text);
            CREATE TABLE auth_user (id int PRIMARY KEY, username text, email text, first_name text, last_name text, password text);
            CREATE TABLE auth_group (id int PRIMARY KEY, name text);
            CREATE TABLE auth_user_groups (id int PRIMARY KEY, user_id int NOT NULL REFERENCES auth_user, group_id int NOT NULL REFERENCES auth_group);
            CREATE TABLE tracker_membership (id int PRIMARY KEY, tenant_id int NOT NULL REFERENCES tenants, user_id int NOT NULL REFERENCES auth_user);
            CREATE TABLE tracker_folder (id int PRIMARY KEY, tenant_id int REFERENCES tenants, parent_id int REFERENCES tracker_folder);
            CREATE TABLE tracker_ticket (id int PRIMARY KEY, folder_id int NOT NULL REFERENCES tracker_folder, title text);
            CREATE TABLE django_migrations (id int PRIMARY KEY, app text);
            CREATE TABLE django_admin_log (id int PRIMARY KEY, message text);
            CREATE TABLE django_session (id int PRIMARY KEY, data text);
            INSERT INTO tenants VALUES (1, 'Private One'), (2, 'Private Two');
            INSERT INTO auth_user SELECT n, 'Private' || n, 'Private' || n || '@mail.test', 'Private', 'Private', 'Private' FROM generate_series(1, 2) n;
            INSERT INTO auth_group VALUES (1, 'staff');
            INSERT INTO auth_user_groups VALUES (1, 1, 1), (2, 2, 1);
            INSERT INTO tracker_membership VALUES (1, 1, 1), (2, 2, 2);
            INSERT INTO tracker_folder VALUES (1, 1, NULL), (2, 2, NULL), (3, NULL, 1);
            INSERT INTO tracker_ticket VALUES (1, 3, 'leak'), (2, 2, 'drip');
            INSERT INTO django_migrations VALUES (1, 'tracker');
            INSERT INTO django_admin_log VALUES (1, 'Private');
            INSERT INTO django_session VALUES (1, 'Private')""";

    private static final String ITS_TICKETS = "folder_id IN (1, 3)";

    StagingGuideTest() {
        super("staging.md");
    }

    @Test
    void aMaskedCopyIsRefreshedAndThenKeptLive() {
        source.execute(PROJECT);
        String reader = reader("");
        String production = server.url(source.name(), reader, PASSWORD);
        String staging = server.url(target.name(), fullWriter(), PASSWORD);
        Path file = guide.save("staging.yaml");
        String key = Guide.succeeded(guide.shell(guide.take("sh", "export MASK_KEY") + " && printf %s \"$MASK_KEY\"")
                .awaitExit());
        guide.export("PRODUCTION_URL", production)
                .export("STAGING_URL", staging)
                .export("MASK_KEY", key);

        guide.run("copy staging.yaml --dry-run");
        assertThat(target.query("SELECT tablename FROM pg_tables WHERE schemaname = 'public'"))
                .isEmpty();

        guide.run("copy");
        assertMaskedHundredth();
        List<String> users = target.rows("auth_user", "*", ALL);

        target.execute("UPDATE tracker_ticket SET title = 'a test'");
        source.execute(
                "INSERT INTO tracker_ticket VALUES (3, 1, 'rust'); ALTER TABLE auth_user ADD passport text DEFAULT 'Private'");
        Path variables = Folders.write(
                guide.path("staging.env"),
                "export PRODUCTION_URL='%s'\nexport STAGING_URL='%s'\nexport MASK_KEY='%s'\n"
                        .formatted(production, staging, key));
        String nightly = guide.replace("/etc/staging.env", variables)
                .replace("/opt/penstock/penstock", guide.path("penstock"))
                .replace("/srv/staging/staging.yaml", file)
                .take("crontab", "0 3 * * *")
                .split("\\s+", 6)[5];
        // Cron has neither the user's variables nor their directory.
        Guide.succeeded(guide.shell("unset PRODUCTION_URL STAGING_URL MASK_KEY && cd / && " + nightly)
                .awaitExit());
        assertMaskedHundredth();
        assertThat(target.rows("auth_user", "*", ALL)).isEqualTo(users);

        source.execute("ALTER ROLE %s REPLICATION; CREATE PUBLICATION penstock_staging FOR TABLE %s"
                .formatted(
                        reader,
                        String.join(
                                ", ", source.query("SELECT tablename FROM pg_tables WHERE schemaname = 'public'"))));
        guide.run("remove");
        Cli job = guide.start("run");
        awaitLive(job);
        source.execute("INSERT INTO tracker_ticket VALUES (4, 1, 'noise'), (5, 2, 'smell')");
        awaitRows(job, "tracker_ticket", "*", ITS_TICKETS);
        assertMaskedHundredth();
        assertThat(target.rows("auth_user", "*", ALL)).isEqualTo(users);
        Guide.succeeded(job.terminate());
        guide.assertFollowedToTheEnd();
    }

    private void assertMaskedHundredth() {
        assertTargetHolds(Map.of(
                "tracker_membership", "tenant_id = 1",
                "tracker_folder", "id IN (1, 3)",
                "tracker_ticket", ITS_TICKETS,
                "auth_user_groups", "user_id = 1",
                "auth_group", ALL,
                "django_migrations", ALL,
                "django_admin_log", "false",
                "django_session", "false"));
        for (String masked : List.of("tenants", "auth_user")) {
            assertThat(target.rows(masked, "*", ALL))
                    .singleElement()
                    .asString()
                    .startsWith("(1,")
                    .doesNotContain("Private");
        }
    }
}
