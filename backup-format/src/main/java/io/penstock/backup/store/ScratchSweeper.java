package io.penstock.backup.store;

import io.penstock.model.time.Deadline;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Removes the scratch files that killed writers left. Taking one from a writer that was only stalled does no harm: that
 * writer finds it gone, and writes it again.
 */
final class ScratchSweeper {
    private static final Logger LOG = LoggerFactory.getLogger(ScratchSweeper.class);
    private static final Duration ABANDONED_AFTER = Duration.ofHours(1);
    private static final String UUID_GLOB = "????????-????-????-????-????????????";

    private final Path folder;
    private volatile Deadline nextSweep = Deadline.after(Duration.ZERO);

    ScratchSweeper(Path folder) {
        this.folder = folder;
    }

    void sweepIfDue() {
        if (!nextSweep.hasPassed()) {
            return;
        }
        nextSweep = Deadline.after(ABANDONED_AFTER);
        Instant oldest = Instant.now().minus(ABANDONED_AFTER);
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, UUID_GLOB)) {
            for (Path file : files) {
                if (isOlder(file, oldest)) {
                    discard(file);
                }
            }
        } catch (IOException | DirectoryIteratorException e) {
            LOG.debug("Cannot remove old temporary files from {}", folder, e);
        }
    }

    /** A file that stays is left for a later sweep. */
    static void discard(Path file) {
        try {
            Files.deleteIfExists(file);
        } catch (IOException e) {
            LOG.debug("Cannot remove {}", file, e);
        }
    }

    private static boolean isOlder(Path file, Instant than) throws IOException {
        try {
            return Files.getLastModifiedTime(file).toInstant().isBefore(than);
        } catch (NoSuchFileException e) {
            return false;
        }
    }
}
