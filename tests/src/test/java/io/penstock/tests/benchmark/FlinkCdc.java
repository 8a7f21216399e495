package io.penstock.tests.benchmark;

import java.io.IOException;
import java.sql.SQLException;

/** Flink CDC as a contender. It needs whole old rows in the log, and a table in the target. */
final class FlinkCdc implements Replicator {
    static final String NAME = "flink-cdc";

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public boolean reads(Source source, Variant variant) {
        // Its SQL connector takes a slot for each table.
        return source != Source.VITESS && variant.suitsPeers() && variant != Variant.TABLES;
    }

    @Override
    public void build() {
        FlinkCdcJob.build();
    }

    @Override
    public void prepare(Trial trial) throws SQLException {
        trial.workload().logOldRows();
        trial.createTargetTable();
    }

    @Override
    public Running start(Trial trial) throws IOException, SQLException {
        Workload workload = trial.workload();
        return FlinkCdcJob.start(
                new FlinkCdcScript(
                        workload.source(),
                        trial.targetForContender(),
                        workload.table(),
                        workload.flinkColumns(),
                        workload.filter()),
                trial.folder());
    }

    @Override
    public boolean needsOldRows() {
        return true;
    }
}
