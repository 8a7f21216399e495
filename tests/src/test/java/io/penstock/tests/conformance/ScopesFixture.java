package io.penstock.tests.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.penstock.tests.servers.Folders;
import io.penstock.tests.servers.TcpProxy;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Restore;
import io.penstock.tests.support.TableContents;
import io.penstock.tests.support.TestDatabase;
import io.penstock.tests.support.Wait;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A pipeline file with scopes, over the tables orders and products, and the command line. */
public abstract class ScopesFixture extends RevisionFixture {
    protected final Map<String, Tenant> scopes = new LinkedHashMap<>();
    protected final Map<String, Object> flink =
            new LinkedHashMap<>(Map.of("execution.checkpointing.interval", "500 ms"));
    /** By the name of a backup's folder. */
    protected final Map<String, Integer> changesInAWindow = new HashMap<>();

    protected final Set<String> withoutProducts = new HashSet<>();
    protected Path folder;
    private String written = "";
    private final Map<TestDatabase, TcpProxy> proxies = new HashMap<>();

    /** A scope. Its target is null if it has none, and its backup is the name of a folder, or null. */
    protected record Tenant(String where, TestDatabase target, String backup) {}

    @BeforeEach
    void createFolder() {
        folder = Folders.createTemporary("penstock scopes ");
    }

    @AfterEach
    void deleteFolder() {
        proxies.values().forEach(TcpProxy::close);
        Folders.delete(folder);
    }

    /** The file reaches that scope's target through it from now on. */
    protected TcpProxy proxyFor(String scope) {
        return proxies.computeIfAbsent(
                targetOf(scope),
                database -> new TcpProxy(URI.create(database.url()).getPort(), Duration.ZERO));
    }

    protected TestDatabase targetOf(String scope) {
        return scopes.get(scope).target();
    }

    protected Cli startUntil(String words) {
        Cli run = Cli.start("run", file());
        try {
            awaitOutput(run, words);
            return run;
        } catch (RuntimeException | AssertionError e) {
            run.close();
            throw e;
        }
    }

    protected static void awaitOutput(Cli run, String words) {
        Wait.patiently("the run says so")
                .failFast(() -> assertThat(run.isAlive()).as(run::output).isTrue())
                .untilAsserted(() -> assertThat(run.output()).contains(words));
    }

    /** Runs a command on the file, and returns what it prints. */
    protected String succeed(String command, String... options) {
        Cli.Result result = command(command, options);
        assertThat(result.exitCode()).as(result.output()).isZero();
        return result.output();
    }

    protected Cli.Result command(String command, String... options) {
        Object[] arguments =
                Stream.concat(Stream.of(command, file()), Stream.of(options)).toArray();
        return command.equals("run") ? Cli.run(arguments) : Cli.runHere(arguments);
    }

    protected JsonNode status(String... options) {
        String output = command(
                        "status",
                        Stream.concat(Stream.of("--json"), Stream.of(options)).toArray(String[]::new))
                .output();
        try {
            return new ObjectMapper().readTree(output);
        } catch (IOException e) {
            throw new AssertionError(output, e);
        }
    }

    protected long copiedRows(String scope) {
        return status("--scope", scope).get("copiedRows").asLong(-1);
    }

    protected String catchUp(String... options) {
        String output = succeed(
                "run",
                Stream.concat(Stream.of("--until-caught-up"), Stream.of(options))
                        .toArray(String[]::new));
        assertScopesEqualSource();
        return output;
    }

    protected void awaitEqual(Cli run, String... names) {
        Wait.patiently("the targets have it all")
                .failFast(() -> assertThat(run.isAlive()).as(run::output).isTrue())
                .untilAsserted(() -> Stream.of(names).forEach(this::assertEqualsSource));
    }

    protected void assertScopesEqualSource() {
        scopes.keySet().stream().filter(scope -> targetOf(scope) != null).forEach(this::assertEqualsSource);
    }

    protected void assertEqualsSource(String scope) {
        TableContents.assertHeldBy(targetOf(scope), expected(scope));
    }

    protected void assertBackupEqualsSource(String scope) {
        TestDatabase restored = newTarget();
        new Restore(folder.resolve(scopes.get(scope).backup()), restored).run();
        TableContents.assertHeldBy(restored, expected(scope));
    }

    /** A scope with an empty name is written without {@code scopes}. */
    protected Path file() {
        source.announceTables();
        Map<String, Object> blocks = new LinkedHashMap<>();
        scopes.forEach((name, scope) -> blocks.put(name, block(name, scope)));
        Map<String, Object> keys =
                new LinkedHashMap<>(Map.of("name", sync.name(), "source", Map.of("url", source.url()), "flink", flink));
        keys.putAll(scopes.containsKey("") ? block("", scopes.get("")) : Map.of("scopes", blocks));
        String text = new ObjectMapper().valueToTree(keys).toPrettyString();
        Path file = folder.resolve("pipeline.yaml");
        // A command that is starting may be reading it.
        if (!text.equals(written)) {
            Folders.write(file, text);
            written = text;
        }
        return file;
    }

    private Map<String, Object> block(String name, Tenant scope) {
        Map<String, Object> tables = new HashMap<>(Map.of("orders", scope.where()));
        if (!withoutProducts.contains(name)) {
            tables.put("products", Map.of());
        }
        Map<String, Object> block = new HashMap<>(Map.of("tables", tables));
        if (scope.target() != null) {
            TcpProxy proxy = proxies.get(scope.target());
            block.put(
                    "target",
                    Map.of(
                            "url",
                            proxy == null
                                    ? scope.target().url()
                                    : proxy.reroute(scope.target().url())));
        }
        if (scope.backup() != null) {
            block.put(
                    "backup",
                    Map.of(
                            "path",
                            scope.backup(),
                            "rollover",
                            Map.of("max-changes", changesInAWindow.getOrDefault(scope.backup(), 1_000_000))));
        }
        return block;
    }

    private Map<String, TableContents> expected(String scope) {
        return Map.of(
                "orders",
                TableContents.of(source, "orders", scopes.get(scope).where()),
                "products",
                TableContents.of(source, "products"));
    }
}
