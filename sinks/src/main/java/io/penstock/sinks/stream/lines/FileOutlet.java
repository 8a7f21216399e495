package io.penstock.sinks.stream.lines;

import static java.util.Objects.requireNonNull;

import io.penstock.model.access.FileRights;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** The user's file. It is opened for each batch, so that one which has been moved away is noticed. */
record FileOutlet(Path path) implements Outlet {
    @Override
    public long length() throws IOException {
        if (Files.exists(path) && !Files.isRegularFile(path)) {
            throw new PenstockException(
                    ErrorCode.BAD_PIPELINE_FILE,
                    "Cannot write to the target %s: it is not a plain file. Name one, or write to stdout: for a pipe."
                            .formatted(path));
        }
        return Files.exists(path) ? Files.size(path) : 0;
    }

    @Override
    public void append(Path batch, long skipped) throws IOException {
        create();
        try (FileOutputStream out = new FileOutputStream(path.toFile(), true)) {
            Outlet.copy(batch, skipped, out);
            out.getFD().sync();
        }
    }

    @Override
    public Optional<Path> file() {
        return Optional.of(path);
    }

    void create() throws IOException {
        if (Files.notExists(path)) {
            Path parent = requireNonNull(path.getParent());
            FileRights.of(parent).createFile(path).close();
            CommitFolder.sync(parent);
        }
    }
}
