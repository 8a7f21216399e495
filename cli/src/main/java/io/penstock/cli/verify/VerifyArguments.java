package io.penstock.cli.verify;

import io.penstock.cli.common.Arguments;
import java.time.Duration;
import java.util.Set;
import picocli.CommandLine.Option;

/** The options that `verify` and `cutover` both take. */
public final class VerifyArguments {
    @Option(
            names = "--repair",
            description = "Write the source's rows over those that differ. It is safe beside the running job.")
    private boolean repair;

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            description = "The limit of each wait, such as that for the job to catch up. Default: 5min.")
    private String timeout = "5min";

    @Option(
            names = "--max-keys",
            paramLabel = "N",
            description = "How many keys to name, of each kind in each table. Default: 100.")
    private int maxKeys = 100;

    @Option(names = "--json", description = "Print the report as JSON.")
    private boolean json;

    public boolean json() {
        return json;
    }

    public Verifier.Request request(Set<String> tables) {
        Duration limit = Arguments.limit("--timeout", timeout);
        if (maxKeys < 0) {
            throw Arguments.wrong("Cannot use a negative --max-keys. Give 0 or more.");
        }
        return new Verifier.Request(repair, limit, maxKeys, tables);
    }
}
