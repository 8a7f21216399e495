package io.penstock.tests.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;

/** Debian's PgBouncer in transaction mode, on loopback, in front of every database of one server. */
public final class PgBouncer implements AutoCloseable {
    private final Path folder = Folders.createTemporary("penstock-pgbouncer-");
    private final int port = Ports.pick();
    private final String[] login;
    private final Daemon daemon;

    /** @param poolSize how many of the server's connections each database gets */
    public PgBouncer(PostgresServer server, int poolSize) {
        login = URI.create(server.url("postgres")).getUserInfo().split(":", 2);
        Path users = Folders.write(folder.resolve("users.txt"), "\"%s\" \"%s\"\n".formatted(login[0], login[1]));
        // Taken in turn, two transactions of one client seldom get the same connection.
        Path settings = Folders.write(folder.resolve("pgbouncer.ini"), """
                [databases]
                * = host=%s port=%d
                [pgbouncer]
                listen_addr = %s
                listen_port = %d
                unix_socket_dir =
                auth_type = scram-sha-256
                auth_file = %s
                pool_mode = transaction
                default_pool_size = %d
                server_round_robin = 1
                ignore_startup_parameters = extra_float_digits
                """.formatted(
                        server.host(), server.port(), Ports.LOOPBACK, port, users, poolSize));
        ProcessBuilder command =
                Debian.provide("pgbouncer", "pgbouncer").command("pgbouncer", List.of(settings.toString()));
        command.command().addAll(0, Commands.AS_ORDINARY_USER);
        daemon = new Daemon("pgbouncer", command, folder);
        Runtime.getRuntime().addShutdownHook(new Thread(this::close, "close-pgbouncer"));
        daemon.start();
        daemon.retry("PgBouncer answers", () -> connect("postgres").close());
    }

    /** The superuser's. */
    public String url(String database) {
        return "postgres://%s:%s@%s:%d/%s"
                .formatted(
                        login[0],
                        URLEncoder.encode(login[1], UTF_8).replace("+", "%20"),
                        Ports.LOOPBACK,
                        port,
                        database);
    }

    /** As an application would, which sets nothing of its own. */
    public Connection connect(String database) throws SQLException {
        return DriverManager.getConnection(
                "jdbc:postgresql://%s:%d/%s?prepareThreshold=0".formatted(Ports.LOOPBACK, port, database),
                login[0],
                login[1]);
    }

    @Override
    public void close() {
        daemon.close();
        Folders.delete(folder);
    }
}
