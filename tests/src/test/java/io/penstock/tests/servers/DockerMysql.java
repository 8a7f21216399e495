package io.penstock.tests.servers;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** MySQL or MariaDB from the official image. */
final class DockerMysql extends AbstractMysql {
    private final IdleContainer container;

    DockerMysql(MysqlVersion version) {
        super(version);
        container = new IdleContainer(version.product() + ":" + version.release, "mysql");
    }

    @Override
    void provision(boolean lowerCaseNames) {
        container.start(port());
        initialize(data(), lowerCaseNames);
    }

    @Override
    ProcessBuilder command(String program, List<String> args) {
        List<String> all = new ArrayList<>(List.of("--no-defaults"));
        all.addAll(args);
        return container.command(Map.of(), program, all);
    }

    @Override
    void kill(Process server) {
        // That process is only Docker's client.
        container.run("sh", "-c", "kill -9 $(cat " + home() + "/pid)");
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
