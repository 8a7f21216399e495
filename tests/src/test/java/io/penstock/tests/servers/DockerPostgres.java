package io.penstock.tests.servers;

import java.util.List;
import java.util.Map;

/** Postgres from the official image. */
final class DockerPostgres extends AbstractPostgres {
    private final IdleContainer container;

    DockerPostgres(String version) {
        super(version);
        container = new IdleContainer("postgres:" + version, "postgres");
    }

    @Override
    void provision() {
        container.start(port());
    }

    @Override
    String read(String path) {
        return container.read(path);
    }

    @Override
    void run(String program, String... args) {
        container.run(program, args);
    }

    @Override
    ProcessBuilder clientCommand(Map<String, String> environment, String program, List<String> args) {
        return container.command(environment, program, args);
    }

    @Override
    String home() {
        return IdleContainer.HOME;
    }

    @Override
    String listenAddress() {
        return IdleContainer.LISTEN_ADDRESS;
    }

    @Override
    void write(String path, String text) {
        container.write(path, text);
    }

    @Override
    void release() {
        container.stop();
    }
}
