package io.penstock.tests.benchmark;

import io.penstock.tests.servers.Commands;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A Maven project in {@code tests/peers}, with a class path of its own. */
record Peer(String name) {
    /** Returns the start of the command for a peer's JVM, to be added to. */
    static List<String> java(Path temporaryFolder) {
        return new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx" + JvmProcess.HEAP_MEGABYTES + "m",
                "-XX:+UseParallelGC",
                "-XX:+ExitOnOutOfMemoryError",
                "-Duser.timezone=UTC",
                "-Djava.io.tmpdir=" + temporaryFolder));
    }

    void build() {
        System.err.printf("Building the %s peer.%n", name);
        ProcessBuilder maven = new ProcessBuilder(
                "mvn", "-B", "-q", "compile", "dependency:build-classpath", "-Dmdep.outputFile=target/class-path");
        Commands.run(maven.directory(module().toFile()), Duration.ofMinutes(15));
    }

    /** Returns the path of something that the build made. */
    String built(String file) {
        return module().resolve("target").resolve(file).toString();
    }

    List<String> jars() throws IOException {
        return List.of(Files.readString(Path.of(built("class-path"))).split(File.pathSeparator));
    }

    private Path module() {
        return Benchmark.HOME.resolve("tests/peers").resolve(name).toAbsolutePath();
    }
}
