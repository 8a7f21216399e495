package io.penstock.cli.demo;

import static java.util.Objects.requireNonNull;

import io.penstock.cli.common.Arguments;
import java.io.IOException;
import java.sql.SQLException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
        name = "demo",
        description =
                "Syncs, backs up and restores one tenant of a small shop on an embedded Postgres, with nothing to install.")
public final class DemoCommand implements Callable<Integer> {
    @Spec
    private @Nullable CommandSpec spec;

    @Override
    public Integer call() throws IOException, SQLException, InterruptedException {
        Arguments.requireOwnProcess("demo");
        return new Demo(requireNonNull(spec).commandLine().getOut()).run() ? 0 : 1;
    }
}
