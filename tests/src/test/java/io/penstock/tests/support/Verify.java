package io.penstock.tests.support;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** Runs {@code penstock verify}, and reads its report. */
public final class Verify {
    private Verify() {}

    public static Cli.Result run(String command, Sync sync, Object... options) {
        return Cli.runHere(Stream.concat(Stream.of(command, sync.file()), Stream.of(options))
                .toArray());
    }

    public static void assertEqual(Sync sync, Object... options) {
        Cli.Result result = run("verify", sync, options);
        assertThat(result.exitCode()).as(result.output()).isZero();
        assertThat(result.lastLine()).startsWith("The target equals the source");
    }

    /** Each as its table without a schema, its kind, its key and any columns. */
    public static List<String> differences(Sync sync, int exitCode, Object... options) {
        Cli.Result result = run(
                "verify",
                sync,
                Stream.concat(Stream.of("--json"), Stream.of(options)).toArray());
        assertThat(result.exitCode()).as(result.output()).isEqualTo(exitCode);
        List<String> found = new ArrayList<>();
        for (JsonNode table : json(result).get("tables")) {
            for (JsonNode row : table.get("keys")) {
                StringJoiner words = new StringJoiner(" ")
                        .add(table.get("table").asText().replace("public.", ""))
                        .add(row.get("kind").asText())
                        .add(row.get("key").asText());
                row.get("columns").forEach(column -> words.add(column.asText()));
                found.add(words.toString());
            }
        }
        return found;
    }

    public static JsonNode json(Cli.Result result) {
        try {
            return new ObjectMapper().readTree(result.output());
        } catch (IOException e) {
            throw new UncheckedIOException(result.output(), e);
        }
    }
}
