package io.penstock.tests;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.support.Cli;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The parts of the long suite are lists of classes, and a class that is in none would never have its long tests run. */
class LongPartsTest {
    @Test
    void everyClassIsInAPartOnTheUsualVersions() throws IOException {
        Path tests = Cli.HOME.resolve("tests/src/test/java/io/penstock/tests");
        List<List<String>> parts = Files.readAllLines(Cli.HOME.resolve("config/long-parts.txt")).stream()
                .filter(line -> line.matches("\\S+ +17 8\\.4 +long .*"))
                .map(line -> List.of(line.split(" +")[4].split(",")))
                .toList();
        try (Stream<Path> files = Files.walk(tests)) {
            assertThat(files.map(tests::relativize)
                            .filter(file -> file.toString().endsWith("Test.java")))
                    .filteredOn(file -> parts.stream().noneMatch(part -> has(part, "", file) && !has(part, "!", file)))
                    .as("the classes in no part; this one only nests classes that are")
                    .containsExactly(Path.of("vitess/SharedClusterTest.java"));
        }
    }

    private static boolean has(List<String> part, String sign, Path file) {
        return part.stream()
                .filter(pattern -> pattern.startsWith("!") == sign.equals("!"))
                .anyMatch(pattern -> FileSystems.getDefault()
                        .getPathMatcher("glob:" + pattern.substring(sign.length()) + ".java")
                        .matches(file));
    }
}
