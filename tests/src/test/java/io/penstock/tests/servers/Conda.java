package io.penstock.tests.servers;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Installs servers from conda-forge into the user's cache, once. */
final class Conda {
    private Conda() {}

    static Optional<Path> installer() {
        return Stream.of("micromamba", "mamba", "conda")
                .flatMap(name -> Environment.findOnPath(name).stream())
                .findFirst();
    }

    /** Returns the folder that holds the package. */
    static Path install(String name, String version, String... companions) {
        return Cache.folder(name + "-" + version, prefix -> create(prefix, name + "=" + version, companions));
    }

    /** For a package that is wanted only for its files. */
    static void unpack(Path prefix, String name, String version) {
        create(prefix, name + "=" + version, "--no-deps");
    }

    private static void create(Path prefix, String spec, String... arguments) {
        String installer = installer()
                .orElseThrow(() -> new IllegalStateException(
                        "Cannot install %s: put micromamba, mamba or conda on the PATH.".formatted(spec)))
                .toString();
        List<String> command = new ArrayList<>(List.of(installer, "create", "-y", "-p", prefix.toString()));
        command.addAll(List.of("--override-channels", "-c", "conda-forge", spec));
        command.addAll(List.of(arguments));
        Commands.run(command, Cache.INSTALL_TIMEOUT);
    }
}
