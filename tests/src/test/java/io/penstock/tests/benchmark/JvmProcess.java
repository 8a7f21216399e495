package io.penstock.tests.benchmark;

import io.penstock.tests.servers.Folders;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** A contender that runs as its own process, with its output in a log file. */
final class JvmProcess implements Running {
    static final int HEAP_MEGABYTES = 512;

    enum StopBy {
        SIGTERM,
        CLOSING_STDIN
    }

    private final String name;
    private final StopBy stopBy;
    private final Path log;
    private final Process process;

    JvmProcess(String name, ProcessBuilder builder, StopBy stopBy) throws IOException {
        this.name = name;
        this.stopBy = stopBy;
        log = Files.createDirectories(Benchmark.LOGS).resolve(name + ".log");
        process = builder.redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(log.toFile()))
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    }

    @Override
    public void checkAlive() {
        if (!process.isAlive()) {
            throw failure("exited with " + process.exitValue());
        }
    }

    @Override
    public void stop() throws IOException, InterruptedException {
        switch (stopBy) {
            case SIGTERM -> process.destroy();
            case CLOSING_STDIN -> process.getOutputStream().close();
        }
        if (!process.waitFor(3, TimeUnit.MINUTES)) {
            throw failure("did not stop in three minutes");
        }
        // A JVM reports 143 after SIGTERM, however cleanly it stopped.
        if (process.exitValue() != 0 && process.exitValue() != 143) {
            throw failure("stopped with " + process.exitValue());
        }
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().orTimeout(1, TimeUnit.MINUTES).join();
    }

    @Override
    public Optional<Long> pid() {
        return Optional.of(process.pid());
    }

    private IllegalStateException failure(String what) {
        return new IllegalStateException(name + " " + what + ": see " + log);
    }

    @Override
    public Optional<Usage> usage() {
        Path status = Path.of("/proc", String.valueOf(process.pid()), "status");
        return process.info()
                .totalCpuDuration()
                .filter(any -> Files.exists(status))
                .map(cpu -> new Usage(
                        cpu,
                        1024 * Long.parseLong(Folders.read(status).replaceFirst("(?s).*VmHWM:\\s*(\\d+).*", "$1"))));
    }
}
