package io.penstock.tests;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.support.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The manual names what the code has. */
public class ManualTest {
    private static final Pattern LINK = Pattern.compile("]\\(([\\w./-]*)(?:#([\\w-]+))?\\)");

    @Test
    void everyLinkLeadsToAHeading() throws IOException {
        assertThat(brokenLinksIn(Cli.HOME)).isEmpty();
    }

    /** The release archive has a manual too. */
    public static List<String> brokenLinksIn(Path home) throws IOException {
        List<Path> pages;
        try (Stream<Path> docs = Files.list(home.resolve("docs"))) {
            pages = Stream.concat(docs, Stream.of("README.md", "CHANGELOG.md").map(home::resolve))
                    .filter(page -> page.toString().endsWith(".md"))
                    .toList();
        }
        List<String> broken = new ArrayList<>();
        for (Path page : pages) {
            for (MatchResult link :
                    LINK.matcher(Files.readString(page)).results().toList()) {
                Path goal = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                if (!Files.exists(goal)
                        || (link.group(2) != null && !anchorsOf(goal).contains(link.group(2)))) {
                    broken.add(page.getFileName() + ": " + link.group());
                }
            }
        }
        return broken;
    }

    private static List<String> anchorsOf(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.startsWith("#"))
                .map(line -> line.toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .strip()
                        .replace(' ', '-'))
                .toList();
    }

    @Test
    void everyErrorCodeHasAnEntryWithItsExitCode() throws IOException {
        String errors = Files.readString(Cli.HOME.resolve("docs/errors.md"));

        for (ErrorCode code : ErrorCode.values()) {
            assertThat(errors).contains("| `%s` | %d |".formatted(code, code.exitCode()));
        }
    }
}
