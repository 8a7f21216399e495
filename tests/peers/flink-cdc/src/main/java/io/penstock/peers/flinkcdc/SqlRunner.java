package io.penstock.peers.flinkcdc;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;

/**
 * Runs a Flink SQL script on embedded Flink until stdin closes, then stops with a savepoint, from which the next
 * run resumes. The arguments are the script, a folder for state, and Flink options as key=value.
 */
public final class SqlRunner {
    private SqlRunner() {}

    public static void main(String[] args) {
        // Flink's threads would keep the JVM alive.
        try {
            run(args);
            System.exit(0);
        } catch (Throwable e) {
            e.printStackTrace();
            System.exit(1);
        }
    }

    private static void run(String[] args) throws Exception {
        Path state = Files.createDirectories(Path.of(args[1]));
        Path savepointName = state.resolve("savepoint-name");
        Configuration options = new Configuration();
        for (int i = 2; i < args.length; i++) {
            String[] option = args[i].split("=", 2);
            options.setString(option[0], option[1]);
        }
        options.setString("execution.checkpointing.dir", state.toUri().toString());
        if (Files.exists(savepointName)) {
            options.setString("execution.state-recovery.path", Files.readString(savepointName));
        }

        TableEnvironment tables = TableEnvironment.create(options);
        TableResult last = null;
        for (String statement : Files.readString(Path.of(args[0])).split(";\n")) {
            last = tables.executeSql(statement);
        }
        JobClient job = last.getJobClient().orElseThrow();
        CompletableFuture<?> result = job.getJobExecutionResult();
        result.exceptionally(failure -> {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
            return null;
        });

        System.in.readAllBytes();
        String savepoint = job.stopWithSavepoint(false, state.toUri().toString(), SavepointFormatType.DEFAULT)
                .get(2, TimeUnit.MINUTES);
        Files.writeString(savepointName, savepoint);
    }
}
