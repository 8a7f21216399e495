package io.penstock.job;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.mysql.MysqlConnector;
import io.penstock.dialects.postgres.PostgresConnector;
import io.penstock.dialects.vitess.VitessConnector;
import io.penstock.job.pipeline.Pipeline;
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
import java.util.function.Function;

/** The one place that knows which engines there are. */
public final class Engines {
    private record Engine(
            Set<String> parameters,
            Function<Pipeline, SourceEngine> source,
            Function<TargetSettings, TargetEngine> target) {}

    private static final Engine POSTGRES = new Engine(
            PostgresConnector.PARAMETERS,
            pipeline -> new PostgresEngine(pipeline.source(), pipeline.name()),
            PostgresTarget::new);
    // Which of the two a server is, it says itself.
    private static final Engine MYSQL =
            new Engine(MysqlConnector.PARAMETERS, pipeline -> new MysqlEngine(pipeline.source()), MysqlTarget::new);
    private static final Engine VITESS =
            new Engine(VitessConnector.PARAMETERS, pipeline -> new VitessEngine(pipeline.source()), target -> {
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

    public static SourceEngine source(Pipeline pipeline) {
        return named(pipeline.source().engine()).source().apply(pipeline);
    }

    public static TargetEngine target(Pipeline pipeline) {
        return named(pipeline.target().engine())
                .target()
                .apply(new TargetSettings(pipeline.target(), pipeline.name(), pipeline.unfitValues()));
    }

    private static Engine named(String name) {
        return requireNonNull(BY_NAME.get(name));
    }
}
