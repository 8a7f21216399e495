package io.penstock.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.Commands;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Wait;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Sees only what is committed. */
@Tag("long")
class FreshCloneTest {
    @Test
    void theLauncherBuildsAndRuns(@TempDir Path folder) {
        Path clone = folder.resolve("my clone");
        Commands.run(List.of("git", "clone", "--quiet", Cli.HOME.toString(), clone.toString()), Wait.LIMIT);

        try (SmallPipeline pipeline = SmallPipeline.onPostgres();
                Cli cli = Cli.startProgram(
                        clone.resolve("penstock"),
                        Map.of("PENSTOCK_NO_BUILD", "0"),
                        "run",
                        pipeline.file(),
                        "--until-caught-up")) {
            Cli.Result result = cli.awaitExit();

            assertThat(result.exitCode()).as(result.output()).isZero();
            assertThat(result.output()).startsWith("Building Penstock");
            pipeline.assertDelivered();
        }
    }
}
