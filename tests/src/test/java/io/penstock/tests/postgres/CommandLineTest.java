package io.penstock.tests.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.penstock.tests.servers.PostgresServer;
import io.penstock.tests.support.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A pipeline's life, through {@code ./penstock}. */
class CommandLineTest extends PostgresFixture {
    @Test
    @Tag("long")
    void aRowTooLargeForTheHeapIsNamed() {
        source.execute(
                "CREATE TABLE large (id integer PRIMARY KEY, big text); INSERT INTO large VALUES (7, repeat('x', 70000000))");
        sync.wholeTable("large");

        try (Cli small = Cli.start(Map.of("PENSTOCK_JAVA_OPTS", "-Xmx256m"), "run", sync.file())) {
            assertThat(small.awaitExit().lastLine())
                    .startsWith("ROW_TOO_LARGE: ")
                    .contains("(id)=(7)");
        }
        sync.start().catchUp().assertTargetEqualsSource();
    }

    @Test
    void theFirstPipelineIsCheckedRunStoppedResumedAndRemoved(@TempDir Path folder) throws IOException {
        source.execute("""
                CREATE TABLE tenants (id integer PRIMARY KEY); INSERT INTO tenants VALUES (42), (7);
                CREATE TABLE countries (code text PRIMARY KEY);
                CREATE TABLE customers (id integer PRIMARY KEY, tenant integer NOT NULL REFERENCES tenants, card_number text);
                INSERT INTO customers VALUES (1, 42, '4111'), (2, 7, '4242');
                CREATE TABLE orders (id integer PRIMARY KEY, customer integer NOT NULL REFERENCES customers); INSERT INTO orders VALUES (1, 1), (2, 2)
                """);
        String role = newRole("SUPERUSER");
        Map<String, String> environment = Map.of("SHOP_PASSWORD", PASSWORD);
        Path file = Files.writeString(folder.resolve("pipeline.yaml"), firstPipeline(role));

        assertThat(run(environment, "check", file).output())
                .contains("create the table public.customers", "follows public.customers", "No problems");
        assertThat(source.query("SELECT pubname FROM pg_publication")).isEmpty();
        assertThat(run(environment, "status", file).output()).contains("not-started");

        try (Cli job = Cli.start(environment, "run", file)) {
            job.awaitWhileRunning("it is live", () -> job.output().contains("live: "));
            source.execute("UPDATE orders SET customer = 3 - customer");
            job.awaitWhileRunning(
                    "the rows have moved",
                    () -> target.query("SELECT id FROM orders").equals(List.of("2")));

            JsonNode status = new ObjectMapper()
                    .readTree(run(environment, "status", file, "--json", "--max-lag", "1h")
                            .output());
            assertThat(List.of("phase", "reading", "copiedRows", "movedIn", "movedOut").stream()
                            .map(field -> status.get(field).asText()))
                    .containsExactly("live", "true", "3", "1", "1");
            assertThat(status.get("retainedLogBytes").isNumber()).isTrue();

            Cli.Result stopped = job.terminate();
            assertThat(stopped.exitCode()).isZero();
            assertThat(stopped.lastLine()).matches("\\S+Z Stopped with the savepoint .*");
        }
        try (Cli late = Cli.start(environment, "status", file, "--max-lag", "1ms")) {
            assertThat(late.awaitExit().exitCode()).isEqualTo(1);
        }

        source.execute("INSERT INTO orders VALUES (3, 1)");
        assertThat(run(environment, "run", file, "--until-caught-up").output()).containsPattern("^\\S+Z Resuming");
        assertThat(target.rows("orders", "*", "true")).containsExactly("(2,1)", "(3,1)");
        assertThat(target.rows("customers", "*", "true")).containsExactly("(1,42)");
        assertNoSecretIn(folder.resolve(".penstock"));

        run(environment, "remove", file);
        assertThat(
                        source.query(
                                "SELECT pubname FROM pg_publication UNION SELECT slot_name FROM pg_replication_slots WHERE database = current_database()"))
                .isEmpty();
        assertThat(target.query("SELECT name FROM penstock.progress")).isEmpty();
        assertThat(target.query("SELECT id FROM orders")).hasSize(2);

        Path backup = folder.resolve("backup");
        assertThat(run(environment, "backup", "verify", backup).output()).startsWith("The backup is whole.");
        Files.move(backup, folder.resolve("old backup"));
        target.execute("TRUNCATE tenants, customers, orders");
        assertThat(run(environment, "run", file, "--until-caught-up").output()).containsPattern("^\\S+Z Starting");
        assertThat(target.query("SELECT id FROM orders")).hasSize(2);
    }

    @Test
    void theDemoMovesRowsRestoresThemAndRefusesDamage() {
        Cli.Result demo = Cli.run("demo");

        assertThat(demo.exitCode()).as(demo.output()).isZero();
        assertThat(demo.output()
                        .lines()
                        .filter(line -> line.contains("items ("))
                        .map(line -> line.replaceFirst(".*quantity\\) +", "")))
                .containsExactly(
                        "(1,kettle,2) (1,mug,12) (2,mug,40) (2,teapot,6) (3,tray,5)",
                        "(1,kettle,2) (1,mug,12)",
                        "(1,kettle,2) (1,mug,12) (2,mug,40) (2,teapot,6)",
                        "(2,mug,40) (2,teapot,6)",
                        "(2,mug,40) (2,teapot,6)");
        assertThat(demo.output())
                .doesNotContain("DIFFERENT")
                .containsSubsequence(
                        "The target",
                        "products  2 of 4 rows, equal",
                        "The restored database",
                        "products  2 of 4 rows, equal",
                        "BACKUP_DAMAGED: ",
                        "The last good restore point is window");
    }

    private String firstPipeline(String role) throws IOException {
        String page = Files.readString(Cli.HOME.resolve("docs/first-pipeline.md"));
        int start = page.indexOf("name: tenant-42");
        PostgresServer server = source.server();
        return page.substring(start, page.indexOf("```", start))
                .replaceFirst(
                        "postgres://\\S+/shop\\b",
                        "postgres://%s@%s:%d/%s".formatted(role, server.host(), server.port(), source.name()))
                .replaceFirst("postgres://\\S+/shop_42", Matcher.quoteReplacement(urlAs(role, target)));
    }

    private static Cli.Result run(Map<String, String> environment, Object... arguments) {
        try (Cli cli = Cli.start(environment, arguments)) {
            Cli.Result result = cli.awaitExit();
            assertThat(result.exitCode()).as(result.output()).isZero();
            return result;
        }
    }

    private static void assertNoSecretIn(Path state) throws IOException {
        try (Stream<Path> files = Files.walk(state)) {
            List<Path> all = files.filter(Files::isRegularFile).toList();
            assertThat(all)
                    .anyMatch(file ->
                            file.endsWith("penstock.log") && file.toFile().length() > 0)
                    .anyMatch(file -> file.endsWith("_metadata"));
            for (Path file : all) {
                assertThat(new String(Files.readAllBytes(file), UTF_8).contains(PASSWORD))
                        .as("%s holds the password", file)
                        .isFalse();
            }
        }
    }
}
