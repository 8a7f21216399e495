package io.penstock.model.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a password or a key is found. It is read when it is needed, and never printed. */
public record Password(Origin origin, String reference) implements Serializable {
    public static final Pattern VARIABLE = Pattern.compile("\\$\\{([A-Za-z_]\\w*)}");

    private static final int COMMAND_TIMEOUT_SECONDS = 30;

    public enum Origin {
        LITERAL,
        ENVIRONMENT,
        FILE,
        COMMAND
    }

    /** Takes any of the three keys by which the pipeline file and the SQL connector give a password. */
    public static Password of(String key, String value) {
        Matcher variable = VARIABLE.matcher(value);
        if (key.endsWith("-file")) {
            return new Password(Origin.FILE, value);
        } else if (key.endsWith("-command")) {
            return new Password(Origin.COMMAND, value);
        }
        return variable.matches()
                ? new Password(Origin.ENVIRONMENT, variable.group(1))
                : new Password(Origin.LITERAL, value);
    }

    /** Returns whether it can change while the process runs. */
    boolean canRotate() {
        return origin == Origin.FILE || origin == Origin.COMMAND;
    }

    public String resolve() {
        return resolve("password", "password");
    }

    /**
     * Reads a secret that is given as a password is.
     *
     * @param noun what messages call it
     * @param key under which the file has it
     */
    public String resolve(String noun, String key) {
        try {
            return switch (origin) {
                case LITERAL -> reference;
                case ENVIRONMENT -> fromEnvironment(noun);
                case FILE -> withoutLineEnd(Files.readString(Path.of(reference)));
                case COMMAND -> fromCommand(noun, key);
            };
        } catch (IOException e) {
            throw new PenstockException(
                    ErrorCode.BAD_PIPELINE_FILE,
                    "Cannot read the %s (%s). Check %s-file or %s-command.".formatted(noun, e, key, key),
                    e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new PenstockException(
                    ErrorCode.UNREACHABLE, "Interrupted while waiting for %s-command.".formatted(key), e);
        }
    }

    private String fromEnvironment(String noun) {
        String value = System.getenv(reference);
        if (value == null) {
            throw new PenstockException(
                    ErrorCode.BAD_PIPELINE_FILE,
                    "Cannot read the %s: the environment variable %s is not set. Export it."
                            .formatted(noun, reference));
        }
        return value;
    }

    private String fromCommand(String noun, String key) throws IOException, InterruptedException {
        Process process = new ProcessBuilder("sh", "-c", reference)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        try {
            // A command that prompts must fail, not wait.
            process.getOutputStream().close();
            if (!process.waitFor(COMMAND_TIMEOUT_SECONDS, TimeUnit.SECONDS) || process.exitValue() != 0) {
                throw new PenstockException(
                        ErrorCode.UNREACHABLE,
                        "Cannot read the %s: %s-command failed or took over %d seconds. Try it in a shell."
                                .formatted(noun, key, COMMAND_TIMEOUT_SECONDS));
            }
            return withoutLineEnd(new String(process.getInputStream().readAllBytes(), UTF_8));
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
        }
    }

    private static String withoutLineEnd(String text) {
        return text.replaceFirst("[\\r\\n]+\\z", "");
    }

    @Override
    public String toString() {
        return "Password[" + origin + "]";
    }
}
