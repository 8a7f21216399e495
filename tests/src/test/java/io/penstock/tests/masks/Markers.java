package io.penstock.tests.masks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.penstock.tests.support.DuckDb;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** Real values that are planted in masked columns, and the search for them in whatever a pipeline has written. */
public final class Markers {
    /** Begins every planted value. */
    public static final String PLANTED = "zq9marker";

    private Markers() {}

    /** The files under the folder that have the text in them, in any case, as it is or in a Parquet page. */
    public static List<Path> filesWith(String text, Path folder) {
        List<Path> found = new ArrayList<>();
        for (Path file : filesIn(folder)) {
            try {
                if (has(Files.readAllBytes(file), text)
                        || (file.toString().endsWith(".parquet") && hasInPages(file, text))) {
                    found.add(file);
                }
            } catch (NoSuchFileException goneSince) {
                // A running server removes files as it likes.
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return found;
    }

    private static List<Path> filesIn(Path folder) {
        List<Path> files = new ArrayList<>();
        for (File child : Objects.requireNonNullElse(folder.toFile().listFiles(), new File[0])) {
            files.addAll(child.isFile() ? List.of(child.toPath()) : filesIn(child.toPath()));
        }
        return files;
    }

    private static boolean has(byte[] bytes, String text) {
        return new String(bytes, ISO_8859_1).toLowerCase(Locale.ROOT).contains(text);
    }

    private static boolean hasInPages(Path file, String text) {
        try (DuckDb duck = new DuckDb(file.getParent())) {
            return duck
                    .query(
                            "SELECT stored::varchar FROM $files AS stored",
                            List.of(file.getFileName().toString()))
                    .stream()
                    .anyMatch(row -> row.toLowerCase(Locale.ROOT).contains(text));
        }
    }
}
