package io.penstock.tests.servers;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.awaitility.Awaitility;

/** Folders in the user's cache, each filled once however many processes ask for it. */
final class Cache {
    static final Duration INSTALL_TIMEOUT = Duration.ofMinutes(15);

    // The other JVM of the tests may be building Vitess.
    private static final Duration LOCK_TIMEOUT = Duration.ofMinutes(45);

    interface Filler {
        /** Creates the folder and what it holds. */
        void fill(Path folder) throws IOException;
    }

    private Cache() {}

    static synchronized Path folder(String name, Filler filler) {
        Path folder = Environment.cacheFolder().resolve("servers").resolve(name);
        // An installation cannot be moved into place, so a marker written last says that it is whole.
        Path marker = folder.resolve(".complete");
        try {
            Files.createDirectories(folder.getParent());
            try (FileChannel lock = FileChannel.open(Path.of(folder + ".lock"), CREATE, WRITE)) {
                Awaitility.await("another process's installation in " + folder)
                        .pollInSameThread()
                        .pollDelay(Duration.ZERO)
                        .atMost(LOCK_TIMEOUT)
                        .until(() -> lock.tryLock() != null);
                if (!Files.exists(marker)) {
                    System.err.printf("Installing %s.%n", folder);
                    Folders.delete(folder);
                    filler.fill(folder);
                    Files.createFile(marker);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot install " + folder, e);
        }
        return folder;
    }
}
