package io.penstock.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.penstock.cli.PenstockCommand;
import io.penstock.tests.servers.Folders;
import io.penstock.tests.support.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

/** Reads the sentences in the product's source. */
class MessagesTest {
    private static final Pattern LITERAL = Pattern.compile("\"((?:[^\"\\\\\\n]++|\\\\.)*+)\"");
    private static final Pattern COMMAND = Pattern.compile("`penstock ([^`]*)`");
    private static final Pattern INNER_WORD = Pattern.compile(
            "(?i)\\b(judge[ds]?|verdicts?|guard(ed|s)?|horizons?|lineages?|epochs?|fence[ds]?|blueprints?|afresh|linker|sequencer)\\b");
    private static final Pattern SQL_OR_LOG = Pattern.compile("\\b(SELECT|UPDATE|INSERT|WHERE|FROM)\\b|\\{}");

    private static List<String> sentences;

    @BeforeAll
    static void read() throws IOException {
        List<String> found = new ArrayList<>();
        for (String module : List.of(
                "model", "dialects", "backup-format", "sources", "functions", "sinks", "job", "connector", "cli")) {
            try (Stream<Path> files = Files.walk(Cli.HOME.resolve(module).resolve("src/main/java"))) {
                files.filter(Files::isRegularFile)
                        .flatMap(file -> Folders.read(file).lines())
                        .filter(line -> !line.strip().matches("(/?\\*|//|LOG\\.|throw new Illegal).*"))
                        .flatMap(line -> LITERAL.matcher(line).results())
                        .map(literal -> literal.group(1))
                        .filter(text -> text.contains(" "))
                        .forEach(found::add);
            }
        }
        sentences = found;
        assertThat(sentences).hasSizeGreaterThan(1000);
    }

    @Test
    void noneUsesAnInnerWord() {
        assertThat(sentences)
                .filteredOn(text ->
                        text.split(" ").length > 3 && !SQL_OR_LOG.matcher(text).find())
                .filteredOn(text -> INNER_WORD.matcher(text).find())
                .isEmpty();
    }

    @Test
    void everyCommandThatIsAdvisedIsWhole() {
        assertThat(sentences.stream()
                        .flatMap(text -> COMMAND.matcher(text).results())
                        .map(command -> command.group(1))
                        .distinct())
                // The present command, a mere name of one, and the name of a query are not advice.
                .filteredOn(words -> !words.matches("\\.\\.\\. --.*|%(1\\$)?s.*|copy|rows?|one|\\(.*"))
                .hasSizeGreaterThan(10)
                .allSatisfy(words -> assertThatCode(() -> new CommandLine(new PenstockCommand())
                                .parseArgs(words.replaceAll("(?<=\\S)%s", "")
                                        .replaceAll("%(\\d\\$)?[sd]", "1")
                                        .split(" ")))
                        .as(words)
                        .doesNotThrowAnyException());
        assertThat(sentences)
                .filteredOn(text -> text.matches(".*`(run|check|status|verify|remove|restore|backup [a-z]+) [^`]*`.*"))
                .isEmpty();
    }
}
