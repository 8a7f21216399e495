package io.penstock.cli.common;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.util.FileUtils;

/** A private folder that goes when it is closed, or when the process ends in any way. A shell waits for that, since a killed JVM can do nothing. */
public final class TemporaryFolder implements AutoCloseable {
    /** The shell reads a line if the folder is to stay, and the end of its input once this process is gone. */
    private static final String WATCH = "trap '' HUP INT TERM; read -r line || rm -rf -- \"$1\"";

    private final Path path;
    private final Process watcher;
    private boolean kept;

    public TemporaryFolder(String prefix) throws IOException {
        this(Path.of(System.getProperty("java.io.tmpdir")), prefix);
    }

    public TemporaryFolder(Path parent, String prefix) throws IOException {
        this.path = Files.createTempDirectory(parent, prefix).toAbsolutePath();
        this.watcher = new ProcessBuilder("sh", "-c", WATCH, "sh", path.toString())
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
    }

    public Path path() {
        return path;
    }

    /** Leaves the folder in place after all. */
    public void keep() {
        kept = true;
    }

    @Override
    public void close() throws IOException {
        if (!kept) {
            FileUtils.deleteDirectoryQuietly(path.toFile());
        }
        if (watcher.isAlive()) {
            try (OutputStream input = watcher.getOutputStream()) {
                input.write('\n');
            }
        }
    }
}
