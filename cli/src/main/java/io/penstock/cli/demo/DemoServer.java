package io.penstock.cli.demo;

import io.penstock.cli.common.Arguments;
import io.penstock.model.access.FileRights;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;

/** A Postgres whose programs, data and password are all in one private folder. Its superuser could run any program. */
final class DemoServer implements AutoCloseable {
    static final String PASSWORD_FILE = "password";

    private final String password = UUID.randomUUID().toString();
    private final EmbeddedPostgres server;

    DemoServer(Path folder, Duration patience) throws IOException {
        if (!System.getProperty("os.name").equals("Linux")
                && DemoServer.class.getResource("/postgres-darwin-x86_64.txz") == null) {
            throw Arguments.wrong(
                    "Cannot run the demo: the archive has its Postgres only for Linux. Run it from a checkout of the source.");
        }
        server = EmbeddedPostgres.builder()
                .setOverrideWorkingDirectory(folder.toFile())
                .setDataDirectory(folder.resolve("postgres"))
                // These go to initdb as options, after the library's own choice to trust everyone.
                .setLocaleConfig("auth", "scram-sha-256")
                .setLocaleConfig(
                        "pwfile",
                        FileRights.PRIVATE
                                .write(folder.resolve(PASSWORD_FILE), password)
                                .toString())
                .setConnectConfig("password", password)
                .setServerConfig("wal_level", "logical")
                .setServerConfig("listen_addresses", "127.0.0.1")
                .setServerConfig("unix_socket_directories", "")
                .setPGStartupWait(patience)
                .start();
    }

    int port() {
        return server.getPort();
    }

    Connection connect(String database) throws SQLException {
        return server.getDatabase("postgres", database, Map.of("password", password))
                .getConnection();
    }

    @Override
    public void close() throws IOException {
        server.close();
    }
}
