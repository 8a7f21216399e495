package io.penstock.sinks.engine;

import io.penstock.model.table.TableName;
import java.util.Optional;

/** Tells how far a sink is, from outside the job. */
public interface ProgressReader extends AutoCloseable {
    /** Returns empty if the pipeline has not begun there. */
    Optional<Progress> progress();

    default BuildStatus building() {
        return BuildStatus.NOTHING;
    }

    /** Returns the table which says that a target has been cut over, if it has. */
    default Optional<TableName> cutoverNote() {
        return Optional.empty();
    }

    @Override
    void close();
}
