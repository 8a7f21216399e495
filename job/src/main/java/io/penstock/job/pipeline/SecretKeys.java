package io.penstock.job.pipeline;

import io.penstock.model.access.Password;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads a key that is given in one of three ways: as NAME, NAME-file or NAME-command. */
final class SecretKeys {
    private SecretKeys() {}

    /**
     * Returns empty if the block has none of the three keys.
     *
     * @param variable for the example in a message
     * @param directory where a file is looked for
     */
    static Optional<Password> read(Map<String, Entry> block, String name, String variable, Path directory) {
        List<Entry> given = Stream.of(name, name + "-file", name + "-command")
                .flatMap(key -> Stream.ofNullable(block.get(key)))
                .toList();
        if (given.size() > 1) {
            throw given.get(1)
                    .error("only one of %1$s, %1$s-file and %1$s-command can stand here. Give just one."
                            .formatted(name));
        }
        return given.stream().findFirst().map(key -> {
            // Anyone could guess a key that is only a variable's mistyped name.
            if (key.key().equals(name)
                    && key.text().matches("\\$[A-Z_]\\w*|.*\\$[{(].*")
                    && !Password.VARIABLE.matcher(key.text()).matches()) {
                throw key.error("%s takes a variable only as its whole value, and in braces, as in ${%s}."
                        .formatted(name, variable));
            }
            return Password.of(
                    key.key(),
                    key.key().endsWith("-file") ? directory.resolve(key.text()).toString() : key.text());
        });
    }
}
