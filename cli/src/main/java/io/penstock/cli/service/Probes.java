package io.penstock.cli.service;

import io.penstock.backup.Backup;
import io.penstock.backup.ObjectNames;
import io.penstock.cli.status.Observation;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.job.pipeline.TargetBlock;
import io.penstock.model.error.PenstockException;
import io.penstock.sinks.engine.TargetAdmin;
import io.penstock.sources.engine.admin.LogRetention;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A probe for each server that a pipeline uses. */
final class Probes implements AutoCloseable {
    /** Beyond these, a lost server shows only as the failure or the stall of its scopes. */
    private static final int MAX_DESTINATIONS = 16;

    private final ServerProbe<Observation.Source> source;
    private final Map<String, ServerProbe<?>> destinations = new LinkedHashMap<>();

    /** The scopes have their stored names. */
    Probes(Pipeline pipeline, List<PipelineScope> scopes) {
        source = new ServerProbe<>("the source " + pipeline.source(), () -> {
            try (SourceAdmin admin = pipeline.sourceEngine().openAdmin()) {
                return new Observation.Source(admin.status(), LogRetention.CLEAR, Map.of(), null);
            }
        });
        for (PipelineScope scope : scopes) {
            if (scope.target() != null && !scope.hasStream()) {
                add(serverOf(scope.target()), "the target " + scope.target().endpoint(), () -> {
                    try (TargetAdmin target = scope.openTarget()) {
                        return target.progress();
                    }
                });
            }
            scope.backupSettings()
                    .ifPresent(settings -> add(
                            storeOf(scope), "the backup in " + settings.access().location(), () -> {
                                try (Backup backup = settings.access().open()) {
                                    return backup.store().list(ObjectNames.CLAIM);
                                }
                            }));
        }
    }

    /** Returns what the source last said, with its clock moved on to the present. The job's own word on an obstacle is newer. */
    Optional<Observation.Source> source(@Nullable String obstacle) {
        return source.answer().map(answer -> {
            SourceAdmin.Status then = answer.value().status();
            Instant clock = then.clock().plus(Duration.between(answer.at(), Instant.now()));
            return new Observation.Source(
                    new SourceAdmin.Status(clock, then.reading(), then.retainedBytes(), then.headroomBytes(), obstacle),
                    answer.value().logRetention(),
                    Map.of(),
                    null);
        });
    }

    /** Returns those of the source and of the servers that this scope writes to. */
    List<PenstockException> failuresFor(PipelineScope scope) {
        return Stream.of(
                        source,
                        scope.target() == null ? null : destinations.get(serverOf(scope.target())),
                        destinations.get(storeOf(scope)))
                .filter(Objects::nonNull)
                .flatMap(probe -> probe.failure().stream())
                .toList();
    }

    private void add(String key, String name, Callable<Object> question) {
        if (destinations.size() < MAX_DESTINATIONS) {
            destinations.computeIfAbsent(key, absent -> new ServerProbe<>(name, question));
        }
    }

    /** Each database has a probe of its own, since one that refuses logins says nothing of its neighbours. */
    private static String serverOf(TargetBlock target) {
        return target.endpoint().toString();
    }

    private static String storeOf(PipelineScope scope) {
        return scope.backup() == null ? "" : scope.backup().location().toString();
    }

    @Override
    public void close() {
        source.close();
        destinations.values().forEach(ServerProbe::close);
    }
}
