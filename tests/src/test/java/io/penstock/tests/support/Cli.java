package io.penstock.tests.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.cli.PenstockCommand;
import io.penstock.tests.servers.Commands;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** Runs {@code ./penstock} as a user would, in a process of its own. */
public final class Cli implements AutoCloseable {
    public static final Path HOME = Path.of(System.getProperty("penstock.home"));

    /** Only for the checkout's classes, which are the compiler's own. Those of the relocated jars are verified. */
    public static final String QUICK_START =
            "-XX:TieredStopAtLevel=1 -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote";

    // The first to come has the launcher make its class-data archive, and the other forks wait for that.
    static {
        try (FileChannel lock = FileChannel.open(HOME.resolve("tests/target/launcher.lock"), CREATE, WRITE)) {
            lock.lock();
            ProcessBuilder version = new ProcessBuilder(HOME.resolve("penstock").toString(), "--version");
            version.environment().put("PENSTOCK_NO_BUILD", "1");
            Commands.run(version, Wait.LIMIT);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private final Process process;
    private final Path output;

    public record Result(int exitCode, String output) {
        public String lastLine() {
            return output.lines().reduce("", (earlier, later) -> later);
        }
    }

    private Cli(Process process, Path output) {
        this.process = process;
        this.output = output;
    }

    public static Cli start(Map<String, String> environment, Object... arguments) {
        Map<String, String> all = new HashMap<>(Map.of("PENSTOCK_JAVA_OPTS", QUICK_START));
        all.putAll(environment);
        return startProgram(HOME.resolve("penstock"), all, arguments);
    }

    /** For another way to Penstock, such as the archive's launcher or Flink's client. */
    public static Cli startProgram(Path program, Map<String, String> environment, Object... arguments) {
        List<String> command = new ArrayList<>(List.of(program.toString()));
        Arrays.stream(arguments).map(String::valueOf).forEach(command::add);
        try {
            Path output = Files.createTempFile("penstock-output-", ".txt");
            ProcessBuilder builder =
                    new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(output.toFile());
            builder.environment()
                    .putAll(Map.of(
                            "PENSTOCK_NO_BUILD",
                            "1",
                            "TZ",
                            "America/St_Johns",
                            "PENSTOCK_JAVA_OPTS",
                            "-XX:TieredStopAtLevel=1"));
            builder.environment().putAll(environment);
            return new Cli(builder.start(), output);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static Cli start(Object... arguments) {
        return start(Map.of(), arguments);
    }

    public static Result run(Object... arguments) {
        try (Cli cli = start(arguments)) {
            return cli.awaitExit();
        }
    }

    /** Quicker, for the commands that start no job. */
    public static Result runHere(Object... arguments) {
        StringWriter text = new StringWriter();
        PrintWriter out = new PrintWriter(text, true);
        int exitCode = PenstockCommand.execute(
                Arrays.stream(arguments).map(String::valueOf).toArray(String[]::new), out, out);
        return new Result(exitCode, text.toString());
    }

    public String output() {
        try {
            return new String(Files.readAllBytes(output), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Fails at once if the process ends first. */
    public void awaitWhileRunning(String what, Callable<Boolean> condition) {
        Wait.until(what, () -> {
            assertThat(process.isAlive()).as(this::output).isTrue();
            return condition.call();
        });
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    public long pid() {
        return process.pid();
    }

    public Result awaitExit() {
        Wait.until("the command ends", () -> !process.isAlive());
        return new Result(process.exitValue(), output());
    }

    public Result terminate() {
        signalStop();
        return awaitExit();
    }

    /** Sends SIGTERM, and does not wait. */
    public void signalStop() {
        process.destroy();
    }

    /** Sends SIGKILL. */
    public void kill() {
        process.destroyForcibly();
        awaitExit();
    }

    @Override
    public void close() {
        process.destroyForcibly();
        Wait.until("the command ends", () -> !process.isAlive());
        output.toFile().delete();
    }
}
