package io.penstock.tests.stored;

import static java.util.stream.Collectors.joining;

import io.penstock.tests.servers.Folders;
import io.penstock.tests.servers.MysqlServer;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.stream.UserJob;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.TestDatabase;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * The source is kept as its transactions with their GTIDs, and a target as a dump. A new server that replays them is what a
 * promoted replica would be. A first copy does not outlive a failover, so there is no fixture of one.
 */
final class MysqlSite implements Site {
    private final MysqlServer sources = Servers.newMysqlProper(Map.of());
    private final Map<String, MysqlDatabase> databases = new HashMap<>();
    private final StringBuilder history = new StringBuilder();

    @Override
    public Path folder() {
        return Fixture.STATES.resolve("mysql");
    }

    @Override
    public List<Fixture> fixtures() {
        return Stream.of(Fixture.values())
                .filter(fixture -> fixture != Fixture.FIRST_COPY)
                .toList();
    }

    @Override
    public MysqlDatabase source(Fixture fixture) {
        return database(sources, fixture.label());
    }

    @Override
    public MysqlDatabase target(Fixture fixture, String region) {
        return database(Servers.sharedMysqlProper(), fixture.label() + "_" + region);
    }

    @Override
    public String progressTable() {
        return "penstock_progress";
    }

    @Override
    public void write(Fixture fixture, String statement) {
        source(fixture).inOwnSession("SET binlog_row_image = MINIMAL", statement);
        record(statement);
    }

    @Override
    public void create(Fixture fixture) {
        // Each fixture's positions then hold its own transactions and no others.
        database(sources, "").execute("RESET BINARY LOGS AND GTIDS");
        String uuid = UUID.randomUUID().toString();
        Folders.write(
                Path.of(database(sources, "").value("SELECT @@datadir"), "auto.cnf"),
                "[auto]\nserver-uuid=" + uuid + "\n");
        databases.values().forEach(TestDatabase::disconnect);
        sources.restart();
        history.setLength(0);
        history.append("SET binlog_row_image = MINIMAL;\n");
        String create = "CREATE DATABASE " + fixture.label();
        database(sources, "").execute(create);
        record(create);
        history.append("USE ").append(fixture.label()).append(";\n");
        createTargets(fixture);
    }

    @Override
    public void store(Fixture fixture) {
        Folders.write(script(fixture, "source"), history.toString());
        fixture.regions.forEach(region -> Folders.write(script(fixture, region), dump(target(fixture, region))));
    }

    @Override
    public void load(Fixture fixture) {
        database(sources, "").inOwnSession(statements(fixture, "source"));
        createTargets(fixture);
        fixture.regions.forEach(region -> target(fixture, region).inOwnSession(statements(fixture, region)));
    }

    @Override
    public void close() {
        databases.values().forEach(TestDatabase::disconnect);
        sources.close();
    }

    private void record(String statement) {
        String newest = database(sources, "").value("SELECT @@gtid_executed").replaceFirst(":1-", ":");
        history.append("SET gtid_next = '%s';\n%s;\n".formatted(newest, statement));
    }

    private void createTargets(Fixture fixture) {
        fixture.regions.forEach(region -> database(Servers.sharedMysqlProper(), "")
                .inOwnSession("CREATE DATABASE " + target(fixture, region).name()));
    }

    private Path script(Fixture fixture, String name) {
        return folder().resolve(fixture.label()).resolve(name + ".sql");
    }

    private String[] statements(Fixture fixture, String name) {
        return Folders.read(script(fixture, name)).split(";\n");
    }

    private static String dump(MysqlDatabase database) {
        StringBuilder script = new StringBuilder("SET time_zone = '-09:30';\n");
        for (String table : database.query("SHOW TABLES")) {
            script.append(UserJob.ask(database, "SHOW CREATE TABLE " + table)
                            .get(0)
                            .substring(table.length() + 1))
                    .append(";\n");
            String cells = database.columns(table).stream()
                    .map("quote(`%s`)"::formatted)
                    .collect(joining(", "));
            database.query("SELECT concat_ws(', ', %s) FROM %s".formatted(cells, table))
                    .forEach(row -> script.append("INSERT INTO %s VALUES (%s);\n".formatted(table, row)));
        }
        return script.toString();
    }

    private MysqlDatabase database(MysqlServer server, String name) {
        return databases.computeIfAbsent(server.port() + "/" + name, absent -> new MysqlDatabase(server, name));
    }
}
