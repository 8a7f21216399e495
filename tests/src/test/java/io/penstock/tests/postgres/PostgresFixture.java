package io.penstock.tests.postgres;

import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Sync;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A new source and target on the shared server for each test, and a pipeline between them. */
abstract class PostgresFixture {
    static final String PASSWORD = "p@ss/w#rd$?";

    PostgresDatabase source;
    PostgresDatabase target;
    Sync sync;

    @BeforeEach
    void createDatabases() {
        source = PostgresDatabase.source(Servers.sharedPostgres());
        target = PostgresDatabase.target(Servers.sharedPostgres());
        sync = new Sync(source, target);
    }

    @AfterEach
    void release() {
        sync.close();
        source.release();
        target.release();
    }

    /** A role that can log in and nothing more; its password needs escaping in a URL. */
    String newRole(String attributes) {
        String role = "role_" + sync.name().replace('-', '_') + "_" + source.value("SELECT count(*) FROM pg_roles");
        source.execute("CREATE ROLE %s LOGIN %s PASSWORD '%s'".formatted(role, attributes, PASSWORD));
        return role;
    }

    static String urlAs(String role, PostgresDatabase database) {
        return database.server().url(database.name(), role, PASSWORD);
    }
}
