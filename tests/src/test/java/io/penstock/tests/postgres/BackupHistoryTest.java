package io.penstock.tests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.Folders;
import io.penstock.tests.support.Backups;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.DuckDb;
import io.penstock.tests.support.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What {@code backup changes}, {@code backup export} and {@code restore --missing-only} make of the harder things that happen to a table. */
class BackupHistoryTest extends PostgresFixture {
    @Test
    void aRecopyShowsOnlyItsDifferenceAndATruncateEachRow() {
        source.execute("""
                CREATE TABLE orders (id integer PRIMARY KEY, r text); CREATE TABLE other (id integer PRIMARY KEY);
                INSERT INTO orders VALUES (1, 'EU'), (2, 'UK'), (3, 'UK'), (4, 'US')
                """);
        sync.table("orders", "r IN ('EU', 'UK')")
                .wholeTable("other")
                .withoutTarget()
                .backup(Map.of())
                .start()
                .catchUp();
        source.execute("ALTER TABLE orders ADD n integer DEFAULT 7");
        sync.catchUp();
        source.execute("UPDATE orders SET n = 8 WHERE id = 1");
        sync.catchUp().stop();
        // More rows are gone than are unchanged, so the backup has a truncate and all of the new rows.
        sync.table("orders", "r IN ('EU', 'US')").start().catchUp();
        source.execute("TRUNCATE orders");
        sync.catchUp().stop();
        Backups.succeed("compact", sync.backupPath());

        assertThat(history())
                .containsExactly(
                        "update {id:1,r:EU,n:7} {id:1,r:EU,n:8}",
                        "insert null {id:4,r:US,n:7}",
                        "delete {id:2,r:UK,n:7} null",
                        "delete {id:3,r:UK,n:7} null",
                        "truncate {id:1,r:EU,n:8} null",
                        "truncate {id:4,r:US,n:7} null");

        String truncate = Backups.succeed("changes", sync.backupPath(), "--table", "orders", "--op", "truncate")
                .at("/0/commit")
                .asText();
        source.execute("""
                CREATE TABLE audit (id integer);
                CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO audit VALUES (NEW.id); RETURN NEW; END $$;
                CREATE TRIGGER noted AFTER INSERT ON orders FOR EACH ROW EXECUTE FUNCTION note()
                """);
        assertThat(putBack(source, "--before-commit", truncate).lastLine()).isEqualTo("Inserted 2 rows.");
        assertThat(source.rows("orders", "*", "true")).containsExactly("(1,EU,8)", "(4,US,7)");
        assertThat(source.query("SELECT id FROM audit ORDER BY id")).containsExactly("1", "4");
    }

    @Test
    void noRowIsPutBackThatWouldBeAWrongOne() {
        source.execute("""
                CREATE TABLE users (id integer PRIMARY KEY, email text CHECK (email IN ('ada@real.example', 'bo@real.example')));
                CREATE TABLE cards (id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY, pin text DEFAULT 'default pin');
                CREATE TABLE notes (text text); CREATE TABLE "odd/name" (id integer PRIMARY KEY, seen timestamp, opens time, tag uuid, price numeric, tiny numeric);
                INSERT INTO users VALUES (1, 'ada@real.example'); INSERT INTO cards (pin) VALUES ('1234');
                INSERT INTO "odd/name" VALUES (1, '2026-01-01', '24:00', '00000000-0000-0000-0000-000000000001', 97.5, 1e-19), (2, 'infinity', '08:30', NULL, 100.00, 1)
                """);
        sync.maskKey("a key that is long enough for masks")
                .table("users", Map.of("mask", Map.of("email", "email")))
                .table("cards", Map.of("exclude", List.of("pin")))
                .table("notes", Map.of("copy-only", true))
                .wholeTable("odd/name")
                .backup(Map.of())
                .start()
                .catchUp()
                .stop();
        source.execute("DELETE FROM users; DELETE FROM cards");

        assertThat(putBack(source, "--force").lastLine())
                .startsWith("TARGET_IS_SOURCE: ")
                .contains("masked values");
        assertThat(putBack(source, "--tables", "notes").lastLine()).startsWith("NO_USABLE_KEY: ");
        assertThat(putBack(source, "--tables", "cards").lastLine())
                .startsWith("NEEDS_CONSENT: ")
                .contains("left pin out");
        assertThat(putBack(target, "--tables", "cards").lastLine())
                .startsWith("NEEDS_CONSENT: ")
                .contains("keeps those tables equal");
        assertThat(putBack(source, "--replace").lastLine()).startsWith("BAD_COMMAND: ");
        assertThat(putBack(source, "--tables", "cards", "--force").lastLine()).isEqualTo("Inserted 1 row.");
        assertThat(source.rows("cards", "*", "true")).containsExactly("(1,\"default pin\")");
        assertThat(source.query("SELECT id FROM users")).isEmpty();
        assertThat(Backups.each(Backups.manifest(sync.backupPath(), 0).at("/parts/structure"))
                        .map(part -> Folders.read(Path.of(sync.backupPath(), part.asText())))
                        .collect(Collectors.joining()))
                .contains("users_email_check")
                .doesNotContain("real.example", "default pin");

        Path export = sync.file().resolveSibling("export");
        assertThat(Cli.runHere("backup", "export", sync.backupPath(), "--to", export)
                        .output())
                .contains("seen is text", "tiny is text", "notes: 0 rows");
        try (DuckDb duckDb = new DuckDb(export)) {
            assertThat(duckDb.query(
                            "SELECT concat_ws('|', seen, opens, tag) FROM $files ORDER BY id",
                            List.of("odd%2Fname/*.parquet")))
                    .containsExactly(
                            "2026-01-01 00:00:00|24:00:00|00000000-0000-0000-0000-000000000001", "infinity|08:30:00");
            assertThat(duckDb.query(
                            "SELECT max(price) = 100 AND sum(price) = 197.5 AND min(tiny) = '0.0000000000000000001' FROM $files",
                            List.of("odd%2Fname/*.parquet")))
                    .containsExactly("true");
            assertThat(duckDb.query("SELECT count(text) FROM $files", List.of("notes/*.parquet")))
                    .containsExactly("0");
        }
    }

    private List<String> history() {
        return Backups.each(Backups.succeed("changes", sync.backupPath(), "--table", "orders"))
                .map(change -> "%s %s %s"
                        .formatted(change.get("op"), change.get("before"), change.get("after"))
                        .replace("\"", ""))
                .toList();
    }

    private Cli.Result putBack(TestDatabase into, Object... options) {
        return Cli.runHere(Stream.concat(
                        Stream.of("restore", sync.backupPath(), "--target", into.url(), "--missing-only"),
                        Stream.of(options))
                .toArray());
    }
}
