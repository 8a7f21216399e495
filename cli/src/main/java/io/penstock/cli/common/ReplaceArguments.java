package io.penstock.cli.common;

import io.penstock.job.guard.Consent;
import picocli.CommandLine.Option;

/** The user's consent to delete rows that a target holds. */
public final class ReplaceArguments {
    @Option(
            names = "--replace",
            description =
                    "Delete the rows that the target holds in the tables which this command takes over. It prints how many.")
    private boolean replace;

    @Option(
            names = "--force",
            description = "With --replace: also if more than 1,000 of them were not written by Penstock.")
    private boolean force;

    public boolean replaces() {
        return replace;
    }

    public boolean isForced() {
        return force;
    }

    public Consent consent() {
        if (force && !replace) {
            throw Arguments.wrong(
                    "Cannot use --force by itself. Leave it out, and the command says what is in its way.");
        }
        return force ? Consent.FORCE : replace ? Consent.REPLACE : Consent.NONE;
    }
}
