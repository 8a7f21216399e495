package io.penstock.tests.servers;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Unpacks Debian's packages into the user's cache, so that nothing is installed and no service starts. */
final class Debian {
    private static final String KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg";
    private static final byte[] ELF_MAGIC = {0x7f, 'E', 'L', 'F'};

    // With an empty status apt names every library, libc included. The hooks would refresh the machine's catalogues.
    private static final String PRIVATE_APT = """
            Dir::Etc::SourceList "%1$s/sources.list";
            Dir::Etc::SourceParts "%1$s/none";
            Dir::State::Lists "%1$s/lists";
            Dir::State::status "%1$s/status";
            Dir::Cache "%1$s";
            #clear APT::Default-Release;
            #clear APT::Update::Post-Invoke-Success;
            """;

    // LD_LIBRARY_PATH would also reach the machine's own programs. The exec lets a SIGKILL reach this one.
    private static final String WRAPPER = """
            #!/bin/sh
            root=${0%%/*}/../..
            exec "$root/%s" --library-path "$root/%s" --argv0 "$0" "$root/%s" "$@"
            """;

    private Debian() {}

    /** Returns the machine's own copy of the program if it has one, and else that of the packages. */
    static Installation provide(String program, String... packages) {
        Optional<Path> own = Environment.findOnPath(program)
                .or(() -> Optional.of(Path.of("/usr/sbin", program)).filter(Files::isExecutable));
        try {
            if (own.isPresent()) {
                return new Installation(own.get().toRealPath().getParent().getParent(), Map.of());
            }
            if (Environment.findOnPath("apt-get").isEmpty()) {
                throw new IllegalStateException(
                        "Cannot fetch %s without apt-get: put it on the PATH.".formatted(program));
            }
            Path root = Cache.folder(
                    packages[0],
                    folder -> unpack(folder, (downloads, options) -> download(downloads, options, List.of(packages))));
            return new Installation(root.resolve("usr"), libraryVariables(root));
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot find " + program, e);
        }
    }

    /** Returns the root of the packages' own files, without those of the packages that they depend on. */
    static Path filesOf(String... names) {
        return Cache.folder(
                String.join("+", names),
                folder -> unpack(
                        folder, (downloads, options) -> apt(downloads, options, List.of("download"), List.of(names))));
    }

    /** Returns the programs of another release of Debian, which run on that release's libraries alone. */
    static Installation provideFrom(String release, String... packages) {
        if (Environment.findOnPath("apt-get").isEmpty() || !Files.exists(Path.of(KEYRING))) {
            throw new IllegalStateException(
                    "Cannot fetch %s of Debian %s without apt-get and Debian's keyring: set PENSTOCK_TEST_SERVERS=docker."
                            .formatted(packages[0], release));
        }
        Path root = Cache.folder(packages[0] + "-" + release, folder -> {
            unpack(folder, (downloads, options) -> {
                List<String> own = privateApt(downloads.resolve(release), mirror(downloads, options), release);
                // A plain update only warns of a list that it cannot fetch.
                apt(downloads, own, List.of("update", "--error-on=any"), List.of());
                download(downloads, own, List.of(packages));
            });
            wrapPrograms(folder);
        });
        return new Installation(root.resolve("usr"), Map.of());
    }

