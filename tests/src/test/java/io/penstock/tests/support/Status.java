package io.penstock.tests.support;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

/** What {@code status --json} says. */
public record Status(int exitCode, JsonNode report) {
    public static Status of(Sync sync, String maxLag, Object... more) {
        Cli.Result result = Cli.runHere(
                Stream.concat(Stream.of("status", sync.file(), "--json", "--max-lag", maxLag), Stream.of(more))
                        .toArray());
        try {
            return new Status(result.exitCode(), new ObjectMapper().readTree(result.output()));
        } catch (IOException e) {
            throw new AssertionError(result.output(), e);
        }
    }

    /** The first report that has these words in that field. */
    public static Status await(Sync sync, String maxLag, String field, String words, Object... more) {
        AtomicReference<Status> last = new AtomicReference<>();
        Wait.patiently("status says so").untilAsserted(() -> {
            last.set(of(sync, maxLag, more));
            assertThat(last.get().text(field))
                    .as(last.get().report().toString())
                    .contains(words);
        });
        return last.get();
    }

    public String text(String field) {
        JsonNode value = report.get(field);
        return value.isContainerNode() ? value.toString() : value.asText();
    }
}
