package io.penstock.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.job.cli.Logging;
import io.penstock.job.cli.PenstockCommand;
import java.io.PrintStream;
import java.io.PrintWriter;

/** The {@code penstock} command. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        Logging.turnOff();
        System.exit(PenstockCommand.execute(arguments, writer(System.out), writer(System.err)));
    }

    private static PrintWriter writer(PrintStream stream) {
        return new PrintWriter(stream, true, UTF_8);
    }
}
