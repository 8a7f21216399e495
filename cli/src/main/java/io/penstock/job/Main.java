package io.penstock.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.cli.PenstockCommand;
import io.penstock.cli.common.Logging;
import io.penstock.job.run.cluster.Submission;
import java.io.PrintStream;
import java.io.PrintWriter;

/** The {@code penstock} command, in a process of its own or called by Flink's client. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        if (Submission.isUnderWay()) {
            PenstockCommand.executeOrThrow(arguments, writer(System.out), writer(System.err));
        } else {
            Logging.turnOff();
            System.exit(PenstockCommand.execute(arguments, writer(System.out), writer(System.err)));
        }
    }

    private static PrintWriter writer(PrintStream stream) {
        return new PrintWriter(stream, true, UTF_8);
    }
}
