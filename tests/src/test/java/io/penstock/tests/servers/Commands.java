package io.penstock.tests.servers;

import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs programs, without checked exceptions. */
public final class Commands {
    // Postgres and Vitess refuse to run as root. In a new user namespace root looks like nobody, yet owns its files.
    static final List<String> AS_ORDINARY_USER =
            new UnixSystem().getUid() == 0 ? List.of("unshare", "--user") : List.of();

    private Commands() {}

    /** Starts the program with stderr merged into stdout. */
    static Process start(ProcessBuilder builder) {
        try {
            return builder.redirectErrorStream(true).start();
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot start " + builder.command().get(0), e);
        }
    }

    /** Returns the program's output, or throws with it if the program fails or outlasts the timeout. */
    public static String run(List<String> command, Duration timeout) {
        return run(new ProcessBuilder(command), timeout);
    }

    public static String run(ProcessBuilder builder, Duration timeout) {
        try {
            // A file, since a pipe would stay open for as long as any daemon that the program leaves behind.
            Path log = Files.createTempFile("penstock-command-", ".log");
            Process process = null;
            try {
                process = builder.redirectErrorStream(true)
                        .redirectOutput(log.toFile())
                        .start();
                process.getOutputStream().close();
                boolean ended = process.waitFor(timeout.toMillis(), TimeUnit.MILLISECONDS);
                String output = new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
                if (!ended || process.exitValue() != 0) {
                    String outcome = ended ? "exited with " + process.exitValue() : "outlasted " + timeout;
                    throw new IllegalStateException(
                            "%s %s:%n%s".formatted(String.join(" ", builder.command()), outcome, output));
                }
                return output;
            } finally {
                if (process != null) {
                    process.destroyForcibly();
                }
                Files.delete(log);
            }
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot run " + builder.command().get(0), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(
                    "Interrupted while running " + builder.command().get(0), e);
        }
    }
}
