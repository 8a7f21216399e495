package io.penstock.job.pipeline;

import static java.util.stream.Collectors.joining;

import io.penstock.job.engines.Engines;
import io.penstock.model.Endpoint;
import io.penstock.model.ErrorCode;
import io.penstock.model.Findings;
import io.penstock.model.Password;
import io.penstock.model.PenstockException;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.TableRequest;
import io.penstock.sinks.engine.OnDrop;
import io.penstock.sinks.engine.Unfit;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a pipeline file. Every mistake is reported with its line. */
public final class PipelineFile {
    private static final List<String> LOGIN_KEYS = List.of("url", "password", "password-file", "password-command");

    private static final String ALLOW_TRIGGERS = "allow-triggers";
    private static final List<String> SCOPE_KEYS = List.of("tables", "target", "backup");
    /** What a progress row's name can hold. */
    private static final int MAX_SCOPED_NAME_LENGTH = 64;

    static final int MAX_SCOPES = 1000;

    private final Path path;
    private final Findings mistakes = new Findings();

    private PipelineFile(Path path) {
        this.path = path;
    }

    public static Pipeline read(Path path) {
        try (InputStream bytes = Files.newInputStream(path)) {
            return new PipelineFile(path).pipeline(Entry.parse(path.toString(), bytes));
        } catch (IOException e) {
            String reason = e instanceof NoSuchFileException ? "there is no such file" : e.toString();
            throw new PenstockException(
                    ErrorCode.BAD_PIPELINE_FILE, "Cannot read %s: %s. Check the path.".formatted(path, reason), e);
        }
    }

    /** Each block is read by itself, so that one run finds the mistakes of all. */
    private Pipeline pipeline(Entry root) {
        Map<String, Entry> keys = root.entries();
        mistakes.attempt(() -> requireBlocks(root));
        Optional<String> name = read(keys.get("name"), PipelineFile::name);
        Optional<Endpoint> source = read(keys.get("source"), this::source);
        Entry sourceBlock = source.isEmpty() ? null : keys.get("source");
        Optional<Long> copyRate = read(sourceBlock, SourceBlock::copyRowsPerSecond);
        Optional<Boolean> followsDdl = read(sourceBlock, SourceBlock::followsDdl);
        ScopeBlock own = scope(root);
        Map<String, ScopeBlock> scopes = read(keys.get("scopes"), block -> scopes(block, name.orElse("")))
                .orElse(Map.of());
        Optional<Map<String, String>> flink =
                read(keys.get("flink"), block -> block.isEmpty() ? Map.of() : options(block));
        mistakes.throwAllProblems();

        Shared shared = new Shared(
                source.orElseThrow(), flink.orElse(Map.of()), copyRate.orElseThrow(), followsDdl.orElseThrow());
        return shared.pipeline(
                name.orElseThrow(),
                own,
                scopes.entrySet().stream()
                        .map(scope -> shared.pipeline(scope.getKey(), scope.getValue(), List.of()))
                        .toList());
    }

    /** What all of a file's scopes have in common. */
    private record Shared(Endpoint source, Map<String, String> flink, long copyRate, boolean followsDdl) {
        Pipeline pipeline(String name, ScopeBlock scope, List<Pipeline> scopes) {
            return new Pipeline(
                    name,
                    source,
                    scope.tables(),
                    scope.target(),
                    scope.unfitValues(),
                    flink,
                    scope.backup(),
                    copyRate,
                    scope.create(),
                    followsDdl,
                    scope.onDrop(),
                    scopes);
        }
    }

    private record ScopeBlock(
            List<TableRequest> tables,
            @Nullable Endpoint target,
            Map<Unfit, Unfit.Remedy> unfitValues,
            Blueprint.Level create,
            OnDrop onDrop,
            @Nullable BackupBlock backup) {}

    private ScopeBlock scope(Entry parent) {
        Map<String, Entry> keys = parent.entries();
        Optional<List<TableRequest>> tables = read(keys.get("tables"), TablesBlock::read);
        Optional<Endpoint> target = read(keys.get("target"), this::target);
        Map<String, Entry> targetKeys =
                target.isEmpty() ? Map.of() : parent.required("target").entries();
        return new ScopeBlock(
                tables.orElse(List.of()),
                target.orElse(null),
                read(targetKeys.get("unfit-values"), PipelineFile::remedies).orElse(Map.of()),
                read(targetKeys.get("create"), entry -> entry.oneOf(Blueprint.Level.values(), Blueprint.Level::label))
                        .orElse(Blueprint.Level.INDEXES),
                read(targetKeys.get("on-drop"), entry -> entry.oneOf(OnDrop.values(), OnDrop::label))
                        .orElse(OnDrop.STOP),
                read(
                                keys.get("backup"),
                                block -> BackupBlock.read(
                                        block, path.toAbsolutePath().resolveSibling("")))
                        .orElse(null));
    }

