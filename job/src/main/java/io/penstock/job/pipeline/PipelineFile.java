package io.penstock.job.pipeline;

import static java.util.stream.Collectors.joining;

import io.penstock.model.Endpoint;
import io.penstock.model.ErrorCode;
import io.penstock.model.Findings;
import io.penstock.model.Password;
import io.penstock.model.PenstockException;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.TableRequest;
import io.penstock.sinks.engine.Unfit;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a pipeline file. Every mistake is reported with its line. */
public final class PipelineFile {
    private static final List<String> LOGIN_KEYS = List.of("url", "password", "password-file", "password-command");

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
        Optional<Long> copyRate =
                read(keys.get("source"), block -> source.isEmpty() ? 0L : SourceBlock.copyRowsPerSecond(block));
        Optional<List<TableRequest>> tables = read(keys.get("tables"), TablesBlock::read);
        Optional<Endpoint> target = read(keys.get("target"), this::target);
        Map<String, Entry> targetKeys =
                target.isEmpty() ? Map.of() : root.required("target").entries();
        Optional<Map<Unfit, Unfit.Remedy>> unfit = read(targetKeys.get("unfit-values"), PipelineFile::remedies);
        Optional<Blueprint.Level> create = read(targetKeys.get("create"), PipelineFile::level);
        Optional<BackupBlock> backup = read(
                keys.get("backup"),
                block -> BackupBlock.read(block, path.toAbsolutePath().resolveSibling("")));
        Optional<Map<String, String>> flink =
                read(keys.get("flink"), block -> block.isEmpty() ? Map.of() : options(block));
        mistakes.throwAllProblems();
        return new Pipeline(
                name.orElseThrow(),
                source.orElseThrow(),
                tables.orElseThrow(),
                target.orElse(null),
                unfit.orElse(Map.of()),
                flink.orElse(Map.of()),
                backup.orElse(null),
                copyRate.orElseThrow(),
                create.orElse(Blueprint.Level.INDEXES));
    }

    /** Empty if the entry is missing, or has a mistake. */
    private <T> Optional<T> read(@Nullable Entry entry, Function<Entry, T> reader) {
        return entry == null ? Optional.empty() : mistakes.find(() -> reader.apply(entry));
    }

    /** A key that is unknown may well be the one that is missing, so none is called missing until all are known. */
    private void requireBlocks(Entry root) {
        Map<String, Entry> keys =
                root.entries(List.of("name", "source", "tables", "target", "backup", "flink"), List.of("scopes"));
        Stream.of("name", "source", "tables").forEach(key -> mistakes.attempt(() -> root.required(key)));
        if (!keys.containsKey("target") && !keys.containsKey("backup")) {
            throw root.error("the file has no target and no backup. Add one, or both.");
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
                Stream.concat(LOGIN_KEYS.stream(), SourceBlock.KEYS.stream()).toList(), List.of());
        return SourceBlock.withPublication(block, endpoint(block));
    }

    private Endpoint target(Entry block) {
        block.entries(
                Stream.concat(LOGIN_KEYS.stream(), Stream.of("create", "unfit-values"))
                        .toList(),
                List.of());
        return endpoint(block);
    }

    private static Blueprint.Level level(Entry create) {
        return Arrays.stream(Blueprint.Level.values())
                .filter(level -> level.label().equals(create.text()))
                .findFirst()
                .orElseThrow(() -> create.error("create must be one of keys, indexes, full."));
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
            if (entry.isMap() && prefix.length() < 200 && options.size() < 1000) {
                addOptions(prefix + entry.key() + ".", entry, options);
            } else {
                options.put(prefix + entry.key(), entry.text());
            }
        }
    }

    /** One remedy for every kind of unfit value, or one for each. */
    private static Map<Unfit, Unfit.Remedy> remedies(Entry block) {
        Map<String, Entry> byKind = block.isMap()
                ? block.entries(Arrays.stream(Unfit.values()).map(Unfit::label).toList(), List.of())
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
