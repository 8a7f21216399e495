package io.penstock.tests.servers;

import java.net.URI;
import java.util.ArrayList;
import java.util.List;

/** Debian's sysbench, aimed at a test server. */
public final class Sysbench {
    private Sysbench() {}

    /** Starts it with arguments such as {@code oltp_write_only --tables=1 prepare}, and stderr merged into stdout. */
    public static Process start(MysqlServer server, String database, String... args) {
        String[] account = URI.create(server.url(database)).getUserInfo().split(":", 2);
        List<String> arguments = new ArrayList<>(List.of(
                "--db-driver=mysql",
                "--mysql-host=" + server.host(),
                "--mysql-port=" + server.port(),
                "--mysql-user=" + account[0],
                "--mysql-password=" + account[1],
                "--mysql-db=" + database));
        arguments.addAll(List.of(args));
        Installation sysbench = Debian.provide("sysbench", "sysbench");
        // It looks for scripts in the working folder first.
        return Commands.start(sysbench.command("sysbench", arguments)
                .directory(sysbench.prefix().resolve("share/sysbench").toFile()));
    }
}
