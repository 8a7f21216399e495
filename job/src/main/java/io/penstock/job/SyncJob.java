package io.penstock.job;

import io.penstock.functions.ScopedStream;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.model.SinkProgress;
import io.penstock.model.stream.Element;
import io.penstock.model.table.Scope;
import io.penstock.sinks.AllSinks;
import io.penstock.sinks.TargetOperator;
import io.penstock.sinks.backup.BackupOperator;
import io.penstock.sinks.backup.BackupProgress;
import io.penstock.sinks.backup.BackupSettings;
import io.penstock.sinks.engine.TargetEngine;
import io.penstock.sources.ScopeSource;
import io.penstock.sources.StoredCopy;
import io.penstock.sources.backup.BackupArchive;
import io.penstock.sources.backup.BackupRows;
import io.penstock.sources.engine.SourceEngine;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** The job graph. Checkpoints know its operators by their uids, which never change. */
public final class SyncJob {
    private SyncJob() {}

    /** A reseeding takes the place of the copy, when there is no state to restore. */
    public static void define(
            StreamExecutionEnvironment environment,
            Pipeline pipeline,
            Preflight preflight,
            @Nullable Reseeding reseeding) {
        Scope scope = preflight.scope();
        SourceEngine source = Engines.source(pipeline);
        boolean seeded = reseeding != null;
        Optional<TargetEngine> target = Engines.target(pipeline, preflight.replaces());
        Optional<BackupSettings> backup = Engines.backup(pipeline);
        String newLineage =
                reseeding != null ? reseeding.lineage() : UUID.randomUUID().toString();
        List<SinkProgress> sinks = new ArrayList<>();
        backup.ifPresent(settings -> sinks.add(new BackupProgress(settings, scope, source.positions())));
        target.ifPresent(engine -> sinks.add(engine.progress(scope, preflight.blueprint())));
        ScopeSource changes = new ScopeSource(
                source,
                scope,
                new AllSinks(sinks),
                newLineage,
                backup.map(settings -> new StoredCopy(
                                BackupRows.from(settings.access()),
                                reseeding == null ? null : reseeding.seed(),
                                new BackupArchive(settings.access(), source.positions())))
                        .orElse(null));
        DataStream<Element> writes = ScopedStream.of(
                environment
                        .fromSource(
                                changes.limitedTo(pipeline.copyRowsPerSecond()),
                                WatermarkStrategy.noWatermarks(),
                                "Copy and log",
                                ScopedStream.ELEMENTS)
                        .uid("penstock-source"),
                scope,
                source::openLookup);
        target.ifPresent(engine -> TargetOperator.attach(writes, engine, scope, source.positions(), newLineage));
        backup.ifPresent(
                settings -> BackupOperator.attach(writes, settings, scope, source.positions(), newLineage, seeded));
    }
}
