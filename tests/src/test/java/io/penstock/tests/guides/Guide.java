package io.penstock.tests.guides;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.Folders;
import io.penstock.tests.support.Cli;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Follows a page of the manual in a folder of its own, with a test's values in place of the page's examples. */
final class Guide implements AutoCloseable {
    private static final Pattern WORD = Pattern.compile("\"([^\"]*)\"|'([^']*)'|(\\S+)");

    private final Page page;
    private final Path folder = Folders.createTemporary("penstock-guide-");
    private final Map<String, String> examples = new LinkedHashMap<>();
    private final Map<String, String> environment = new HashMap<>();
    private final List<Cli> processes = new ArrayList<>();

    Guide(String name) {
        page = new Page(Folders.read(Cli.HOME.resolve("docs").resolve(name)));
        try {
            Files.createSymbolicLink(path("penstock"), Cli.HOME.resolve("penstock"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Path path(String name) {
        return folder.resolve(name);
    }

    Guide replace(String example, Object value) {
        examples.put(example, value.toString());
        return this;
    }

    /** Only processes get it. For {@link #runHere}, replace the variable in the file instead. */
    Guide export(String variable, String value) {
        environment.put(variable, value);
        return this;
    }

    /** The next step, for the test to carry out. */
    String take(String language, String beginning) {
        return localized(page.take(language, beginning));
    }

    /** Passes over the next step, which must be just this text. */
    void skip(String language, String text, String reason) {
        assertThat(page.take(language, text)).as("skipped because " + reason).isEqualTo(text);
    }

    Path save(String name) {
        return Folders.write(path(name), take("yaml", "name:"));
    }

    /** Runs the next command in this JVM, which is quicker. It must exit 0. */
    String runHere(String command) {
        Object[] arguments = WORD.matcher(page.take("sh", "./penstock " + command))
                .results()
                .skip(1)
                .map(word ->
                        word.group(3) != null ? word.group(3) : word.group(1) != null ? word.group(1) : word.group(2))
                .map(this::localized)
                .map(word -> word.endsWith(".yaml") ? path(word) : word)
                .toArray();
        return succeeded(Cli.runHere(arguments));
    }

    /** Runs the next command in a shell. It must exit 0. */
    String run(String command) {
        return succeeded(start(command).awaitExit());
    }

    Cli start(String command) {
        return shell("exec " + take("sh", "./penstock " + command));
    }

    Cli shell(String script) {
        Cli process =
                Cli.startProgram(Path.of("/bin/sh"), environment, "-c", "cd '%s' && %s".formatted(folder, script));
        processes.add(process);
        return process;
    }

    void assertFollowedToTheEnd() {
        page.assertAllTaken();
    }

    static String succeeded(Cli.Result result) {
        assertThat(result.exitCode()).as(result.output()).isZero();
        return result.output();
    }

    @Override
    public void close() {
        processes.forEach(Cli::close);
        Folders.delete(folder);
    }

    private String localized(String text) {
        String local = text;
        for (Map.Entry<String, String> example : examples.entrySet()) {
            local = local.replace(example.getKey(), example.getValue());
        }
        assertThat(local).as("a step must reach only the test's servers").doesNotContain(".example", "localhost:9092");
        return local;
    }
}