    /** By their whole names. */
    private Map<String, ScopeBlock> scopes(Entry block, String fileName) {
        if (block.entries().isEmpty() || block.entries().size() > MAX_SCOPES) {
            throw block.error("scopes must have from 1 to %d blocks, one to a name.".formatted(MAX_SCOPES));
        }
        Map<String, ScopeBlock> scopes = new LinkedHashMap<>();
        Set<String> backups = new HashSet<>();
        for (Entry entry : block.entries().values()) {
            mistakes.attempt(() -> {
                String name = fileName + Pipeline.BEFORE_SCOPE + entry.key();
                if (!Pipeline.NAME.matcher(entry.key()).matches() || name.length() > MAX_SCOPED_NAME_LENGTH) {
                    throw entry.error(
                            "a scope's name may have letters, digits, hyphens and underscores: up to %d, with those of the pipeline's name."
                                    .formatted(MAX_SCOPED_NAME_LENGTH - 1));
                }
                entry.entries(SCOPE_KEYS);
                requireScope(entry);
                ScopeBlock scope = scope(entry);
                if (scope.backup() != null
                        && !backups.add(scope.backup().location().toString())) {
                    throw entry.required("backup").error("another scope has this backup's path. Give each its own.");
                }
                scopes.put(name, scope);
            });
        }
        return scopes;
    }

    /** Empty if the entry is missing, or has a mistake. */
    private <T> Optional<T> read(@Nullable Entry entry, Function<Entry, T> reader) {
        return entry == null ? Optional.empty() : mistakes.find(() -> reader.apply(entry));
    }

    /** A key that is unknown may well be the one that is missing, so none is called missing until all are known. */
    private void requireBlocks(Entry root) {
        Map<String, Entry> keys =
                root.entries(List.of("name", "source", "tables", "target", "backup", "scopes", "flink"));
        Stream.of("name", "source").forEach(key -> mistakes.attempt(() -> root.required(key)));
        if (!keys.containsKey("scopes")) {
            requireScope(root);
            return;
        }
        SCOPE_KEYS.stream()
                .filter(keys::containsKey)
                .forEach(key -> mistakes.problem(root.required(key)
                        .error("the file has scopes, so %s belongs under each of them. Move it there."
                                .formatted(key))));
    }

    private void requireScope(Entry parent) {
        mistakes.attempt(() -> parent.required("tables"));
        if (!parent.entries().containsKey("target") && !parent.entries().containsKey("backup")) {
            throw parent.error("%s has no target and no backup. Add one, or both.".formatted(parent.key()));
        }
    }

    private static String name(Entry name) {
        if (!Pipeline.NAME.matcher(name.text()).matches()) {
            throw name.error(
                    "name may have up to 54 letters, digits, hyphens and underscores, since it also names the slot.");
        }
        return name.text();
    }

    private Endpoint source(Entry block) {
        block.entries(
                Stream.concat(LOGIN_KEYS.stream(), SourceBlock.KEYS.stream()).toList());
        return SourceBlock.withPublication(block, endpoint(block));
    }

    private Endpoint target(Entry block) {
        block.entries(Stream.concat(LOGIN_KEYS.stream(), Stream.of("create", "unfit-values", "on-drop", ALLOW_TRIGGERS))
                .toList());
        return withAllowedTriggers(block.entries().get(ALLOW_TRIGGERS), endpoint(block));
    }

    /** The key is another way to write the URL's parameter. */
    private static Endpoint withAllowedTriggers(@Nullable Entry names, Endpoint target) {
        if (names == null) {
            return target;
        } else if (!Engines.parametersOf(target.engine()).contains(ALLOW_TRIGGERS)) {
            throw names.error(
                    "on a %s target, a trigger stands aside by itself. Remove the key.".formatted(target.engine()));
        } else if (target.parameters().containsKey(ALLOW_TRIGGERS)) {
            throw names.error("the target's url allows triggers already. Name them in one place.");
        }
        return target.withParameter(ALLOW_TRIGGERS, String.join(",", names.texts()));
    }

    /** Flink's options, whose keys may be dotted or nested. */
    public static Map<String, String> options(Entry parent) {
        Map<String, String> options = new LinkedHashMap<>();
        addOptions("", parent, options);
        return options;
    }

    private static void addOptions(String prefix, Entry parent, Map<String, String> options) {
        for (Entry entry : parent.entries().values()) {
            // An alias can make a map hold itself.
            if (entry.isMap() && !entry.entries().isEmpty() && prefix.length() < 200 && options.size() < 1000) {
                addOptions(prefix + entry.key() + ".", entry, options);
            } else {
                options.put(prefix + entry.key(), entry.text());
            }
        }
    }

    /** One remedy for every kind of unfit value, or one for each. */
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

    private Endpoint endpoint(Entry block) {
        Entry url = block.required("url");
        Endpoint endpoint = EndpointUrl.parse(block.key(), url::error, expand(url));
        for (Entry entry : block.entries().values()) {
            if (entry.key().startsWith("password")) {
                if (endpoint.password() != null) {
                    throw entry.error("the %s has a password already. Give only one.".formatted(block.key()));
                }
                endpoint = endpoint.withPassword(password(entry));
            }
        }
        return endpoint;
    }

    private Password password(Entry entry) {
        return Password.of(
                entry.key(),
                entry.key().equals("password-file")
                        ? path.toAbsolutePath().resolveSibling(entry.text()).toString()
                        : entry.text());
    }

    static String expand(Entry entry) {
        return Password.VARIABLE.matcher(entry.text()).replaceAll(variable -> {
            String value = System.getenv(variable.group(1));
            if (value == null) {
                throw entry.error("the environment variable %s is not set. Export it.".formatted(variable.group(1)));
            }
            return Matcher.quoteReplacement(value);
        });
    }
}
