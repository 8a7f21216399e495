package io.penstock.tests.servers;

import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Wait;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** pyarrow and Spark, from conda-forge. Spark runs in one process, on loopback. */
public final class ParquetReaders {
    private ParquetReaders() {}

    /** What the script {@code read.py} prints. */
    public static List<String> read(Path folder) {
        Path installation = Conda.install("pyspark", "4.1", "pyarrow");
        ProcessBuilder python = new ProcessBuilder(
                        installation.resolve("bin/python").toString(),
                        Cli.HOME
                                .resolve("tests/src/test/resources/readers/read.py")
                                .toString(),
                        folder.toString())
                .directory(folder.getParent().toFile());
        python.environment()
                .putAll(Map.of(
                        "JAVA_HOME", System.getProperty("java.home"),
                        "PYSPARK_PYTHON", installation.resolve("bin/python").toString(),
                        "SPARK_LOCAL_IP", "127.0.0.1",
                        "PYTHONUTF8", "1",
                        "TZ", "UTC"));
        return Commands.run(python, Wait.LIMIT).lines().toList();
    }
}
