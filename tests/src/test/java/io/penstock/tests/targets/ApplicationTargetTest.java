package io.penstock.tests.targets;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.MysqlServer;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.PostgresDatabase;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The application's own migrations have made the target, and its installer has seeded it. */
class ApplicationTargetTest extends TargetFixture {
    private static final String SHARED = """
            CREATE TABLE accounts (id %1$s PRIMARY KEY, region varchar(8) NOT NULL, email varchar(40) NOT NULL UNIQUE, big text,
              shout varchar(40) GENERATED ALWAYS AS (upper(email)) STORED);
            CREATE TABLE posts (id %1$s PRIMARY KEY, account integer NOT NULL, parent integer, score integer CHECK (score >= 0),
              FOREIGN KEY (account) REFERENCES accounts (id) %2$s, FOREIGN KEY (parent) REFERENCES posts (id));
            CREATE TABLE audit (note varchar(60));
            CREATE VIEW authors AS SELECT email FROM accounts JOIN posts ON posts.account = accounts.id
            """;

    @Test
    void onPostgres() throws IOException {
        between(PostgresDatabase.source(Servers.sharedPostgres()), PostgresDatabase.target(Servers.sharedPostgres()));
        String schema = SHARED.formatted(
                "integer GENERATED ALWAYS AS IDENTITY", "ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED");
        source.execute(schema + "; ALTER TABLE accounts ALTER big SET STORAGE EXTERNAL");
        target.execute(schema + """
                ; ALTER TABLE posts ADD arrival serial;
                CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                  INSERT INTO audit VALUES ('it''s -- new'); NEW.big = 'edited'; RETURN NEW; END $$;
                CREATE TRIGGER note BEFORE INSERT ON accounts FOR EACH ROW EXECUTE FUNCTION note();
                CREATE RULE keep AS ON DELETE TO posts DO INSTEAD NOTHING
                """);

        takeOver("USAGE ON SEQUENCE");
    }

    @Test
    void onMysql() throws IOException {
        onMysqlFamily(Servers.sharedMysql());
    }

    @Test
    @Tag("long")
    void onMariaDb() throws IOException {
        onMysqlFamily(Servers.sharedMariaDb());
    }

    private void onMysqlFamily(MysqlServer server) throws IOException {
        between(MysqlDatabase.source(server), MysqlDatabase.target(server));
        source.execute(SHARED.formatted("integer AUTO_INCREMENT", "") + "; SET binlog_row_image = 'NOBLOB'");
        target.execute(SHARED.formatted("integer AUTO_INCREMENT", "ON DELETE CASCADE"));
        ((MysqlDatabase) target)
                .inOwnSession(
                        "ALTER TABLE posts ADD arrival integer NOT NULL DEFAULT 1",
                        """
                CREATE TRIGGER note BEFORE INSERT ON accounts FOR EACH ROW BEGIN -- It's a comment.
                  INSERT INTO audit VALUES ('it''s -- new'); # So is this.
                END""",
                        "CREATE TRIGGER edit BEFORE INSERT ON accounts FOR EACH ROW FOLLOWS note SET NEW.big = 'edited'");

        takeOver("IF @penstock IS NULL");
    }

    private void takeOver(String expectedFix) throws IOException {
        target.execute(
                "INSERT INTO accounts (region, email) VALUES ('EU', 'b@x'), ('EU', 'admin@x'); INSERT INTO posts (account) VALUES (1), (2), (2), (2); DELETE FROM audit");
        source.execute("""
                INSERT INTO accounts (region, email, big) VALUES ('EU', 'a@x', repeat('a', 9000)), ('EU', 'b@x', repeat('b', 9000)), ('US', 'c@x', repeat('c', 9000));
                INSERT INTO posts (account, parent, score) VALUES (1, NULL, 1), (2, 1, 2), (3, 2, 3)
                """);
        sync.table("accounts", "region = 'EU'").wholeTable("posts");
        useBareAccount();
        List<String> fixes = applyFixes();
        assertThat(fixes).anyMatch(fix -> fix.contains(expectedFix));
        assertNoSuperuser(fixes);
        assertThat(Cli.runHere("check", sync.file()).lastLine())
                .startsWith("TARGET_NOT_EMPTY")
                .contains("--replace");

        sync.startReplacing().catchUp();
        assertSameRows();
        // Two rows swap their unique values, a parent leaves without its child, and another comes in.
        source.execute(
                "UPDATE accounts SET email = 't@x' WHERE id = 1; UPDATE accounts SET email = 'a@x' WHERE id = 2; UPDATE accounts SET email = 'b@x' WHERE id = 1");
        sync.catchUp();
        assertSameRows();
        source.execute(
                "UPDATE accounts SET region = CASE id WHEN 1 THEN 'US' ELSE 'EU' END; DELETE FROM posts WHERE id = 3");
        sync.catchUp().stop();
        assertSameRows();

        String lineage = sync.progress().lineage();
        assertThat(sync.startReplacing().catchUp().progress().lineage())
                .as("with state, it resumes")
                .isEqualTo(lineage);
        assertThat(target.query("SELECT email FROM authors")).containsExactly("a@x");
        assertThat(target.query("SELECT note FROM audit")).isEmpty();
        target.execute("INSERT INTO accounts (id, region, email) %s VALUES (9, 'EU', 'own@x')"
                .formatted(target instanceof PostgresDatabase ? "OVERRIDING SYSTEM VALUE" : ""));
        assertThat(target.query("SELECT note FROM audit")).containsExactly("it's -- new");
        assertThat(target.value("SELECT big FROM accounts WHERE id = 9")).isEqualTo("edited");
    }

    private void assertSameRows() {
        assertThat(sync.difference("accounts", "*")).isEmpty();
        assertThat(target.rows("posts", "id, account, parent, score", "1 = 1"))
                .isEqualTo(sync.expectedRows("posts", "id, account, parent, score"));
    }
}
