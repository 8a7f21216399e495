package io.penstock.tests.faults;

import static java.util.stream.Collectors.joining;

import io.penstock.tests.servers.Folders;
import io.penstock.tests.servers.PostgresServer;
import io.penstock.tests.servers.S3Server;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.servers.TcpProxy;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.PlainRows;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.TestDatabase;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A campaign's servers, each behind a proxy, and the pipeline file that names the proxies. */
final class Stage implements AutoCloseable {
    final Site site;
    final PostgresServer targetServer = Servers.newPostgres(Map.of());
    final S3Server store = Servers.sharedS3();
    final List<TcpProxy> toSource;
    final TcpProxy toTarget = new TcpProxy(targetServer.port(), Duration.ZERO);
    final TcpProxy toStore = new TcpProxy(store.endpoint().getPort(), Duration.ZERO);
    final Path folder = Folders.createTemporary("penstock-faults-");
    final String backup = store.newLocation();
    /** By region. The first has the backup. */
    final Map<String, TestDatabase> targets = new TreeMap<>();

    final TestDatabase followed = newDatabase();
    final Path file;

    private final boolean masks;

    /** The copy reads that many rows a second. */
    Stage(Site site, List<String> regions, int parallelism, boolean masks, int copyRate) {
        this.masks = masks;
        this.site = site;
        this.toSource = site.ports().stream()
                .map(port -> new TcpProxy(port, Duration.ZERO))
                .toList();
        regions.forEach(region -> targets.put(region, newDatabase()));
        String url = site.url();
        for (TcpProxy proxy : toSource) {
            url = proxy.reroute(url);
        }
        String scopes = regions.size() == 1
                ? scope(regions.get(0))
                : regions.stream()
                        .map(region -> region + ":\n" + scope(region).indent(2))
                        .collect(joining())
                        .indent(2);
        this.file = Folders.write(
                folder.resolve("pipeline.yaml"),
                """
                name: faults
                source: {url: "%s", copy-rows-per-second: %d}
                flink:
                  parallelism.default: %d
                  execution.checkpointing.interval: 1 s
                  restart-strategy.exponential-delay.max-backoff: 250 ms
                """.formatted(url, copyRate, parallelism)
                        + (masks ? "masking: {key: %s}\n".formatted(People.KEY) : "")
                        + (regions.size() == 1 ? "" : "scopes:\n")
                        + scopes);
    }

    /** The job takes this in at its next start. */
    void setCopyRate(int rowsPerSecond) {
        Folders.write(file, Folders.read(file).replaceFirst("(copy-rows-per-second: )\\d+", "$1" + rowsPerSecond));
    }

    /** Returns the variables of a process, whose silent connections time out soon enough for a campaign to wait for that. */
    Map<String, String> environment() {
        Map<String, String> variables = new HashMap<>(store.environment());
        variables.put("PENSTOCK_JAVA_OPTS", Cli.QUICK_START + " -Dpenstock.timing.silence=20");
        return variables;
    }

    TestDatabase newDatabase() {
        return new PlainRows(PostgresDatabase.target(targetServer));
    }

    String throughProxy(TestDatabase database) {
        return toTarget.reroute(database.url()) + "?sslmode=disable";
    }

    @Override
    public void close() {
        Stream.concat(toSource.stream(), Stream.of(toTarget, toStore)).forEach(TcpProxy::close);
        targetServer.close();
        Folders.delete(folder);
    }

    private String scope(String region) {
        return Stream.concat(
                                RegionalTable.all(region),
                                masks ? RegionalTable.in(region, People.TABLES.stream()) : Stream.empty())
                        .map(table -> "  %s: %s\n".formatted(table.name(), table.entry()))
                        .collect(joining("", "tables:\n", ""))
                + "target: {url: \"%s\", on-drop: drop}\n".formatted(throughProxy(targets.get(region)))
                + (region.equals("EU")
                        ? "backup: {path: \"%s\", rollover: {max-changes: 60}}\n".formatted(toStore.reroute(backup))
                        : "");
    }
}
