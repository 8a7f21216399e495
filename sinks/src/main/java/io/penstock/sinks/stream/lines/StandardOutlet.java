package io.penstock.sinks.stream.lines;

import io.penstock.backup.manifest.Json;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Standard output. A batch counts as printed once all of it is, so a kill has the next run print the last one again.
 *
 * @param counter a file with the number of bytes that have been printed
 */
record StandardOutlet(Path counter) implements Outlet {
    @Override
    public long length() throws IOException {
        return Files.exists(counter) ? Json.read(Files.readAllBytes(counter), Long.class) : 0;
    }

    @Override
    public void append(Path batch, long skipped) throws IOException {
        try {
            // System.out would swallow the error of a closed pipe.
            Outlet.copy(batch, skipped, new FileOutputStream(FileDescriptor.out));
        } catch (IOException e) {
            throw new PenstockException(
                    ErrorCode.TARGET_REJECTED,
                    "Cannot print the events (%s). The next run prints them, from the start of their commit."
                            .formatted(e.getMessage()),
                    e);
        }
        CommitFolder.replace(counter, Json.write(length() + Files.size(batch) - skipped));
    }

    @Override
    public Optional<Path> file() {
        return Optional.empty();
    }
}
