package io.penstock.sources.engine;

import io.penstock.dialects.Session;
import io.penstock.dialects.plain.PlainDatabase;
import io.penstock.dialects.url.UrlRules;
import io.penstock.model.access.Endpoint;
import io.penstock.model.position.Capabilities;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * All that the rest of Penstock knows of one kind of source before it has an endpoint.
 *
 * @param title its name for people
 * @param namesByScheme for each scheme of a URL, the engine's name as endpoints and backups store it
 * @param urlRules what a URL may have, besides user and password
 * @param schemasAreDatabases whether the database that a URL names is itself a schema, and the default one
 * @param schemaOfUrl the schema that a URL puts in place of the default one
 * @param login only shows whether the server lets us in
 * @param source takes the name of whatever the engine keeps at the source
 * @param plainSource shares no code with the engine's own readers
 */
public record EngineDescriptor(
        String title,
        Map<String, String> namesByScheme,
        UrlRules urlRules,
        Capabilities capabilities,
        boolean schemasAreDatabases,
        Function<Endpoint, Optional<String>> schemaOfUrl,
        Function<Endpoint, Session> login,
        BiFunction<Endpoint, String, SourceEngine> source,
        Function<Endpoint, PlainDatabase> plainSource) {}
