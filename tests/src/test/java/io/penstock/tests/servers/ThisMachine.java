package io.penstock.tests.servers;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Runs the programs of an installation as plain processes. */
final class ThisMachine implements Place {
    private final Installation installation;
    private Path folder;

    ThisMachine(Installation installation) {
        this.installation = installation;
    }

    Path prefix() {
        return installation.prefix();
    }

    @Override
    public void open(Path folder, int port) {
        this.folder = folder;
    }

    @Override
    public String home() {
        return folder.toString();
    }

    @Override
    public String listenAddress() {
        return Ports.LOOPBACK;
    }

    @Override
    public void write(String path, String text) {
        Folders.writePrivate(Path.of(path), text);
    }

    @Override
    public String read(String path) {
        return Folders.read(Path.of(path));
    }

    @Override
    public ProcessBuilder command(Map<String, String> environment, String program, List<String> args) {
        ProcessBuilder builder = installation.command(program, args);
        // The developer's own PGSERVICE or PGHOSTADDR would send a client to some other server.
        builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
        builder.environment().putAll(environment);
        return builder;
    }

    @Override
    public void run(String program, String... args) {
        // On macOS Postgres refuses to start without a valid locale.
        ProcessBuilder builder = command(Map.of("LC_ALL", "C"), program, List.of(args));
        builder.command().addAll(0, Commands.AS_ORDINARY_USER);
        Commands.run(builder.directory(folder.toFile()), TIMEOUT);
    }

    @Override
    public void kill(Process server, String pidFile) {
        server.destroyForcibly();
    }

    @Override
    public void release() {}
}
