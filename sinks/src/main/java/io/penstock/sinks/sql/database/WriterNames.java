package io.penstock.sinks.sql.database;

import io.penstock.model.codec.Digest;
import io.penstock.sinks.engine.TargetSettings;
import java.util.List;

/** The names by which {@link TargetDatabase#endWriters} finds a job's other connections. The log's and the copy's have the lineage's own. */
public final class WriterNames {
    private WriterNames() {}

    /** A fence does not end this connection, so that a restart does not throw away an index that is nearly built. */
    public static String ofBuild(String lineage) {
        return lineage + " build";
    }

    /**
     * Returns the name as the server knows it. A pipeline's scopes have one lineage and may share a server, so each of those under {@code scopes} has names
     * of its own.
     */
    public static String onServer(TargetSettings settings, String writer) {
        return settings.pipeline().contains(".") ? Digest.hex(List.of(settings.pipeline(), writer)) : writer;
    }

    public static String ofMerge(String lineage) {
        return lineage + " merge";
    }
}
