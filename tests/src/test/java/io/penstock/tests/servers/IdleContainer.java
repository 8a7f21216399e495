package io.penstock.tests.servers;

import com.github.dockerjava.api.model.ExposedPort;
import com.github.dockerjava.api.model.PortBinding;
import com.github.dockerjava.api.model.Ports.Binding;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.images.builder.Transferable;

/** A container that only idles, so that it outlives a stop of the server inside. */
final class IdleContainer {
    static final String HOME = "/tmp/penstock";
    // Every interface of the container; the host publishes the port on loopback alone.
    static final String LISTEN_ADDRESS = "0.0.0.0";

    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    private final GenericContainer<?> container;
    private final String user;

    IdleContainer(String image, String user) {
        this.container = new GenericContainer<>(image);
        this.user = user;
    }

    void start(int port) {
        ExposedPort exposed = ExposedPort.tcp(port);
        container.withCommand("sleep", "infinity");
        container.withCreateContainerCmdModifier(command -> command.withExposedPorts(exposed)
                .getHostConfig()
                // Something must reap a stopped server, or it is taken for a live one.
                .withInit(true)
                .withPortBindings(new PortBinding(Binding.bindIpAndPort(Ports.LOOPBACK, port), exposed)));
        container.start();
        run("mkdir", HOME);
    }

    void write(String path, String text) {
        container.copyFileToContainer(Transferable.of(text, 0600), path);
        Commands.run(exec("root", Map.of(), "chown", List.of(user + ":" + user, path)), TIMEOUT);
    }

    String read(String path) {
        return container.copyFileFromContainer(path, in -> new String(in.readAllBytes(), StandardCharsets.UTF_8));
    }

    void run(String program, String... args) {
        Commands.run(command(Map.of(), program, List.of(args)), TIMEOUT);
    }

    ProcessBuilder command(Map<String, String> environment, String program, List<String> args) {
        return exec(user, environment, program, args);
    }

    void stop() {
        container.stop();
    }

    private ProcessBuilder exec(String account, Map<String, String> environment, String program, List<String> args) {
        List<String> command = new ArrayList<>(List.of("docker", "exec", "--interactive", "--user", account));
        environment.forEach((name, value) -> command.addAll(List.of("--env", name + "=" + value)));
        command.addAll(List.of(container.getContainerId(), program));
        command.addAll(args);
        return new ProcessBuilder(command);
    }
}
