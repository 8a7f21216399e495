package io.penstock.job.pipeline;

import static java.util.stream.Collectors.joining;

import io.penstock.job.engines.Engines;
import io.penstock.job.engines.Streams;
import io.penstock.model.access.Endpoint;
import io.penstock.model.error.Findings;
import io.penstock.model.structure.Blueprint;
import io.penstock.sinks.engine.OnDrop;
import io.penstock.sinks.engine.Unfit;
import io.penstock.sinks.stream.kafka.KafkaOptions;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a pipeline file has under {@code target}.
 *
 * @param unfitValues what to do with the values that the target cannot hold; a kind that is not here is refused
 * @param create what the target's created tables get
 * @param onDrop null if the file does not say
 * @param schemas the name here of each of the source's that has another, as the file has them
 * @param streams the folder for a stream's local files; null where there is none
 */
public record TargetBlock(
        Endpoint endpoint,
        Map<Unfit, Unfit.Remedy> unfitValues,
        Blueprint.Level create,
        @Nullable OnDrop onDrop,
        Map<String, String> schemas,
        @Nullable Path streams) {
    private static final String KAFKA = "kafka";
    private static final String ALLOW_TRIGGERS = "allow-triggers";
    static final List<String> KEYS = List.of("create", "unfit-values", "on-drop", "schemas", ALLOW_TRIGGERS, KAFKA);
    private static final List<String> OF_DATABASES = List.of("create", "unfit-values", ALLOW_TRIGGERS);

    /** Each key is read by itself, so that one run finds the mistakes of all. */
    static TargetBlock read(Entry block, Endpoint endpoint, Findings mistakes) {
        Map<String, Entry> keys = block.entries();
        boolean isStream = Streams.isStream(endpoint);
        OF_DATABASES.stream()
                .filter(key -> isStream && keys.containsKey(key))
                .forEach(key -> mistakes.problem(block.required(key)
                        .error("%s is for a database, and this target is a stream of events. Remove the key."
                                .formatted(key))));
        Endpoint withOptions = withKafkaOptions(keys.get(KAFKA), endpoint, mistakes);
        return new TargetBlock(
                isStream ? withOptions : withAllowedTriggers(keys.get(ALLOW_TRIGGERS), endpoint),
                Entry.read(keys.get("unfit-values"), TargetBlock::remedies, mistakes)
                        .orElse(Map.of()),
                Entry.read(
                                keys.get("create"),
                                entry -> entry.oneOf(Blueprint.Level.values(), Blueprint.Level::label),
                                mistakes)
                        .orElse(Blueprint.Level.INDEXES),
                Entry.read(keys.get("on-drop"), entry -> entry.oneOf(OnDrop.values(), OnDrop::label), mistakes)
                        .orElse(null),
                Entry.read(keys.get("schemas"), TargetBlock::schemas, mistakes).orElse(Map.of()),
                null);
    }

    TargetBlock keepingStreamsIn(@Nullable Path folder) {
        return new TargetBlock(endpoint, unfitValues, create, onDrop, schemas, folder);
    }

    private static Endpoint withKafkaOptions(@Nullable Entry block, Endpoint target, Findings mistakes) {
        if (block == null || block.isEmpty()) {
            return target;
        } else if (!target.engine().equals(Streams.KAFKA)) {
            throw block.error("kafka is for a target whose url begins with kafka://. Remove the key.");
        }
        Map<String, String> options = block.options();
        Endpoint endpoint = target;
        for (Map.Entry<String, String> option : options.entrySet()) {
            KafkaOptions.mistakeIn(option.getKey(), options)
                    .ifPresent(mistake -> mistakes.problem(
                            block.entries().getOrDefault(option.getKey(), block).error(mistake)));
            endpoint = endpoint.withParameter(KafkaOptions.PREFIX + option.getKey(), option.getValue());
        }
        return endpoint;
    }

    private static Map<String, String> schemas(Entry block) {
        Map<String, String> schemas = new HashMap<>();
        block.entries().forEach((from, to) -> {
            if (!to.isText()) {
                throw to.error("schemas needs one new name for %s, as in {public: tenant_42}.".formatted(from));
            }
            schemas.put(TargetNaming.schema(from, to::error), TargetNaming.schema(to.text(), to::error));
        });
        return schemas;
    }

    /** The key is another way to write the URL's parameter. */
    private static Endpoint withAllowedTriggers(@Nullable Entry names, Endpoint target) {
        if (names == null) {
            return target;
        } else if (!Engines.urlRulesOf(target.engine()).own().contains(ALLOW_TRIGGERS)) {
            throw names.error(
                    "on a %s target, a trigger stands aside by itself. Remove the key.".formatted(target.engine()));
        } else if (target.parameters().containsKey(ALLOW_TRIGGERS)) {
            throw names.error("the target's url allows triggers already. Name them in one place.");
        }
        return target.withParameter(ALLOW_TRIGGERS, String.join(",", names.texts()));
    }

    /** Reads one remedy for every kind of unfit value, or one for each. */
    private static Map<Unfit, Unfit.Remedy> remedies(Entry block) {
        Map<String, Entry> byKind = block.isMap()
                ? block.entries(Arrays.stream(Unfit.values()).map(Unfit::label).toList())
                : Map.of();
        Map<Unfit, Unfit.Remedy> remedies = new EnumMap<>(Unfit.class);
        for (Unfit kind : Unfit.values()) {
            Entry chosen = block.isMap() ? byKind.get(kind.label()) : block;
            if (chosen != null) {
                remedies.put(
                        kind,
                        kind.remedies().stream()
                                .filter(remedy ->
                                        !chosen.isEmpty() && remedy.label().equals(chosen.text()))
                                .findFirst()
                                .orElseThrow(() -> chosen.error("%s must be one of %s."
                                        .formatted(
                                                chosen.key(),
                                                kind.remedies().stream()
                                                        .map(Unfit.Remedy::label)
                                                        .collect(joining(", "))))));
            }
        }
        return remedies;
    }
}
