package io.penstock.job;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.postgres.PostgresConnector;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.sinks.engine.TargetEngine;
import io.penstock.sinks.postgres.PostgresTarget;
import io.penstock.sources.engine.SourceEngine;
import io.penstock.sources.postgres.PostgresEngine;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The one place that knows which engines there are. */
public final class Engines {
    private static final String POSTGRES = "postgres";

    private Engines() {}

    /** The engine that a URL's scheme names. */
    public static Optional<String> nameOf(String scheme) {
        return Optional.ofNullable(
                Map.of("postgres", POSTGRES, "postgresql", POSTGRES).get(scheme));
    }

    /** The URL parameters that an engine takes, besides user and password. */
    public static Set<String> parametersOf(String engine) {
        return requireNonNull(Map.of(POSTGRES, PostgresConnector.PARAMETERS).get(engine));
    }

    public static SourceEngine source(Pipeline pipeline) {
        return new PostgresEngine(pipeline.source(), pipeline.name());
    }

    public static TargetEngine target(Pipeline pipeline) {
        return new PostgresTarget(pipeline.target(), pipeline.name());
    }
}
