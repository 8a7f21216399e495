package io.penstock.tests.servers;

import java.net.URI;
import java.time.Duration;
import java.util.List;

/** Debian's percona-toolkit, aimed at a test server. */
public final class PerconaToolkit {
    private static final String PROGRAM = "pt-online-schema-change";

    private PerconaToolkit() {}

    /** Returns its output. It looks for no replica and no newer version, so it connects to this server alone. */
    public static String alter(MysqlServer server, String database, String table, String change) {
        String[] account = URI.create(server.url(database)).getUserInfo().split(":", 2);
        Installation toolkit = Debian.provide(PROGRAM, "percona-toolkit");
        ProcessBuilder command = toolkit.command(
                PROGRAM,
                List.of(
                        "--execute",
                        "--no-version-check",
                        "--recursion-method=none",
                        "--chunk-size=200",
                        "--alter",
                        change,
                        "h=%s,P=%d,u=%s,p=%s,D=%s,t=%s"
                                .formatted(server.host(), server.port(), account[0], account[1], database, table)));
        return Commands.run(command, Duration.ofMinutes(5));
    }
}
