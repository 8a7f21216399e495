package io.penstock.tests.servers;

import io.penstock.tests.support.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The jars of a stock Flink's lib, with penstock-sql.jar among them. */
public final class FlinkLibraries {
    private FlinkLibraries() {}

    public static List<Path> withPenstock() {
        List<Path> jars = new ArrayList<>(Folders.list(FlinkDistribution.home().resolve("lib")));
        jars.add(Cli.HOME.resolve("release/target/penstock-sql.jar"));
        return jars;
    }

    /** Links them into the folder, and returns the variable that makes it a cluster's lib. */
    public static Map<String, String> linkInto(Path folder) throws IOException {
        for (Path jar : withPenstock()) {
            Files.createSymbolicLink(folder.resolve(jar.getFileName()), jar);
        }
        return Map.of("FLINK_LIB_DIR", folder.toString());
    }
}
