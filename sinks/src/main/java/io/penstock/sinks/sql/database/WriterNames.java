package io.penstock.sinks.sql.database;

/** The names by which {@link TargetDatabase#endWriters} finds a job's other connections. The log's and the copy's have the lineage's own. */
public final class WriterNames {
    private WriterNames() {}

    /** It is not ended by a fence, so that a restart does not throw away an index that is nearly built. */
    public static String ofBuild(String lineage) {
        return lineage + " build";
    }

    public static String ofMerge(String lineage) {
        return lineage + " merge";
    }
}
