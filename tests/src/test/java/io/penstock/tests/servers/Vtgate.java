package io.penstock.tests.servers;

import static io.penstock.tests.servers.Ports.LOOPBACK;
import static io.penstock.tests.servers.VitessCluster.KEYSPACE;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.support.Sql;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** A cluster's way in: two ports, each with accounts and optional TLS. */
final class Vtgate {
    static final String USER = "penstock";
    static final String GRPC_ONLY_USER = "streamer";

    final int sqlPort = Ports.pick();
    final int grpcPort = Ports.pick();
    final String password = UUID.randomUUID().toString();
    final String grpcOnlyPassword = UUID.randomUUID().toString();

    private final Path folder;
    private final Daemon daemon;

    Vtgate(VitessSite site) {
        folder = site.folder();
        ServerCertificate pair = ServerCertificate.generate(folder);
        Path certificate = Folders.write(caCertificate(), pair.certificatePem());
        Path key = secret("server.key", pair.keyPem());
        Path sqlAccounts = secret("sql-accounts.json", """
                {"%1$s": [{"Password": "%2$s", "UserData": "%1$s"}]}""".formatted(USER, password));
        Path grpcAccounts =
                secret("grpc-accounts.json", """
                [{"Username": "%s", "Password": "%s"}, {"Username": "%s", "Password": "%s"}]
                """.formatted(USER, password, GRPC_ONLY_USER, grpcOnlyPassword));
        List<String> flags = List.of(
                "--cell=" + VitessSite.CELL,
                "--cells-to-watch=" + VitessSite.CELL,
                "--tablet-types-to-wait=PRIMARY",
                // At the default of a minute, a reshard ends open streams.
                "--tablet-refresh-interval=2s",
                "--schema-change-signal=false",
                "--vschema-ddl-authorized-users=%",
                "--service-map=grpc-vtgateservice",
                "--grpc-auth-mode=static",
                "--grpc-auth-static-password-file=" + grpcAccounts,
                "--grpc-cert=" + certificate,
                "--grpc-key=" + key,
                "--grpc-enable-optional-tls",
                "--mysql-server-bind-address=" + LOOPBACK,
                "--mysql-server-port=" + sqlPort,
                "--mysql-auth-server-impl=static",
                "--mysql-auth-server-static-file=" + sqlAccounts,
                "--mysql-server-ssl-cert=" + certificate,
                "--mysql-server-ssl-key=" + key);
        daemon = site.server("vtgate", "vtgate", grpcPort, flags);
    }

    /** Kills the running one, if any. */
    void start() {
        daemon.start();
    }

    void addFlag(String flag) {
        daemon.addArgument(flag);
    }

    Path caCertificate() {
        return folder.resolve("ca.crt");
    }

    Connection connect() {
        String address = LOOPBACK + ":" + sqlPort + "/" + KEYSPACE;
        try {
            return DriverManager.getConnection(
                    "jdbc:mysql://" + address + "?allowMultiQueries=true&characterEncoding=UTF-8", USER, password);
        } catch (SQLException e) {
            throw new IllegalStateException("Cannot connect to " + address, e);
        }
    }

    /** Sends a query to the tablet, since what vtgate says of its health may be out of date. */
    void awaitServing(VitessTablet tablet, String type) {
        String target = KEYSPACE + ":" + tablet.shard() + "@" + type;
        daemon.retry(target, () -> {
            try (Connection connection = connect()) {
                Sql.execute(connection, "USE `" + target + "`");
                assertThat(Sql.query(connection, "SELECT @@global.server_id"))
                        .containsExactly(String.valueOf(tablet.id()));
            }
        });
    }

    /** Waits until {@code SHOW what} has the value in the column. */
    void awaitListed(String what, String column, String value) {
        daemon.retry(value + " in " + what, () -> {
            List<String> values = new ArrayList<>();
            try (Connection connection = connect();
                    ResultSet rows = connection.createStatement().executeQuery("SHOW " + what)) {
                while (rows.next()) {
                    values.add(rows.getString(column));
                }
            }
            assertThat(values).contains(value);
        });
    }

    private Path secret(String name, String text) {
        Folders.writePrivate(folder.resolve(name), text);
        return folder.resolve(name);
    }
}
