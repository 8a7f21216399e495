package io.penstock.tests.benchmark;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** {@code ./penstock restore}, with the time at which it printed each line. */
final class RestoreProcess implements Running {
    // A restore may end between two polls, so the watch gets this long to see its rows.
    private static final Duration GRACE_AFTER_EXIT = Duration.ofMinutes(2);

    private record Line(String text, long nanos) {}

    private record Output(List<Line> lines, long endNanos) {}

    private final Path log;
    private final long commandNanos;
    private final Process process;
    private final CompletableFuture<Output> output;

    RestoreProcess(Path backup, Database target) throws IOException {
        log = Files.createDirectories(Benchmark.LOGS).resolve("restore.log");
        commandNanos = System.nanoTime();
        process = Penstock.command(
                        "restore", backup.toString(), "--target", target.url().toString())
                .redirectErrorStream(true)
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
        output = CompletableFuture.supplyAsync(this::readOutput, task -> new Thread(task).start());
    }

    @Override
    public void checkAlive() {
        if (!process.isAlive()) {
            requireSuccess();
            if (System.nanoTime() - output.join().endNanos() > GRACE_AFTER_EXIT.toNanos()) {
                throw failure("ended without writing every row");
            }
        }
    }

    /** A restore stops by itself, so this only waits. */
    @Override
    public void stop() throws InterruptedException {
        if (!process.waitFor(3, TimeUnit.MINUTES)) {
            throw failure("did not end in three minutes");
        }
        requireSuccess();
    }

    Duration checking() {
        return Duration.ofNanos(nanosOf("Restoring ") - nanosOf("Checking the backup"));
    }

    Duration wall() {
        return Duration.ofNanos(output.join().endNanos() - commandNanos);
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().orTimeout(1, TimeUnit.MINUTES).join();
    }

    private Output readOutput() {
        List<Line> lines = new ArrayList<>();
        try (BufferedReader reader = process.inputReader()) {
            for (String text = reader.readLine(); text != null; text = reader.readLine()) {
                lines.add(new Line(text, System.nanoTime()));
                Files.write(log, List.of(text), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new Output(lines, System.nanoTime());
    }

    private long nanosOf(String prefix) {
        return output.join().lines().stream()
                .filter(line -> line.text().startsWith(prefix))
                .findFirst()
                .orElseThrow(() -> failure("printed no line that starts with '" + prefix + "'"))
                .nanos();
    }

    private void requireSuccess() {
        // Lets the log get the last lines.
        output.join();
        if (process.exitValue() != 0) {
            throw failure("exited with " + process.exitValue());
        }
    }

    private IllegalStateException failure(String what) {
        return new IllegalStateException("The restore " + what + ": see " + log);
    }
}
