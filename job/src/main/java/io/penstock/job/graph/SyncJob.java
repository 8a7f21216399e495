package io.penstock.job.graph;

import io.penstock.functions.ScopedStream;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.job.plan.Preflight;
import io.penstock.job.plan.Reseeding;
import io.penstock.job.selection.SourceReviser;
import io.penstock.model.Position;
import io.penstock.model.SinkProgress;
import io.penstock.model.stream.Element;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.Scope;
import io.penstock.model.table.Scopes;
import io.penstock.sinks.AllSinks;
import io.penstock.sinks.ScopeSink;
import io.penstock.sinks.ScopeTarget;
import io.penstock.sinks.ScopesOperator;
import io.penstock.sinks.TargetOperator;
import io.penstock.sinks.backup.BackupOperator;
import io.penstock.sinks.backup.BackupProgress;
import io.penstock.sinks.backup.BackupSettings;
import io.penstock.sinks.backup.ScopeBackup;
import io.penstock.sources.Feed;
import io.penstock.sources.ScopeSource;
import io.penstock.sources.StoredCopy;
import io.penstock.sources.backup.BackupArchive;
import io.penstock.sources.backup.BackupRows;
import io.penstock.sources.engine.SourceEngine;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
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
        SourceEngine source = pipeline.sourceEngine();
        Position.Format positions = source.positions();
        Scopes scopes = preflight.scopes();

        String newLineage = reseeding != null ? reseeding.lineage() : preflight.newLineage();
        Optional<BackupSettings> backup = pipeline.namesScopes()
                ? Optional.empty()
                : pipeline.scopes().get(0).backupSettings();

        Feed feed = new Feed(
                source,
                scopes,
                preflight.parts().stream()
                        .map(part -> progressOf(part, positions))
                        .toList(),
                new SourceReviser(
                        source,
                        preflight.parts().stream().map(SyncJob::requestOf).toList(),
                        pipeline.followsDdl()),
                backup.map(settings -> new StoredCopy(
                                BackupRows.from(settings.access()),
                                reseeding == null ? null : reseeding.seed(),
                                new BackupArchive(settings.access(), positions)))
                        .orElse(null),
                pipeline.copyRowsPerSecond(),
                preflight.start() == Preflight.Start.AFRESH);
        DataStream<Element> changes = environment
                .fromSource(
                        new ScopeSource(feed, newLineage),
                        WatermarkStrategy.noWatermarks(),
                        "Copy and log",
                        ScopedStream.ELEMENTS)
                .uid("penstock-source");
        if (scopes.several()) {
            ScopesOperator.attach(
                    ScopedStream.ofSeveral(changes, scopes.all(), source::openLookup), sinksOf(preflight, positions));
            return;
        }

        Scope scope = scopes.get(0);
        DataStream<Element> writes = ScopedStream.of(changes, scope, source::openLookup);
        pipeline.scopes()
                .get(0)
                .targetEngine(preflight.parts().get(0).replacement())
                .ifPresent(engine -> TargetOperator.attach(writes, engine, scope, positions, newLineage));
        backup.ifPresent(
                settings -> BackupOperator.attach(writes, settings, scope, positions, newLineage, reseeding != null));
    }

    private static SinkProgress progressOf(Preflight.Part part, Position.Format positions) {
        List<SinkProgress> sinks = new ArrayList<>();
        part.block()
                .backupSettings()
                .ifPresent(settings -> sinks.add(new BackupProgress(settings, part.scope(), positions)));
        part.block()
                .targetEngine(part.replacement())
                .ifPresent(engine -> sinks.add(engine.progress(part.scope(), part.blueprint())));
        return new AllSinks(sinks);
    }

    private static SourceReviser.ScopeRequest requestOf(Preflight.Part part) {
        PipelineScope scope = part.block();
        return new SourceReviser.ScopeRequest(
                scope.name(),
                scope.tables(),
                scope.target() == null ? Blueprint.Level.KEYS : scope.target().create(),
                part.stored().newestCopy(),
                part.recopied());
    }

    private static List<ScopeSink.Factory> sinksOf(Preflight preflight, Position.Format positions) {
        List<ScopeSink.Factory> sinks = new ArrayList<>();
        for (int index = 0; index < preflight.parts().size(); index++) {
            int place = index;
            PipelineScope scope = preflight.parts().get(place).block();
            scope.targetEngine(preflight.parts().get(place).replacement())
                    .ifPresent(engine -> sinks.add(new ScopeTarget.Factory(place, scope.name(), engine, positions)));
            scope.backupSettings()
                    .ifPresent(settings -> sinks.add(new ScopeBackup.Factory(place, settings, positions)));
        }
        return sinks;
    }
}
