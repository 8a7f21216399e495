package io.penstock.tests.servers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.tests.servers.Container.Docker;
import io.penstock.tests.support.Sql;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Checks the Docker path with no engine: a script checks each call, and runs the native programs in its stead. */
class ContainerTest {
    private static final String STAND_IN = """
            #!/bin/sh
            set -eu
            here=${0%%/*} image='%s' user='%s' programs='%s' as_user='%s' call=$*
            refuse() { echo "Unexpected call: docker $call" >&2; exit 125; }
            case $1 in
              run)
                [ "$call" = "run --detach --init --publish $5 --name $7 $image sleep infinity" ] || refuse
                echo "$5" > "$here/published"
                echo "$7" > "$here/container" ;;
              exec)
                [ "$2 $3 $4" = "--interactive --user $user" ] || refuse
                shift 4
                variables=
                while [ "$1" = --env ]; do variables="$variables $2"; shift 2; done
                [ "$1" = "$(cat "$here/container")" ] || refuse
                shift
                cd /
                # As with Docker, the program is not this process, and sees none of its variables.
                $as_user env -i PATH="$programs:$PATH" LC_ALL=C $variables "$@" || exit ;;
              rm)
                [ "$call" = "rm --force --volumes $(cat "$here/container")" ] || refuse
                rm "$here/container" ;;
              *) refuse ;;
            esac
            """;

    @TempDir
    Path folder;

    @Test
    void postgresStartsAnswersRestartsAndStops() throws IOException, SQLException {
        Docker docker = standIn("postgres:17", "postgres", PostgresInstance.install("17"));
        PostgresInstance server = PostgresInstance.inContainer("17", docker);
        try (server) {
            Servers.launch(server, Map.of());
            assertKeepsARowOverARestart(server, server.createDatabase("kept"), "SHOW listen_addresses");
            Process psql = server.client("psql", "-XAtc", "SHOW timezone");
            assertThat(psql.onExit()).succeedsWithin(Duration.ofSeconds(30));
            assertThat(psql.getInputStream()).hasContent("Asia/Kathmandu");
        }
        assertGone(server);
    }

    @Test
    void mysqlStartsAnswersRestartsAndStops() throws IOException, SQLException {
        Docker docker = standIn("mysql:8.4.2", "mysql", MysqlVersion.MYSQL_8_4.install());
        MysqlInstance server = MysqlInstance.inContainer(MysqlVersion.MYSQL_8_4, docker);
        try (server) {
            Servers.launch(server, Map.of());
            assertKeepsARowOverARestart(server, server.createDatabase("kept"), "SELECT @@bind_address");
        }
        assertGone(server);
    }

    private Docker standIn(String image, String user, Installation programs) throws IOException {
        String asUser = String.join(" ", Commands.AS_ORDINARY_USER);
        String text = STAND_IN.formatted(image, user, programs.prefix().resolve("bin"), asUser);
        Path script = Folders.write(folder.resolve("docker"), text);
        Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwx------"));
        // No container shields these servers, so they must not listen on every interface.
        return new Docker(script.toString(), folder.resolve("home").toString(), Ports.LOOPBACK);
    }

    private void assertKeepsARowOverARestart(AbstractServer server, String database, String listenAddressQuery)
            throws SQLException {
        assertThat(folder.resolve("published")).hasContent("127.0.0.1:" + server.port() + ":" + server.port());
        try (Connection before = server.connect(database)) {
            assertThat(Sql.query(before, listenAddressQuery)).containsExactly("127.0.0.1");
            Sql.execute(before, "CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (7)");
            server.restart();
            assertThat(before.isValid(30)).isFalse();
        }
        try (Connection after = server.connect(database)) {
            assertThat(Sql.query(after, "SELECT id FROM t")).containsExactly("7");
        }
    }

    private void assertGone(AbstractServer server) {
        assertThatThrownBy(() -> server.connect("")).hasRootCauseInstanceOf(ConnectException.class);
        assertThat(folder.resolve("container")).doesNotExist();
        assertThat(server.folder()).doesNotExist();
    }
}
