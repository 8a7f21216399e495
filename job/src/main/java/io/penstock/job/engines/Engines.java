package io.penstock.job.engines;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.BackupAccess;
import io.penstock.backup.KeyReference;
import io.penstock.backup.store.StoreLocation;
import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.PlainMysql;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.dialects.plain.PlainDatabase;
import io.penstock.dialects.postgres.PlainPostgres;
import io.penstock.dialects.postgres.connect.PostgresConnector;
import io.penstock.dialects.vitess.VitessConnector;
import io.penstock.model.Capabilities;
import io.penstock.model.Endpoint;
import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import io.penstock.sinks.engine.TargetEngine;
import io.penstock.sinks.engine.TargetSettings;
import io.penstock.sinks.mysql.MysqlTarget;
import io.penstock.sinks.postgres.PostgresTarget;
import io.penstock.sources.engine.SourceEngine;
import io.penstock.sources.mysql.MysqlEngine;
import io.penstock.sources.postgres.PostgresEngine;
import io.penstock.sources.vitess.VitessEngine;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The one place that knows which engines there are. */
public final class Engines {
    private record Engine(
            Set<String> parameters,
            Capabilities capabilities,
            Function<Endpoint, Session> login,
            BiFunction<Endpoint, String, SourceEngine> source,
            Function<Endpoint, PlainDatabase> plainSource,
            Function<TargetSettings, TargetEngine> target) {}

    private static final Engine POSTGRES = new Engine(
            PostgresConnector.PARAMETERS,
            PostgresEngine.CAPABILITIES,
            PostgresConnector::readOnly,
            PostgresEngine::new,
            endpoint -> new PlainPostgres(PostgresConnector.readOnly(endpoint)),
            PostgresTarget::new);
    // Which of the two a server is, it says itself.
    private static final Engine MYSQL = new Engine(
            MysqlConnector.PARAMETERS,
            MysqlEngine.CAPABILITIES,
            MysqlConnector::readOnly,
            (endpoint, name) -> new MysqlEngine(endpoint),
            endpoint -> new PlainMysql(MysqlConnector.readOnly(endpoint)),
            MysqlTarget::new);
    private static final Engine VITESS = new Engine(
            VitessConnector.PARAMETERS,
            VitessEngine.CAPABILITIES,
            VitessConnector::keyspace,
            (endpoint, name) -> new VitessEngine(endpoint),
            VitessEngine::openPlain,
            target -> {
                throw new PenstockException(
                        ErrorCode.BAD_PIPELINE_FILE,
                        "Cannot write to %s: Vitess can only be a source. Choose a Postgres or MySQL target."
                                .formatted(target.endpoint()));
            });
    private static final Map<String, Engine> BY_NAME =
            Map.of("postgres", POSTGRES, "mysql", MYSQL, "mariadb", MYSQL, "vitess", VITESS);

    private Engines() {}

    /** The engine that a URL's scheme names. */
    public static Optional<String> nameOf(String scheme) {
        return Optional.of(scheme.equals("postgresql") ? "postgres" : scheme).filter(BY_NAME::containsKey);
    }

    /** The URL parameters that an engine takes, besides user and password. */
    public static Set<String> parametersOf(String engine) {
        return named(engine).parameters();
    }

    /** Only to see whether the server lets us in. */
    public static void logIn(Endpoint endpoint) {
        named(endpoint.engine()).login().apply(endpoint).close();
    }

    /** The name is that of whatever the engine keeps at the source. */
    public static SourceEngine source(Endpoint endpoint, String name) {
        return named(endpoint.engine()).source().apply(endpoint, name);
    }

    /** For `verify` and `cutover`, which must not see the source through the sync's own readers. */
    public static PlainDatabase openPlainSource(Endpoint source) {
        return named(source.engine()).plainSource().apply(source);
    }

    public static TargetEngine target(TargetSettings settings) {
        return named(settings.endpoint().engine()).target().apply(settings);
    }

    /** Its manifests must carry the capabilities that their engine declares here. */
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

    private static Engine named(String name) {
        return requireNonNull(BY_NAME.get(name));
    }
}
