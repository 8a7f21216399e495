package io.penstock.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;

/** Where a key is found: in a file, or in an environment variable. It is read when a backup is opened. */
public record KeyReference(boolean inEnvironment, String name) implements Serializable {
    public static KeyReference file(Path file) {
        return new KeyReference(false, file.toAbsolutePath().toString());
    }

    public static KeyReference variable(String name) {
        return new KeyReference(true, name);
    }

    String read() {
        try {
            String text = inEnvironment ? System.getenv(name) : new String(Files.readAllBytes(Path.of(name)), UTF_8);
            if (text == null) {
                throw new PenstockException(
                        ErrorCode.BAD_KEY, "Cannot read a key from %s: it is not set. Export it.".formatted(this));
            }
            return text;
        } catch (IOException e) {
            throw new PenstockException(
                    ErrorCode.BAD_KEY,
                    "Cannot read a key from %s (%s). Check the path."
                            .formatted(this, e.getClass().getSimpleName()),
                    e);
        }
    }

    @Override
    public String toString() {
        return inEnvironment ? "the environment variable " + name : name;
    }
}
