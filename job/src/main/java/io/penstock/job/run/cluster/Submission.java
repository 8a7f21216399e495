package io.penstock.job.run.cluster;

import io.penstock.job.flink.FlinkSettings;
import io.penstock.job.flink.JobFailures;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A job on its way to the cluster whose client has called our main method. */
public final class Submission {
    private static final String CALLER = "org.apache.flink.client.program.PackagedProgram";

    private final StreamExecutionEnvironment environment;

    /** The options are the user's own, over the cluster's. */
    public Submission(String name, Map<String, String> options) {
        Configuration cluster = Configuration.fromMap(StreamExecutionEnvironment.getExecutionEnvironment()
                .getConfiguration()
                .toMap());
        this.environment =
                StreamExecutionEnvironment.getExecutionEnvironment(FlinkSettings.onCluster(name, options, cluster));
    }

    /** Returns whether this thread runs within {@code flink run} or an application cluster, where the process is not ours. */
    public static boolean isUnderWay() {
        return StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(frame -> frame.getClassName().equals(CALLER)));
    }

    public boolean hasSavepoint() {
        return environment
                .getConfiguration()
                .getOptional(StateRecoveryOptions.SAVEPOINT_PATH)
                .isPresent();
    }

    /** Returns when the job ends; or at once, if the client is detached. */
    public void execute(Consumer<StreamExecutionEnvironment> definition) {
        definition.accept(environment);
        call(environment::execute);
    }

    public JobClient start(Consumer<StreamExecutionEnvironment> definition) {
        definition.accept(environment);
        return call(environment::executeAsync);
    }

    /** A job's own refusal is passed on as it is. */
    static <T> T call(Callable<T> work) {
        try {
            return work.call();
        } catch (Exception e) {
            throw JobFailures.explain(e, "See the cluster's logs.");
        }
    }
}
