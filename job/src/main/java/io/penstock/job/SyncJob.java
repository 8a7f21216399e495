package io.penstock.job;

import io.penstock.functions.ScopedStream;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.model.stream.Element;
import io.penstock.model.table.Scope;
import io.penstock.sinks.TargetOperator;
import io.penstock.sinks.engine.TargetEngine;
import io.penstock.sources.ScopeSource;
import io.penstock.sources.engine.SourceEngine;
import java.util.UUID;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The job graph, which is the same for every pipeline. Checkpoints know its operators by their uids, which never change. */
public final class SyncJob {
    private SyncJob() {}

    public static void define(StreamExecutionEnvironment environment, Pipeline pipeline, Scope scope) {
        SourceEngine source = Engines.source(pipeline);
        TargetEngine target = Engines.target(pipeline);
        String newLineage = UUID.randomUUID().toString();

        DataStream<Element> changes = environment
                .fromSource(
                        new ScopeSource(source, scope, target.progress(scope), newLineage),
                        WatermarkStrategy.noWatermarks(),
                        "Copy and log",
                        ScopedStream.ELEMENTS)
                .uid("penstock-source");
        TargetOperator.attach(
                ScopedStream.of(changes, scope, source::openLookup), target, scope, source.positions(), newLineage);
    }
}
