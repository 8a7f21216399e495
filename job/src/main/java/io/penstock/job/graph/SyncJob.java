package io.penstock.job.graph;

import static java.util.Objects.requireNonNull;

import io.penstock.functions.Naming;
import io.penstock.functions.ScopedStream;
import io.penstock.functions.link.Limits;
import io.penstock.functions.link.Linker;
import io.penstock.functions.mask.MaskedSinks;
import io.penstock.functions.mask.StreamMasker;
import io.penstock.job.migration.FirstReleaseKeys;
import io.penstock.job.migration.FirstReleaseSinks;
import io.penstock.job.migration.FirstReleaseSplits;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.job.plan.Preflight;
import io.penstock.job.plan.Reseeding;
import io.penstock.job.selection.SourceReviser;
import io.penstock.model.access.Password;
import io.penstock.model.feedback.Term;
import io.penstock.model.position.Position;
import io.penstock.model.scope.Scopes;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.ScopeSignal;
import io.penstock.model.time.Timings;
import io.penstock.sinks.Sinks;
import io.penstock.sinks.backup.BackupDestination;
import io.penstock.sinks.backup.admin.BackupSettings;
import io.penstock.sinks.destination.Destination;
import io.penstock.sinks.dispatch.SinkConfig;
import io.penstock.sinks.engine.TargetEngine;
import io.penstock.sinks.stream.StreamTarget;
import io.penstock.sinks.target.TargetDestination;
import io.penstock.sources.ScopeSource;
import io.penstock.sources.backup.BackupArchive;
import io.penstock.sources.backup.BackupRows;
import io.penstock.sources.engine.SourceEngine;
import io.penstock.sources.plan.Seed;
import io.penstock.sources.plan.SourceConfig;
import io.penstock.sources.plan.StoredCopy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.transformations.SourceTransformation;
import org.jspecify.annotations.Nullable;

/** The job graph, which is the same for any pipeline. Checkpoints know its operators by their uids, which never change. */
public final class SyncJob {
    public static final String SOURCE_UID = "penstock-source";

    private static final ConfigOption<MemorySize> MAX_BACKLOG = ConfigOptions.key("penstock.backlog.max-size")
            .memoryType()
            .defaultValue(new MemorySize(SinkConfig.DEFAULT_BACKLOG_BYTES));

    private SyncJob() {}

    /** A reseeding takes the place of the copy, when there is no state to restore. */
    public static void define(
            StreamExecutionEnvironment environment,
            Pipeline pipeline,
            Preflight preflight,
            @Nullable Reseeding reseeding) {
        ReadableConfig options = environment.getConfiguration();
        Timings timings = Timings.of(name ->
                options.getOptional(ConfigOptions.key(name).durationType().noDefaultValue()));
        SourceEngine engine = pipeline.sourceEngine();
        Scopes scopes = preflight.scopes();
        Password maskKey = pipeline.maskKey();
        Term term = preflight.newTerm();
        SinkConfig sinks = new SinkConfig(
                preflight.parts().stream()
                        .map(part -> sinksOf(part, engine.positions(), term))
                        .toList(),
                engine.positions(),
                reseeding != null ? reseeding.lineage() : preflight.newLineage(),
                timings,
                options.get(MAX_BACKLOG).getBytes());
        SourceConfig source = new SourceConfig(
                engine,
                scopes,
                sinks.scopes().stream()
                        .map(SinkConfig.ScopeSinks::progress)
                        .map(progress -> maskKey == null ? progress : new MaskedSinks(progress, maskKey))
                        .toList(),
                backupsOf(preflight, reseeding == null ? Map.of() : reseeding.seeds(), engine.positions()),
                new SourceReviser(
                        engine,
                        preflight.parts().stream().map(SyncJob::requestOf).toList(),
                        pipeline.followsDdl()),
                pipeline.copyRowsPerSecond(),
                preflight.start() == Preflight.Start.AFRESH,
                timings);

        DataStream<Element> changes = read(
                environment, new ScopeSource(source, sinks.newLineage(), new FirstReleaseSplits()), "Copy and log");
        DataStream<Element> writes = ScopedStream.of(changes, scopes, engine::openLookup, new FirstReleaseKeys());
        DataStream<Element> copied = ScopedStream.masked(
                FirstReleaseSinks.standIn(writes, scopes.ids()), StreamMasker.Stage.FIRST_COPY, scopes, maskKey);
        DataStream<Element> ordered = ScopedStream.inOrder(Sinks.writeFirstCopy(copied, sinks));
        Linker.Config links = new Linker.Config(
                scopes.ids(), source.sinks(), engine.positions(), Limits.of(pipeline.copyRowsPerSecond()));
        DataStream<Element> linked =
                ScopedStream.linked(ordered, links, engine::openSearch, Naming.prefixed("penstock"));
        Sinks.writeLog(ScopedStream.masked(linked, StreamMasker.Stage.LOG, scopes, maskKey), sinks);
    }

    /** Adds the source, whose coordinator listens to that of the sinks. */
    public static DataStream<Element> read(StreamExecutionEnvironment environment, ScopeSource source, String name) {
        DataStream<Element> changes = environment
                .fromSource(source, WatermarkStrategy.noWatermarks(), name, ScopedStream.ELEMENTS)
                .uid(SOURCE_UID);
        ((SourceTransformation<?, ?, ?>) changes.getTransformation()).setCoordinatorListeningID(ScopeSignal.LISTENER);
        return changes;
    }

    private static SinkConfig.ScopeSinks sinksOf(Preflight.Part part, Position.Format positions, Term term) {
        List<Destination> destinations = new ArrayList<>();
        part.block()
                .backupSettings()
                .ifPresent(settings -> destinations.add(new BackupDestination(settings, part.scope(), positions)));
        part.block()
                .target(part.replacement())
                .ifPresent(target -> destinations.add(
                        target instanceof StreamTarget stream
                                ? stream.destination(part.scope())
                                : new TargetDestination(
                                        (TargetEngine) target,
                                        part.scope(),
                                        part.blueprint(),
                                        requireNonNull(part.block().target()).create())));
        return new SinkConfig.ScopeSinks(part.block().id(), part.block().name(), destinations, term);
    }

    /** The seeds come by their scopes' stored names. */
    private static Map<Integer, StoredCopy> backupsOf(
            Preflight preflight, Map<String, Seed> seeds, Position.Format positions) {
        Map<Integer, StoredCopy> backups = new HashMap<>();
        for (int index = 0; index < preflight.parts().size(); index++) {
            PipelineScope scope = preflight.parts().get(index).block();
            BackupSettings settings = scope.backupSettings().orElse(null);
            if (settings != null) {
                backups.put(
                        index,
                        new StoredCopy(
                                BackupRows.from(settings.access()),
                                seeds.get(scope.name()),
                                new BackupArchive(settings.access(), positions)));
            }
        }
        return backups;
    }

    private static SourceReviser.ScopeRequest requestOf(Preflight.Part part) {
        PipelineScope scope = part.block();
        return new SourceReviser.ScopeRequest(
                scope.name(),
                scope.tables(),
                scope.target() == null || scope.hasStream()
                        ? null
                        : scope.target().create(),
                scope.backup() != null,
                part.stored().newestCopy(),
                part.recopied());
    }
}
