package io.penstock.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.support.Cli;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Keeps one command running, as a service manager would. It takes only the refusals that a fault has made right. */
final class Keeper implements AutoCloseable {
    /** On Postgres an old job may find its slot in use, or moved on, before it comes to a destination. */
    static final String LOST_TO_SUCCESSOR = "(FENCED|ALREADY_RUNNING): .*|POSITION_LOST: .* a newer job .*";

    private static final int UNREACHABLE = 4;
    private static final Pattern REFUSED_SCOPE = Pattern.compile(
            "has failed, and the others go on\\..*? ((?!UNREACHABLE|LOGIN_FAILED|TARGET_EMPTIED|CONSTRAINT_LIFTED)[A-Z_]{6,}: .*)\\n");

    private final Map<String, String> environment;
    private final String remedy;
    private final StringBuilder earlierOutput = new StringBuilder();
    private List<Object> arguments;
    private Cli process;
    private boolean remedied;
    private boolean closed;
    private Pattern excused;
    private int refusals;

    /** The remedy is the option that an excused refusal is answered with, if it names that. */
    Keeper(Map<String, String> environment, String remedy, Object... arguments) {
        this.environment = environment;
        this.remedy = remedy;
        this.arguments = List.of(arguments);
        start(false);
    }

    /** Until the command has been seen to recover without the remedy. */
    void excuse(String codes) {
        excused = Pattern.compile((excused == null ? "" : excused.pattern() + "|") + codes);
    }

    void noteRecovery() {
        excused = remedied ? excused : null;
    }

    int refusals() {
        return refusals;
    }

    void tend() {
        if (!process.isAlive()) {
            Cli.Result end = process.awaitExit();
            restartAfter(end.lastLine(), end.exitCode() != UNREACHABLE);
            return;
        }
        // One scope's refusal does not end the job, but needs the same answer.
        Matcher refusal = REFUSED_SCOPE.matcher(process.output());
        if (refusal.find()) {
            restartAfter(refusal.group(1), true);
        }
    }

    void kill() {
        tend();
        close();
        start(false);
    }

    /** Returns the old process, which is paused. */
    Cli replaceWith(Supplier<List<Object>> successor) {
        Cli old = process;
        signal(old, "STOP");
        arguments = successor.get();
        start(false);
        return old;
    }

    /** Every write to a file then fails, or works again. */
    void fillDisk(boolean full) {
        if (process.isAlive()) {
            run("prlimit", "--pid", process.pid(), full ? "--fsize=0:" : "--fsize=unlimited:");
        }
    }

    /** In place of the kept process, which must be closed. */
    Cli.Result runOnce(String option) {
        try (Cli once = Cli.start(
                environment,
                Stream.concat(arguments.stream(), Stream.of(option)).toArray())) {
            return once.awaitExit();
        }
    }

    String output() {
        return process.output();
    }

    /** Of every process that it has kept. */
    String allOutput() {
        return earlierOutput + (closed ? "" : process.output());
    }

    static void signal(Cli process, String name) {
        run("bash", "-c", "kill -%s %d".formatted(name, process.pid()));
    }

    @Override
    public void close() {
        if (!closed) {
            earlierOutput.append(process.output());
        }
        closed = true;
        process.close();
    }

    private void restartAfter(String sentence, boolean refused) {
        assertThat(!refused || (excused != null && excused.matcher(sentence).lookingAt()))
                .as("%s may end so:%n%s", arguments.get(0), process.output())
                .isTrue();
        refusals += refused ? 1 : 0;
        System.out.println("  %s ended: %s".formatted(arguments.get(0), sentence));
        close();
        start(refused && sentence.contains(remedy));
    }

    private void start(boolean withRemedy) {
        remedied = withRemedy;
        closed = false;
        process = Cli.start(
                environment,
                Stream.concat(arguments.stream(), withRemedy ? Stream.of(remedy) : Stream.empty())
                        .toArray());
    }

    /** The process that it is about may have ended meanwhile. */
    private static void run(String program, Object... arguments) {
        try (Cli command = Cli.startProgram(Path.of(program), Map.of(), arguments)) {
            assertThat(command.awaitExit())
                    .matches(end -> end.exitCode() == 0 || end.output().contains("No such process"));
        }
    }
}
