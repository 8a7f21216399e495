package io.penstock.backup;

import io.penstock.model.access.Password;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Where the text is found from which a backup's key is derived. It is read when the backup is opened. */
public record EncryptionKey(Password source) implements Serializable {
    private static final int LEAST_CHARS = 16;

    /** A job opens its backup at every checkpoint, and a command may ask a vault. There is one entry for each in the pipeline file. */
    private static final Map<Password, String> FROM_COMMANDS = new ConcurrentHashMap<>();

    public static EncryptionKey inFile(Path file) {
        return new EncryptionKey(
                new Password(Password.Origin.FILE, file.toAbsolutePath().toString()));
    }

    /** Returns the text without the blanks, line ends and byte order mark that an editor may have put around it. */
    String read() {
        String given = source.origin() == Password.Origin.COMMAND
                ? FROM_COMMANDS.computeIfAbsent(source, command -> resolve())
                : resolve();
        String text = given.replace("\uFEFF", "").strip();
        if (text.length() < LEAST_CHARS) {
            FROM_COMMANDS.remove(source);
            throw new PenstockException(
                    ErrorCode.BAD_KEY,
                    "Cannot use an encryption key of fewer than %d characters. Make one with `openssl rand -base64 32`."
                            .formatted(LEAST_CHARS));
        }
        return text;
    }

    private String resolve() {
        try {
            return source.resolve("encryption key", "encryption-key");
        } catch (PenstockException e) {
            if (source.origin() != Password.Origin.FILE) {
                throw e;
            }
            throw new PenstockException(
                    ErrorCode.BAD_KEY,
                    // A name that leads to no file may be the key itself, so neither it nor the cause is shown.
                    Files.exists(Path.of(source.reference()))
                            ? "Cannot read the encryption key from %s: it must be a readable file of text in UTF-8. Make a key with `openssl rand -base64 32`."
                                    .formatted(source.reference())
                            : "Cannot read the encryption key: its file is missing. Give the path of a file, and not the key itself. A command also takes the key itself, in PENSTOCK_ENCRYPTION_KEY.");
        }
    }
}
