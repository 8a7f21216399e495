package io.penstock.tests.servers;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.awaitility.Awaitility;

/** Installs servers from conda-forge into the user's cache, once. */
final class Conda {
    private static final Duration INSTALL_TIMEOUT = Duration.ofMinutes(15);

    private Conda() {}

    static Optional<Path> installer() {
        return Stream.of("micromamba", "mamba", "conda")
                .flatMap(name -> Environment.findOnPath(name).stream())
                .findFirst();
    }

    /** Returns the folder that holds the package. */
    static synchronized Path install(String name, String version) {
        Path prefix = Environment.cacheFolder().resolve("servers").resolve(name + "-" + version);
        // An installation cannot be moved into place, so a marker written last says that it is whole.
        Path marker = prefix.resolve(".complete");
        try {
            Files.createDirectories(prefix.getParent());
            try (FileChannel lock = FileChannel.open(Path.of(prefix + ".lock"), CREATE, WRITE)) {
                Awaitility.await("another process's installation in " + prefix)
                        .pollInSameThread()
                        .pollDelay(Duration.ZERO)
                        .atMost(INSTALL_TIMEOUT)
                        .until(() -> lock.tryLock() != null);
                if (!Files.exists(marker)) {
                    Folders.delete(prefix);
                    create(prefix, name + "=" + version);
                    Files.createFile(marker);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot install " + prefix, e);
        }
        return prefix;
    }

    private static void create(Path prefix, String spec) {
        String installer = installer()
                .orElseThrow(() -> new IllegalStateException(
                        "Cannot install %s: put micromamba, mamba or conda on the PATH.".formatted(spec)))
                .toString();
        System.err.printf("Installing %s into %s.%n", spec, prefix);
        Commands.run(
                List.of(
                        installer,
                        "create",
                        "-y",
                        "-p",
                        prefix.toString(),
                        "--override-channels",
                        "-c",
                        "conda-forge",
                        spec),
                INSTALL_TIMEOUT);
    }
}
