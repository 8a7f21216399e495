package io.penstock.tests.servers;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A container that only idles, so that it outlives a stop of the server inside. */
final class Container implements Place {
    /** The command that drives containers, and the home folder and listen address inside each. */
    record Docker(String program, String home, String listenAddress) {
        // That is every interface of the container. The host publishes the port on loopback alone.
        static final Docker REAL = new Docker("docker", "/tmp/penstock", "0.0.0.0");
    }

    private final String name = "penstock-test-" + UUID.randomUUID();
    private final Docker docker;
    private final String image;
    private final String user;
    private Path folder;

    Container(Docker docker, String image, String user) {
        this.docker = docker;
        this.image = image;
        this.user = user;
    }

    @Override
    public void open(Path folder, int port) {
        this.folder = folder;
        // Without an init nothing reaps a stopped server, and it is taken for a live one.
        List<String> command = new ArrayList<>(List.of(docker.program(), "run", "--detach", "--init"));
        command.addAll(List.of("--publish", Ports.LOOPBACK + ":" + port + ":" + port));
        command.addAll(List.of("--name", name, image, "sleep", "infinity"));
        // The first run also pulls the image.
        Commands.run(command, Cache.INSTALL_TIMEOUT);
        run("mkdir", home());
    }

    @Override
    public String home() {
        return docker.home();
    }

    @Override
    public String listenAddress() {
        return docker.listenAddress();
    }

    @Override
    public void write(String path, String text) {
        Path input = Folders.write(folder.resolve("input"), text);
        ProcessBuilder copy = command(Map.of(), "sh", List.of("-c", "umask 077 && cat > \"$0\"", path));
        Commands.run(copy.redirectInput(input.toFile()), TIMEOUT);
    }

    @Override
    public String read(String path) {
        return Commands.run(command(Map.of(), "cat", List.of(path)), TIMEOUT);
    }

    @Override
    public ProcessBuilder command(Map<String, String> environment, String program, List<String> args) {
        List<String> command = new ArrayList<>(List.of(docker.program(), "exec", "--interactive", "--user", user));
        environment.forEach((variable, value) -> command.addAll(List.of("--env", variable + "=" + value)));
        command.addAll(List.of(name, program));
        command.addAll(args);
        return new ProcessBuilder(command);
    }

    @Override
    public void run(String program, String... args) {
        Commands.run(command(Map.of(), program, List.of(args)), TIMEOUT);
    }

    @Override
    public void kill(Process server, String pidFile) {
        // That process is only Docker's client.
        run("sh", "-c", "kill -9 \"$(cat \"$0\")\"", pidFile);
    }

    @Override
    public void release() {
        if (folder != null) {
            // The images declare volumes, which would otherwise stay behind.
            Commands.run(List.of(docker.program(), "rm", "--force", "--volumes", name), TIMEOUT);
        }
    }
}
