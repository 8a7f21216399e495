package io.penstock.functions;

import io.penstock.functions.sequencer.Lanes;
import java.util.Optional;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;

/** Gives operators the uids by which checkpoints know them. */
@FunctionalInterface
public interface Naming {
    /** An empty result leaves the uid to Flink, which then goes by the shape of the job. */
    Optional<String> uidOf(String role);

    static Naming prefixed(String prefix) {
        return role -> Optional.of(prefix + "-" + role);
    }

    /** Also fixes the number of key groups, which in a user's job need not be ours. A chain takes its first operator's. */
    default <T> SingleOutputStreamOperator<T> identify(SingleOutputStreamOperator<T> operator, String role) {
        uidOf(role).ifPresent(operator::uid);
        return operator.setMaxParallelism(Lanes.MAX_PARALLELISM);
    }
}
