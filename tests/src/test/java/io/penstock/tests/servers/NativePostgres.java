package io.penstock.tests.servers;

import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Postgres from conda-forge, as plain processes. */
final class NativePostgres extends AbstractPostgres {
    private final String version;
    private Path programs;

    NativePostgres(String version) {
        super(version);
        this.version = version;
    }

    @Override
    void provision() {
        programs = Conda.install("postgresql", version).resolve("bin");
        try {
            run("pg_ctl", "--version");
        } catch (IllegalStateException | UncheckedIOException e) {
            if (Commands.AS_ORDINARY_USER.isEmpty()) {
                throw e;
            }
            throw new IllegalStateException(
                    "Cannot run Postgres as root without user namespaces: run the tests as another user.", e);
        }
    }

    @Override
    String read(String path) {
        return Folders.read(Path.of(path));
    }

    @Override
    void run(String program, String... args) {
        ProcessBuilder builder = clientCommand(Map.of(), program, List.of(args));
        builder.command().addAll(0, Commands.AS_ORDINARY_USER);
        // On macOS the server refuses to start without a valid locale.
        builder.environment().put("LC_ALL", "C");
        Commands.run(builder.directory(folder().toFile()), Duration.ofMinutes(2));
    }

    @Override
    ProcessBuilder clientCommand(Map<String, String> environment, String program, List<String> args) {
        List<String> command = new ArrayList<>(List.of(programs.resolve(program).toString()));
        command.addAll(args);
        ProcessBuilder builder = new ProcessBuilder(command);
        // The developer's own PGSERVICE or PGHOSTADDR would send a client to some other server.
        builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
        builder.environment().putAll(environment);
        return builder;
    }
}
