package io.penstock.cli.check;

import io.penstock.backup.store.StoreProtection;
import io.penstock.dialects.tls.Tls;
import io.penstock.dialects.tls.TlsMode;
import io.penstock.job.engines.Engines;
import io.penstock.job.engines.Streams;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.job.pipeline.TargetBlock;
import io.penstock.model.access.Endpoint;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.sinks.stream.kafka.KafkaOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Says how each of a pipeline's connections is protected. */
public final class Protections {
    private Protections() {}

    /** Returns a line for the source, and for each target and each backup on S3. One that cannot be reached has a problem instead. */
    public static List<String> of(Pipeline pipeline) {
        List<String> lines = new ArrayList<>();
        lines.addAll(describe(pipeline.source()));
        for (PipelineScope scope : pipeline.scopes()) {
            Optional.ofNullable(scope.target())
                    .map(TargetBlock::endpoint)
                    .map(Protections::describe)
                    .ifPresent(lines::addAll);
            Optional.ofNullable(scope.backup())
                    .flatMap(backup -> StoreProtection.of(backup.location())
                            .map(protection ->
                                    "Connection to the backup %s: %s".formatted(backup.location(), protection)))
                    .ifPresent(lines::add);
        }
        return lines;
    }

    private static List<String> describe(Endpoint endpoint) {
        if (Streams.isStream(endpoint)) {
            return new Findings()
                            .find(() -> new KafkaOptions(endpoint).protection())
                            .filter(any -> endpoint.engine().equals(Streams.KAFKA))
                            .map(protection -> "Connection to the target %s: %s".formatted(endpoint, protection))
                            .stream()
                            .toList();
        }
        return endpoint.onEachHost().stream()
                .flatMap(host -> describeHost(host).stream())
                .toList();
    }

    private static Optional<String> describeHost(Endpoint endpoint) {
        try {
            Tls tls = Tls.of(endpoint);
            return Optional.of(
                    "Connection to the %s %s: %s".formatted(endpoint.role(), endpoint, tls.describe(isEncrypted(tls))));
        } catch (PenstockException reportedByTheOtherChecks) {
            return Optional.empty();
        }
    }

    /** Behind a pooler the server's own word is about another connection, so {@code prefer} is put to the test. */
    private static boolean isEncrypted(Tls tls) {
        if (tls.mode() != TlsMode.PREFER) {
            return tls.mode() != TlsMode.DISABLE;
        }
        try {
            Engines.logIn(tls.endpoint().withParameter(tls.parameter(), TlsMode.REQUIRE.toString()));
            return true;
        } catch (PenstockException refused) {
            Engines.logIn(tls.endpoint());
            return false;
        }
    }
}
