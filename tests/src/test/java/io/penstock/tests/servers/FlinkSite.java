package io.penstock.tests.servers;

import static io.penstock.tests.servers.Ports.LOOPBACK;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** One Flink cluster's folder, configuration and environment. The distribution itself is shared, and never written. */
final class FlinkSite {
    private static final String QUICK_JVM =
            " -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Duser.timezone=America/St_Johns -Djava.net.preferIPv4Stack=true";

    private final Path home = FlinkDistribution.home();
    private final Path folder = Folders.createTemporary("penstock-flink-");
    private final int restPort = Ports.pick();
    private final Map<String, String> environment = new HashMap<>();

    FlinkSite(Map<String, String> options, Map<String, String> givenEnvironment) {
        environment.put("JAVA_HOME", System.getProperty("java.home"));
        environment.put("FLINK_HOME", home.toString());
        try {
            environment.put("FLINK_CONF_DIR", writeConfiguration(options).toString());
            environment.put("FLINK_LIB_DIR", linkLibraries().toString());
            environment.put("FLINK_LOG_DIR", Files.createDirectory(logFolder()).toString());
            environment.put("FLINK_PID_DIR", newFolder("pids").toString());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        environment.putAll(givenEnvironment);
    }

    Path folder() {
        return folder;
    }

    Path logFolder() {
        return folder.resolve("log");
    }

    URI rest() {
        return URI.create("http://" + LOOPBACK + ":" + restPort);
    }

    Path script(String name) {
        return home.resolve("bin").resolve(name);
    }

    Map<String, String> environment() {
        return Map.copyOf(environment);
    }

    void addUserJar(Path jar) {
        try {
            Files.copy(jar, newFolder("usrlib").resolve(jar.getFileName()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** For the processes that start from now on. */
    void addLibrary(Path jar) {
        try {
            Files.copy(jar, folder.resolve("lib").resolve(jar.getFileName()), StandardCopyOption.REPLACE_EXISTING);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Flink looks for usrlib beside lib, so each cluster has a lib of its own. */
    private Path linkLibraries() throws IOException {
        Path lib = newFolder("lib");
        for (Path jar : Folders.list(home.resolve("lib"))) {
            Files.createSymbolicLink(lib.resolve(jar.getFileName()), jar);
        }
        return lib;
    }

    private Path writeConfiguration(Map<String, String> options) throws IOException {
        Path conf = newFolder("conf");
        for (String name : new String[] {"log4j-cli.properties", "log4j-console.properties"}) {
            Files.copy(home.resolve("conf").resolve(name), conf.resolve(name));
        }
        Map<String, String> all = defaults();
        all.putAll(options);
        // JSON is YAML too.
        new ObjectMapper()
                .writerWithDefaultPrettyPrinter()
                .writeValue(conf.resolve("config.yaml").toFile(), all);
        return conf;
    }

    private Map<String, String> defaults() throws IOException {
        Map<String, String> options = new TreeMap<>();
        options.put("env.java.opts.all", stockJvmOptions() + QUICK_JVM);

        options.put("jobmanager.bind-host", LOOPBACK);
        options.put("jobmanager.rpc.address", LOOPBACK);
        options.put("jobmanager.rpc.port", String.valueOf(Ports.pick()));
        options.put("taskmanager.bind-host", LOOPBACK);
        options.put("taskmanager.host", LOOPBACK);
        options.put("rest.bind-address", LOOPBACK);
        options.put("rest.address", LOOPBACK);
        options.put("rest.port", String.valueOf(restPort));

        options.put("jobmanager.memory.heap.size", "384m");
        options.put("taskmanager.memory.task.heap.size", "256m");
        options.put("taskmanager.memory.managed.size", "128m");
        options.put("taskmanager.numberOfTaskSlots", "2");

        // A killed process refuses the next heartbeats, which is noticed well before the timeout.
        options.put("heartbeat.interval", "1 s");
        options.put("heartbeat.timeout", "15 s");
        options.put("cluster.registration.error-delay", "250 ms");
        options.put("cluster.registration.refused-registration-delay", "250 ms");
        options.put("web.refresh-interval", "100 ms");
        options.put("metrics.fetcher.update-interval", "250 ms");

        options.put("execution.checkpointing.dir", "file://" + newFolder("checkpoints"));
        options.put("execution.checkpointing.savepoint-dir", "file://" + newFolder("savepoints"));
        String temporary = newFolder("tmp").toString();
        options.put("io.tmp.dirs", temporary);
        options.put("web.tmpdir", temporary);
        // A killed process would leave its unpacked libraries in the machine's folder.
        options.merge("env.java.opts.all", " -Djava.io.tmpdir=" + temporary, String::concat);
        return options;
    }

    private String stockJvmOptions() {
        return Folders.read(home.resolve("conf/config.yaml"))
                .lines()
                .map(String::strip)
                .filter(line -> line.startsWith("all: "))
                .findFirst()
                .orElseThrow()
                .substring("all: ".length());
    }

    private Path newFolder(String name) throws IOException {
        return Files.createDirectory(folder.resolve(name));
    }
}
