package io.penstock.functions;

import io.penstock.model.access.FileRights;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.apache.flink.runtime.execution.Environment;

/** RocksDB's working files hold keys, and a stock TaskManager leaves them in /tmp for anyone to read. */
final class StateFolders {
    private StateFolders() {}

    /** Makes the folders of the task's own job private. Flink has made them by the time that an operator opens. */
    static void makePrivate(Environment task) throws IOException {
        Path parent = task.getTaskManagerInfo().getTmpWorkingDirectory().toPath();
        try (DirectoryStream<Path> folders = Files.newDirectoryStream(parent, "job_" + task.getJobID() + "_op_*")) {
            for (Path folder : folders) {
                try {
                    FileRights.makePrivate(folder);
                } catch (NoSuchFileException e) {
                    // The folder belonged to another subtask, which has ended.
                }
            }
        }
    }
}
