package io.penstock.tests.servers;

import io.penstock.tests.support.Wait;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.awaitility.core.ThrowingRunnable;

/** A program that runs until it is killed, and can be started again. */
final class Daemon {
    private static final int LOG_TAIL_CHARACTERS = 6000;

    private final String name;
    private final ProcessBuilder command;
    private final Path log;
    private volatile Process process;
    private boolean closed;

    Daemon(String name, ProcessBuilder command, Path folder) {
        this.name = name;
        this.log = folder.resolve(name + ".log");
        this.command = command.redirectOutput(Redirect.appendTo(log.toFile()));
    }

    /** Kills the program first, if it runs. */
    synchronized void start() {
        if (closed) {
            throw new IllegalStateException("Cannot start " + name + ": it is closed");
        }
        kill();
        process = Commands.start(command);
    }

    /** Repeats the attempt until it throws nothing. A failure shows the end of the program's log. */
    void retry(String what, ThrowingRunnable attempt) {
        try {
            Wait.patiently(what)
                    .pollInterval(200, TimeUnit.MILLISECONDS)
                    .failFast(name + " has exited", () -> !process.isAlive())
                    .untilAsserted(() -> {
                        try {
                            attempt.run();
                        } catch (Exception e) {
                            // Awaitility would drop the message of an exception that it ignores.
                            throw new AssertionError(e.toString(), e);
                        }
                    });
        } catch (RuntimeException e) {
            String text = Folders.read(log);
            String tail = text.substring(Math.max(0, text.length() - LOG_TAIL_CHARACTERS));
            throw new IllegalStateException("Gave up on %s. The log of %s ends:%n%s".formatted(what, name, tail), e);
        }
    }

    /** For its next start. */
    void addArgument(String argument) {
        command.command().add(argument);
    }

    long pid() {
        return process.pid();
    }

    synchronized void close() {
        closed = true;
        kill();
    }

    private void kill() {
        if (process != null) {
            process.destroyForcibly().onExit().orTimeout(1, TimeUnit.MINUTES).join();
        }
    }
}
