package io.penstock.tests.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Vitess has no package, so it is built into the user's cache, once. */
final class VitessPrograms {
    private static final String MODULE_VERSION = "0.24.4";
    private static final List<String> PROGRAMS = List.of("vtctld", "vtctldclient", "vttablet", "vtgate");
    // Vitess needs a later patch release than conda-forge has, which Go fetches as a module.
    private static final String TOOLCHAIN = "go1.26.8";
    private static final Duration BUILD_TIMEOUT = Duration.ofMinutes(45);

    private final Path folder;
    private final Installation installation;

    /** The programs will run in the given folder. */
    VitessPrograms(Path folder) {
        this.folder = folder;
        Path prefix = Cache.folder("vitess-" + MODULE_VERSION, VitessPrograms::build);
        installation = new Installation(prefix, Map.of("VTDATAROOT", folder.toString()));
    }

    ProcessBuilder command(String program, List<String> args) {
        ProcessBuilder builder = installation.command(program, args);
        builder.command().addAll(0, Commands.AS_ORDINARY_USER);
        return builder.directory(folder.toFile());
    }

    private static void build(Path prefix) throws IOException {
        // Apart from the prefix, so that a build that was interrupted goes on from where it was.
        Path work = prefix.resolveSibling("vitess-build");
        Path module = Files.createDirectories(work.resolve("module"));
        Installation go = new Installation(
                Conda.install("go-nocgo", "1.26"),
                Map.of(
                        "GOTOOLCHAIN",
                        TOOLCHAIN,
                        "CGO_ENABLED",
                        "0",
                        "GOFLAGS",
                        "-modcacherw -buildvcs=false",
                        "GOWORK",
                        "off",
                        "GOPATH",
                        work.resolve("path").toString(),
                        "GOCACHE",
                        work.resolve("cache").toString(),
                        "GOBIN",
                        prefix.resolve("bin").toString()));
        // "go install PROGRAM@VERSION" refuses Vitess's module, so the programs are the tools of an empty one.
        Files.writeString(module.resolve("go.mod"), "module build\n");
        List<String> get = new ArrayList<>(List.of("get", "-tool"));
        PROGRAMS.forEach(program -> get.add("vitess.io/vitess/go/cmd/" + program + "@v" + MODULE_VERSION));
        for (List<String> args : List.of(get, List.of("install", "-ldflags=-s -w", "tool"))) {
            Commands.run(go.command("go", args).directory(module.toFile()), BUILD_TIMEOUT);
        }
        Folders.delete(work);
    }
}
