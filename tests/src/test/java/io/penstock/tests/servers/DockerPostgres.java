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

/** Postgres from the official image. The container only idles, so that it outlives a stop of the server inside. */
final class DockerPostgres extends AbstractPostgres {
    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    private final GenericContainer<?> container;

    DockerPostgres(int majorVersion) {
        super(majorVersion);
        container = new GenericContainer<>("postgres:" + majorVersion);
    }

    @Override
    void provision() {
        ExposedPort exposed = ExposedPort.tcp(port());
        container.withCommand("sleep", "infinity");
        container.withCreateContainerCmdModifier(command -> command.withExposedPorts(exposed)
                .getHostConfig()
                // Something must reap a stopped server, or pg_ctl takes it for a live one.
                .withInit(true)
                .withPortBindings(new PortBinding(Binding.bindIpAndPort(host(), port()), exposed)));
        container.start();
        run("mkdir", home());
    }

    @Override
    String home() {
        return "/tmp/penstock";
    }

    @Override
    String listenAddress() {
        // Every interface of the container; the host publishes the port on loopback alone.
        return "*";
    }

    @Override
    void write(String path, String text) {
        container.copyFileToContainer(Transferable.of(text, 0600), path);
        Commands.run(exec("root", Map.of(), "chown", List.of("postgres:postgres", path)), TIMEOUT);
    }

    @Override
    String read(String path) {
        return container.copyFileFromContainer(path, in -> new String(in.readAllBytes(), StandardCharsets.UTF_8));
    }

    @Override
    void run(String program, String... args) {
        Commands.run(clientCommand(Map.of(), program, List.of(args)), TIMEOUT);
    }

    @Override
    ProcessBuilder clientCommand(Map<String, String> environment, String program, List<String> args) {
        return exec("postgres", environment, program, args);
    }

    @Override
    void release() {
        container.stop();
    }

    private ProcessBuilder exec(String user, Map<String, String> environment, String program, List<String> args) {
        List<String> command = new ArrayList<>(List.of("docker", "exec", "--interactive", "--user", user));
        environment.forEach((name, value) -> command.addAll(List.of("--env", name + "=" + value)));
        command.addAll(List.of(container.getContainerId(), program));
        command.addAll(args);
        return new ProcessBuilder(command);
    }
}
