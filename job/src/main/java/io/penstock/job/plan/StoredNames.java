package io.penstock.job.plan;

import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.job.selection.TableSelection;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.TableName;
import io.penstock.sinks.backup.admin.BackupAdmin;
import io.penstock.sinks.control.ScopeStatus;
import io.penstock.sinks.engine.TargetAdmin;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds the name under which a scope is stored. When a file gains or loses {@code scopes}, a scope keeps the name that it began
 * with, since a backup's chain cannot change it.
 */
public final class StoredNames {
    private StoredNames() {}

    /** Asks the scope's destinations. */
    public static PipelineScope resolve(PipelineScope block) {
        try (TargetAdmin target = block.target() == null ? null : block.openTarget()) {
            return block.named(find(block, target));
        }
    }

    /**
     * Goes by the names that a job has, for a scope whose destinations cannot be asked.
     *
     * @return empty if none of them is this scope's
     */
    public static Optional<String> among(Collection<String> names, Pipeline pipeline, PipelineScope block) {
        if (names.contains(block.name())) {
            return Optional.of(block.name());
        }
        List<String> former =
                names.stream().filter(name -> isFormer(name, block)).toList();
        long unmatched = pipeline.scopes().stream()
                .filter(scope -> !names.contains(scope.name()))
                .count();
        return former.size() == 1 && unmatched == 1 ? Optional.of(former.get(0)) : Optional.empty();
    }

    /** Returns the status that a job gives for the scope, if it has it. */
    public static Optional<ScopeStatus> statusOf(List<ScopeStatus> statuses, Pipeline pipeline, PipelineScope block) {
        List<String> names = statuses.stream().map(ScopeStatus::scope).toList();
        return among(names, pipeline, block).map(name -> statuses.get(names.indexOf(name)));
    }

    static void requireDistinct(List<PipelineScope> resolved) {
        Map<String, PipelineScope> byName = new HashMap<>();
        for (PipelineScope block : resolved) {
            PipelineScope other = byName.put(block.name(), block);
            if (other != null) {
                throw new PenstockException(
                        ErrorCode.BAD_PIPELINE_FILE,
                        "Cannot tell whether %s or %s goes on from the pipeline as it was without scopes: both have some of its tables, in the same place. Start with one of them, and add the other later."
                                .formatted(other.describe(), block.describe()));
            }
        }
    }

    /** The target decides, unless it holds nothing of the scope. */
    static String find(PipelineScope block, @Nullable TargetAdmin target) {
        if (target != null && target.progress().isPresent()) {
            return block.name();
        }
        Map<String, String> definitions = new TreeMap<>();
        if (target != null) {
            target.pipelines().forEach((name, progress) -> definitions.put(name, progress.definition()));
        }
        return formerAmong(definitions, block)
                .or(() -> formerAmong(ofBackup(block), block))
                .orElse(block.name());
    }

    private static Map<String, String> ofBackup(PipelineScope block) {
        try (BackupAdmin backup = block.backupSettings().map(BackupAdmin::new).orElse(null)) {
            return Optional.ofNullable(backup)
                    .flatMap(BackupAdmin::tip)
                    .map(tip -> Map.of(
                            tip.manifest().origin().pipeline(), tip.manifest().definition()))
                    .orElse(Map.of());
        }
    }

    /** Scopes can share a database, so the tables must be this one's too. */
    private static Optional<String> formerAmong(Map<String, String> definitions, PipelineScope block) {
        List<String> former = definitions.entrySet().stream()
                .filter(stored -> isFormer(stored.getKey(), block)
                        && sharesTables(block, ScopeDefinition.parse(stored.getValue())))
                .map(Map.Entry::getKey)
                .toList();
        if (former.size() > 1) {
            throw new PenstockException(
                    ErrorCode.BAD_PIPELINE_FILE,
                    "Cannot go on without scopes: %s holds the tables of %s. Put `scopes` back, and leave one of them under it first."
                            .formatted(block.destinations(), String.join(" and ", former)));
        }
        return former.stream().findFirst();
    }

    /** One scope under {@code scopes} never takes another's name, or a mistyped URL would give it that tenant's database. */
    private static boolean isFormer(String name, PipelineScope block) {
        return PipelineScope.pipelineNameIn(name).equals(block.pipelineName())
                && name.equals(block.pipelineName()) == (block.label() != null);
    }

    private static boolean sharesTables(PipelineScope block, ScopeDefinition stored) {
        try (SourceAdmin source = block.sourceEngine().openAdmin()) {
            return TableSelection.takesAnyOf(
                    block.tables(),
                    source,
                    stored.tableNames().stream().map(TableName::parse).toList());
        }
    }
}
