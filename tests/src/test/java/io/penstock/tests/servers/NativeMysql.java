package io.penstock.tests.servers;

import com.sun.security.auth.module.UnixSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** MySQL from conda-forge or MariaDB from Debian, as a plain process. */
final class NativeMysql extends AbstractMysql {
    private Installation installation;

    NativeMysql(MysqlVersion version) {
        super(version);
    }

    @Override
    void provision(boolean lowerCaseNames) {
        installation = isMariaDb()
                ? Debian.provide("mariadbd", "mariadb-server-core", "mariadb-client-core")
                : new Installation(Conda.install("mysql-server", version.release), Map.of());
        // Initialising takes seconds, so each server starts from a copy.
        String name = version.product() + "-data-" + installedRelease() + (lowerCaseNames ? "-lower-case" : "");
        Path template = Cache.folder(name, folder -> {
            Path data = Files.createDirectories(folder).resolve("data");
            initialize(data.toString(), lowerCaseNames);
            // It holds the server's UUID.
            Files.deleteIfExists(data.resolve("auto.cnf"));
        });
        Commands.run(List.of("cp", "-Rp", template.resolve("data").toString(), data()), TIMEOUT);
    }

    @Override
    ProcessBuilder command(String program, List<String> args) {
        List<String> all = new ArrayList<>(List.of("--no-defaults", "--basedir=" + installation.prefix()));
        if (program.equals(version.serverProgram()) && new UnixSystem().getUid() == 0) {
            all.add("--user=root");
        }
        all.addAll(args);
        return installation.command(program, all);
    }

    @Override
    void kill(Process server) {
        server.destroyForcibly();
    }

    /** The machine's own MariaDB may be any release, and may be upgraded. */
    private String installedRelease() {
        return isMariaDb()
                ? Commands.run(command("mariadbd", List.of("--version")), TIMEOUT)
                        .replaceFirst("(?s).* Ver ([\\d.]+).*", "$1")
                : version.release;
    }
}
