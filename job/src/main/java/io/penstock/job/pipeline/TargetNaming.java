package io.penstock.job.pipeline;

import io.penstock.job.engines.Engines;
import io.penstock.model.access.Endpoint;
import io.penstock.model.error.PenstockException;
import io.penstock.model.table.OnTarget;
import io.penstock.model.table.TableName;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the names that a file or a command gives tables and schemas on a target. They keep their case, and need quotes only around a dot. */
public final class TargetNaming {
    private static final String PART =
            "(\"(?:[^\"\\x00]|\"\")++\"|`(?:[^`\\x00]|``)++`|[^\"`.*\\s\\x00](?:[^\"`.*\\x00]*[^\"`.*\\s\\x00])?)";
    private static final Pattern SCHEMA = Pattern.compile(PART);
    private static final Pattern TABLE = Pattern.compile("(?:%1$s\\.)?%1$s".formatted(PART));

    private TargetNaming() {}

    /** Reads a table's {@code rename}. */
    public static OnTarget rename(OnTarget table, String typed, Function<String, PenstockException> error) {
        Matcher name = TABLE.matcher(typed);
        if (!name.matches()) {
            throw error.apply(
                    "'%s' is not one table's name. Give rename a name such as people, or crm.people.".formatted(typed));
        }
        return new OnTarget(
                name.group(1) == null ? null : unquote(name.group(1)),
                unquote(name.group(2)),
                table.schemas(),
                table.types());
    }

    public static String schema(String typed, Function<String, PenstockException> error) {
        if (!SCHEMA.matcher(typed).matches()) {
            throw error.apply("'%s' is not one schema's name. Give schemas a name such as tenant_42.".formatted(typed));
        }
        return unquote(typed);
    }

    /**
     * Applies the schemas that were typed, and the one that the target's URL gives the source's default schema. Where schemas are databases, a plan has no
     * name for the URL's own.
     *
     * @param source null if it is not known. Its own database can always be called {@code public}
     */
    public static OnTarget inSchemas(
            OnTarget table, Map<String, String> typed, @Nullable Endpoint source, Endpoint target) {
        Map<String, String> schemas = new HashMap<>();
        typed.forEach((from, to) -> schemas.put(from, relativeTo(target, to)));
        String usual = Optional.ofNullable(source).flatMap(Engines::schemaOfUrl).orElse(TableName.PUBLIC);
        Engines.schemaOfUrl(target).ifPresent(schema -> schemas.putIfAbsent(usual, schema));
        if (source == null || Engines.schemasAreDatabases(source)) {
            Optional.ofNullable(schemas.get(
                            source != null && typed.containsKey(source.database()) ? source.database() : usual))
                    .ifPresent(schema -> schemas.put("", schema));
        }
        String schema = table.schema();
        return new OnTarget(
                schema == null ? null : relativeTo(target, schema),
                table.name(),
                schemas,
                table.types(),
                Stream.of(source, target)
                        .filter(Objects::nonNull)
                        .flatMap(endpoint -> endpoint.localTimeZone().stream())
                        .findFirst()
                        .orElse(null));
    }

    private static String relativeTo(Endpoint target, String schema) {
        return Engines.schemasAreDatabases(target) && schema.equals(target.database()) ? "" : schema;
    }

    private static String unquote(String part) {
        String quote = part.substring(0, 1);
        return quote.equals("\"") || quote.equals("`")
                ? part.substring(1, part.length() - 1).replace(quote + quote, quote)
                : part;
    }
}
