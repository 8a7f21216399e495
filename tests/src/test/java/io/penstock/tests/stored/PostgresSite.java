package io.penstock.tests.stored;

import io.penstock.tests.servers.PackedPostgres;
import io.penstock.tests.servers.PostgresServer;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.TestDatabase;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A position holds the server's identity, and its notes hold oids and transaction ids; so the whole server is kept. */
final class PostgresSite implements Site {
    private static final Path FOLDER = Fixture.STATES.resolve("postgres");
    private static final Path ARCHIVE = FOLDER.resolve("server.tar.zst");

    private final PostgresServer server;
    private final Map<String, TestDatabase> databases = new HashMap<>();
    private boolean written;

    private PostgresSite(PostgresServer server) {
        this.server = server;
    }

    static Site empty() {
        return new PostgresSite(PackedPostgres.create());
    }

    static Site stored() {
        return new PostgresSite(PackedPostgres.unpack(ARCHIVE));
    }

    @Override
    public Path folder() {
        return FOLDER;
    }

    @Override
    public List<Fixture> fixtures() {
        return List.of(Fixture.values());
    }

    @Override
    public TestDatabase source(Fixture fixture) {
        return database(fixture.label());
    }

    @Override
    public TestDatabase target(Fixture fixture, String region) {
        return database(fixture.label() + "_" + region);
    }

    @Override
    public String progressTable() {
        return "penstock.progress";
    }

    @Override
    public void write(Fixture fixture, String statement) {
        source(fixture)
                .execute(statement
                        + (statement.startsWith("CREATE TABLE orders")
                                ? "; ALTER TABLE orders ALTER big SET STORAGE EXTERNAL"
                                : ""));
    }

    @Override
    public void create(Fixture fixture) {
        // The usual way would put the whole database in the log.
        String create = "CREATE DATABASE %s STRATEGY file_copy";
        database("template1").execute(create.formatted(fixture.label()));
        fixture.regions.forEach(
                region -> database("template1").execute(create.formatted(fixture.label() + "_" + region)));
    }

    @Override
    public void store(Fixture fixture) {
        written = true;
    }

    @Override
    public void load(Fixture fixture) {}

    @Override
    public void close() {
        databases.values().forEach(TestDatabase::disconnect);
        if (written) {
            PackedPostgres.pack(server, ARCHIVE);
        }
        server.close();
    }

    private TestDatabase database(String name) {
        return databases.computeIfAbsent(name, absent -> new PostgresDatabase(server, name));
    }
}