    /** The label tells the main archive from that of security updates, and from other vendors'. */
    private static String mirror(Path folder, List<String> options) {
        return apt(folder, options, List.of("indextargets", "--format", "mirror $(REPO_URI)"), List.of("Label: Debian"))
                .lines()
                .filter(line -> line.startsWith("mirror "))
                .map(line -> line.split(" ")[1])
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(
                        "Cannot find a Debian mirror among apt's sources: set PENSTOCK_TEST_SERVERS=docker."));
    }

    /** Returns the options with which apt knows only that release, and nothing of what the machine has. */
    private static List<String> privateApt(Path folder, String mirror, String release) {
        try {
            Files.createDirectories(folder.resolve("lists/partial"));
            Files.createDirectories(folder.resolve("none"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Folders.write(folder.resolve("status"), "");
        Folders.write(
                folder.resolve("sources.list"), "deb [signed-by=%s] %s %s main%n".formatted(KEYRING, mirror, release));
        Path settings = Folders.write(folder.resolve("apt.conf"), PRIVATE_APT.formatted(folder));
        return List.of("-c", settings.toString());
    }

    /** Puts a script in the place of each compiled program, because scripts such as mariadb-install-db call them there. */
    private static void wrapPrograms(Path root) throws IOException {
        Path loader = find(root.resolve("usr/lib"), "ld-linux.*\\.so\\.\\d+").stream()
                .filter(file -> Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS))
                .map(root::relativize)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("Cannot find libc's loader under " + root));
        Path originals = Files.createDirectories(root.resolve("originals"));
        for (String folder : List.of("usr/bin", "usr/sbin")) {
            for (Path program : Folders.list(Files.createDirectories(root.resolve(folder)))) {
                if (isCompiled(program)) {
                    Path original = Files.move(program, originals.resolve(program.getFileName()));
                    Folders.write(program, WRAPPER.formatted(loader, loader.getParent(), root.relativize(original)));
                    Files.setPosixFilePermissions(program, PosixFilePermissions.fromString("rwxr-xr-x"));
                }
            }
        }
    }

    private static boolean isCompiled(Path file) throws IOException {
        if (!Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
            return false;
        }
        try (InputStream in = Files.newInputStream(file)) {
            return Arrays.equals(in.readNBytes(ELF_MAGIC.length), ELF_MAGIC);
        }
    }

    private static void unpack(Path root, BiConsumer<Path, List<String>> download) throws IOException {
        Path downloads = Files.createDirectories(root.resolve("downloads"));
        try {
            download.accept(downloads, List.of());
        } catch (IllegalStateException emptyOrStaleLists) {
            Path lists =
                    Files.createDirectories(downloads.resolve("lists/partial")).getParent();
            List<String> options = List.of("-o", "Dir::State::Lists=" + lists, "-o", "Dir::Cache=" + downloads);
            apt(downloads, options, List.of("update"), List.of());
            download.accept(downloads, options);
        }
        for (Path file : find(downloads, ".*\\.deb")) {
            Commands.run(List.of("dpkg", "-x", file.toString(), root.toString()), Cache.INSTALL_TIMEOUT);
        }
        Folders.delete(downloads);
    }

    /** A simulated installation names the packages and whichever of their libraries the machine lacks. */
    private static void download(Path folder, List<String> options, List<String> packages) {
        List<String> simulate = List.of("install", "--simulate", "--reinstall", "--no-install-recommends");
        List<String> needed = apt(folder, options, simulate, packages)
                .lines()
                .filter(line -> line.startsWith("Inst "))
                .map(line -> line.split(" ")[1])
                .toList();
        apt(folder, options, List.of("download"), needed);
    }

    private static String apt(Path folder, List<String> options, List<String> action, List<String> packages) {
        List<String> command = new ArrayList<>(List.of("apt-get"));
        Stream.of(options, action, packages).forEach(command::addAll);
        return Commands.run(new ProcessBuilder(command).directory(folder.toFile()), Cache.INSTALL_TIMEOUT);
    }

    private static Map<String, String> libraryVariables(Path root) throws IOException {
        Map<String, String> variables = new HashMap<>();
        for (Path folder : find(root, ".*-linux-gnu\\w*")) {
            variables.merge("LD_LIBRARY_PATH", folder.toString(), (a, b) -> a + ":" + b);
            for (Path modules : find(folder, "\\d+\\.\\d+(\\.\\d+)?")) {
                variables.merge("PERL5LIB", modules + ":" + root.resolve("usr/share/perl5"), (a, b) -> a + ":" + b);
            }
            // MariaDB's client library loads MySQL's way of logging in from here.
            Path plugins = folder.resolve("libmariadb3/plugin");
            if (Files.isDirectory(plugins)) {
                variables.put("MARIADB_PLUGIN_DIR", plugins.toString());
            }
        }
        return variables;
    }

    private static List<Path> find(Path folder, String namePattern) throws IOException {
        try (Stream<Path> paths = Files.walk(folder, 3)) {
            return paths.filter(path -> path.getFileName().toString().matches(namePattern))
                    .toList();
        }
    }
}
