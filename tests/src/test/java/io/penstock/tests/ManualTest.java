package io.penstock.tests;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.support.Cli;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

/** The manual names what the code has. */
class ManualTest {
    @Test
    void everyErrorCodeHasAnEntryWithItsExitCode() throws IOException {
        String errors = Files.readString(Cli.HOME.resolve("docs/errors.md"));

        for (ErrorCode code : ErrorCode.values()) {
            assertThat(errors).contains("| `%s` | %d |".formatted(code, code.exitCode()));
        }
    }
}
