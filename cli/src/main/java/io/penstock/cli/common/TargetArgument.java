package io.penstock.cli.common;

import static java.util.Objects.requireNonNull;

import io.penstock.job.pipeline.EndpointUrl;
import io.penstock.model.access.Endpoint;
import io.penstock.model.access.Password;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The database that a command restores into. */
public final class TargetArgument {
    private static final String PASSWORD_VARIABLE = "PENSTOCK_TARGET_PASSWORD";

    @Option(
            names = "--target",
            paramLabel = "URL",
            required = true,
            description = "The database. Without a password in it, " + PASSWORD_VARIABLE + " gives one.")
    private @Nullable String target;

    public Endpoint endpoint() {
        Endpoint endpoint = EndpointUrl.parse(
                "target", message -> Arguments.wrong("Cannot use --target: " + message), requireNonNull(target));
        return endpoint.password() == null && System.getenv(PASSWORD_VARIABLE) != null
                ? endpoint.withPassword(new Password(Password.Origin.ENVIRONMENT, PASSWORD_VARIABLE))
                : endpoint;
    }
}
