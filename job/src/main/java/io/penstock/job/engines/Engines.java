package io.penstock.job.engines;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.BackupAccess;
import io.penstock.backup.KeyReference;
import io.penstock.backup.manifest.FeatureFormat;
import io.penstock.backup.store.StoreLocation;
import io.penstock.dialects.mysql.structure.DatabaseCollation;
import io.penstock.dialects.mysql.structure.LeftOut;
import io.penstock.dialects.mysql.structure.StoredCode;
import io.penstock.dialects.mysql.structure.TablePart;
import io.penstock.dialects.plain.PlainDatabase;
import io.penstock.dialects.postgres.PostgresPortableTypes;
import io.penstock.dialects.url.UrlRules;
import io.penstock.model.access.Endpoint;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.sinks.engine.TargetEngine;
import io.penstock.sinks.engine.TargetSettings;
import io.penstock.sinks.mysql.MysqlTarget;
import io.penstock.sinks.postgres.PostgresTarget;
import io.penstock.sinks.stream.event.EventSource;
import io.penstock.sources.engine.EngineDescriptor;
import io.penstock.sources.engine.SourceEngine;
import io.penstock.sources.mysql.MysqlEngine;
import io.penstock.sources.postgres.PostgresEngine;
import io.penstock.sources.vitess.VitessEngine;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The one place that knows which engines there are. */
public final class Engines {
    /** The format in which a backup stores any engine's structure. */
    public static final FeatureFormat FEATURES =
            new FeatureFormat(List.of(TablePart.class, DatabaseCollation.class, LeftOut.class, StoredCode.class));

    private static final List<EngineDescriptor> SOURCES =
            List.of(PostgresEngine.DESCRIPTOR, MysqlEngine.DESCRIPTOR, VitessEngine.DESCRIPTOR);
    private static final Map<EngineDescriptor, Function<TargetSettings, TargetEngine>> TARGETS =
            Map.of(PostgresEngine.DESCRIPTOR, PostgresTarget::new, MysqlEngine.DESCRIPTOR, MysqlTarget::new);
    private static final Map<String, EngineDescriptor> BY_NAME = SOURCES.stream()
            .flatMap(engine ->
                    engine.namesByScheme().values().stream().distinct().map(name -> Map.entry(name, engine)))
            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));

    private Engines() {}

    /** Returns the engine that a URL's scheme names. */
    public static Optional<String> nameOf(String scheme) {
        return SOURCES.stream()
                .flatMap(engine -> Stream.ofNullable(engine.namesByScheme().get(scheme)))
                .findFirst();
    }

    public static UrlRules urlRulesOf(String engine) {
        return named(engine).urlRules();
    }

    public static boolean schemasAreDatabases(Endpoint endpoint) {
        return !Streams.isStream(endpoint) && named(endpoint.engine()).schemasAreDatabases();
    }

    public static Optional<String> schemaOfUrl(Endpoint endpoint) {
        return Streams.isStream(endpoint)
                ? Optional.empty()
                : named(endpoint.engine()).schemaOfUrl().apply(endpoint);
    }

    static EventSource eventSource(Endpoint source, String name) {
        return named(source.engine()).equals(PostgresEngine.DESCRIPTOR)
                ? new EventSource("postgresql", name, source.database(), true, PostgresPortableTypes::elementOf)
                : new EventSource(source.engine(), name, source.database(), false, type -> Optional.empty());
    }

    /** Logs in only to see whether the server lets us. */
    public static void logIn(Endpoint endpoint) {
        named(endpoint.engine()).login().apply(endpoint).close();
    }

    /** The name is that of whatever the engine keeps at the source. */
    public static SourceEngine source(Endpoint endpoint, String name) {
        return named(endpoint.engine()).source().apply(endpoint, name);
    }

    /** Serves `verify` and `cutover`, which must not see the source through the sync's own readers. */
    public static PlainDatabase openPlainSource(Endpoint source) {
        return named(source.engine()).plainSource().apply(source);
    }

    public static TargetEngine target(TargetSettings settings) {
        EngineDescriptor engine = named(settings.endpoint().engine());
        Function<TargetSettings, TargetEngine> target = TARGETS.get(engine);
        if (target == null) {
            throw new PenstockException(
                    ErrorCode.BAD_PIPELINE_FILE,
                    "Cannot write to %s: %s can only be a source. Choose a Postgres or MySQL target."
                            .formatted(settings.endpoint(), engine.title()));
        }
        return target.apply(settings);
    }

    /** The backup's manifests must carry the capabilities that their engine declares here. */
    public static BackupAccess backup(
            StoreLocation location, @Nullable KeyReference signingKey, @Nullable KeyReference publicKey) {
        return new BackupAccess(
                location,
                signingKey,
                publicKey,
                BY_NAME.entrySet().stream()
                        .collect(Collectors.toMap(
                                Map.Entry::getKey, engine -> engine.getValue().capabilities())));
    }

    private static EngineDescriptor named(String name) {
        return requireNonNull(BY_NAME.get(name));
    }
}
