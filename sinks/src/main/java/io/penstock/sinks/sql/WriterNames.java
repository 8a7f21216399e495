package io.penstock.sinks.sql;

/** The names by which {@link TargetDatabase#endWriters} finds a job's other connections. The log's and the copy's have the lineage's own. */
final class WriterNames {
    private WriterNames() {}

    /** It is not ended by a fence, so that a restart does not throw away an index that is nearly built. */
    static String ofBuild(String lineage) {
        return lineage + " build";
    }

    static String ofMerge(String lineage) {
        return lineage + " merge";
    }
}
