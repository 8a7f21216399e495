package io.penstock.tests.servers;

import io.penstock.tests.support.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** A stock Flink, put together from the two conda-forge packages that hold its parts. */
final class FlinkDistribution {
    private static final String VERSION = "2.2.0";
    // The newest that is packaged. It gives only the shell scripts and the default configuration.
    private static final String SCRIPTS_VERSION = "2.1.0";
    private static final int PACKAGE_DEPTH = 4;

    private FlinkDistribution() {}

    static Path home() {
        return Cache.folder("flink-" + VERSION, home -> {
            Files.createDirectories(home.resolve("bin"));
            take(home, "apache-flink-libraries", VERSION, "bin", "lib", "opt", "plugins");
            take(home, "apache-flink", SCRIPTS_VERSION, "bin", "conf");
        });
    }

    /** The SQL client needs it, and the packages lack it. */
    static Path sqlGateway() {
        String artifact = "flink-sql-gateway-" + VERSION;
        return Cache.folder(
                        artifact,
                        folder -> Commands.run(
                                new ProcessBuilder(
                                                "mvn",
                                                "-B",
                                                "-q",
                                                "--non-recursive",
                                                "dependency:copy",
                                                "-Dartifact=org.apache.flink:flink-sql-gateway:" + VERSION,
                                                "-DoutputDirectory=" + folder)
                                        .directory(Cli.HOME.toFile()),
                                Cache.INSTALL_TIMEOUT))
                .resolve(artifact + ".jar");
    }

    private static void take(Path home, String name, String version, String... folders) throws IOException {
        Path prefix = home.resolve(name);
        Conda.unpack(prefix, name, version);
        Path flink;
        // Where it lies depends on the installer, and on the Python that the package was built for.
        try (Stream<Path> found = Files.find(prefix, PACKAGE_DEPTH, (path, attributes) -> path.endsWith("pyflink"))) {
            flink = found.findFirst().orElseThrow(() -> new IOException("Cannot find Flink in " + prefix));
        }
        for (String folder : folders) {
            Files.createDirectories(home.resolve(folder));
            for (Path entry : Folders.list(flink.resolve(folder))) {
                Files.move(entry, home.resolve(folder).resolve(entry.getFileName()));
            }
        }
        Folders.delete(prefix);
    }
}
