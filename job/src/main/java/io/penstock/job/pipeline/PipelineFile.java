package io.penstock.job.pipeline;

import io.penstock.job.engines.Streams;
import io.penstock.model.access.Endpoint;
import io.penstock.model.access.Password;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.table.TableRequest;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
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

    private static final List<String> SCOPE_KEYS = List.of("tables", "target", "backup");

    static final int MAX_SCOPES = 1000;

    private final Path path;
    private final Findings mistakes = new Findings();

    private PipelineFile(Path path) {
        this.path = path;
    }

    public static Pipeline read(Path path) {
        try (InputStream bytes = Files.newInputStream(path)) {
            Pipeline pipeline = new PipelineFile(path).pipeline(Entry.parse(path.toString(), bytes));
            return pipeline.keepingStreamsIn(pipeline.usualState(path).resolve(Pipeline.STREAMS_FOLDER));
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
        ScopeBlock own = scope(root, null);
        List<ScopeBlock> scopes = read(keys.get("scopes"), block -> scopes(block, name.orElse("")))
                .orElse(List.of(own));
        Optional<Map<String, String>> flink =
                read(keys.get("flink"), block -> block.isEmpty() ? Map.of() : block.options());
        Optional<Password> maskKey = read(keys.get("masking"), block -> MaskBlocks.key(block, directory()));
        if (!keys.containsKey("masking") && scopes.stream().anyMatch(scope -> MaskBlocks.hasMasks(scope.tables()))) {
            mistakes.problem(
                    root.error(
                            "the file has masks and no key for them. Add `masking: {key: \"${MASK_KEY}\"}`, and export a long random text under that name."));
        }
        mistakes.throwAllProblems();

        return new Pipeline(
                name.orElseThrow(),
                source.orElseThrow(),
                copyRate.orElseThrow(),
                followsDdl.orElseThrow(),
                scopes.stream()
                        .map(scope -> scope.of(name.orElseThrow(), source.orElseThrow(), maskKey.orElse(null)))
                        .toList(),
                flink.orElse(Map.of()));
    }

    private record ScopeBlock(
            @Nullable String label,
            List<TableRequest> tables,
            @Nullable TargetBlock target,
            @Nullable BackupBlock backup) {
        PipelineScope of(String pipelineName, Endpoint source, @Nullable Password maskKey) {
            return new PipelineScope(
                    pipelineName,
                    source,
                    label,
                    PipelineScope.nameOf(pipelineName, label),
                    MaskBlocks.withKey(tables, maskKey).stream()
                            .map(table -> named(table, source))
                            .toList(),
                    target,
                    backup);
        }

        private TableRequest named(TableRequest table, Endpoint source) {
            return target == null
                    ? table
                    : table.with(TargetNaming.inSchemas(table.onTarget(), target.schemas(), source, target.endpoint()));
        }
    }

    private ScopeBlock scope(Entry parent, @Nullable String label) {
        Map<String, Entry> keys = parent.entries();
        return new ScopeBlock(
                label,
                read(keys.get("tables"), TablesBlock::read).orElse(List.of()),
                read(keys.get("target"), this::target).orElse(null),
                read(keys.get("backup"), block -> BackupBlock.read(block, directory()))
                        .orElse(null));
    }

    private List<ScopeBlock> scopes(Entry block, String fileName) {
        if (block.entries().isEmpty() || block.entries().size() > MAX_SCOPES) {
            throw block.error("scopes must have from 1 to %d blocks, one to a name.".formatted(MAX_SCOPES));
        }
        List<ScopeBlock> scopes = new ArrayList<>();
        Set<String> backups = new HashSet<>();
        Set<String> streams = new HashSet<>();
        for (Entry entry : block.entries().values()) {
            mistakes.attempt(() -> {
                String name = PipelineScope.nameOf(fileName, entry.key());
                if (!Pipeline.NAME.matcher(entry.key()).matches() || name.length() > PipelineScope.MAX_STORED_CHARS) {
                    throw entry.error(
                            "a scope's name may have letters, digits, hyphens and underscores: up to %d, with those of the pipeline's name."
                                    .formatted(PipelineScope.MAX_STORED_CHARS - 1));
                }
                entry.entries(SCOPE_KEYS);
                requireScope(entry);
                ScopeBlock scope = scope(entry, entry.key());
                if (scope.backup() != null
                        && !backups.add(scope.backup().location().toString())) {
                    throw entry.required("backup").error("another scope has this backup's path. Give each its own.");
                }
                Endpoint target = scope.target() == null ? null : scope.target().endpoint();
                if (target != null && Streams.isStream(target) && !streams.add(target.toString())) {
                    throw entry.required("target")
                            .error("another scope writes to %s. Give each its own prefix or file.".formatted(target));
                }
                scopes.add(scope);
            });
        }
        return scopes;
    }

    private Path directory() {
        return path.toAbsolutePath().resolveSibling("");
    }

    private <T> Optional<T> read(@Nullable Entry entry, Function<Entry, T> reader) {
        return Entry.read(entry, reader, mistakes);
    }

    /** A key that is unknown may well be the one that is missing, so none is called missing until all are known. */
    private void requireBlocks(Entry root) {
        Map<String, Entry> keys =
                root.entries(List.of("name", "source", "tables", "target", "backup", "scopes", "masking", "flink"));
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
            throw parent.error(
                    "%s has no target and no backup. Add one, or both, as in `backup: {path: backup}` or `target: {url: postgres://user@host/database}`."
                            .formatted(parent.key()));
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
        return SourceBlock.withPublication(block, withPassword(block, databaseOf(block)));
    }

    private TargetBlock target(Entry block) {
        block.entries(
                Stream.concat(LOGIN_KEYS.stream(), TargetBlock.KEYS.stream()).toList());
        Entry url = block.required("url");
        Endpoint endpoint =
                StreamUrl.parse(url::error, expand(url), directory()).orElseGet(() -> databaseOf(block));
        return TargetBlock.read(block, withPassword(block, endpoint), mistakes);
    }

    private static Endpoint databaseOf(Entry block) {
        Entry url = block.required("url");
        return EndpointUrl.parse(block.key(), url::error, expand(url));
    }

    private Endpoint withPassword(Entry block, Endpoint ofUrl) {
        Endpoint endpoint = ofUrl;
        for (Entry entry : block.entries().values()) {
            if (entry.key().startsWith("password")) {
                if (endpoint.password() != null) {
                    throw entry.error("the %s has a password already. Give only one.".formatted(block.key()));
                } else if (endpoint.user().isEmpty()) {
                    throw entry.error(
                            "the target's url has no user for this password. Remove it, or write kafka://user@host/prefix.");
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
