package io.penstock.job.pipeline;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.penstock.job.engines.Engines;
import io.penstock.job.engines.Streams;
import io.penstock.model.access.Endpoint;
import io.penstock.model.access.Password;
import io.penstock.model.codec.Digest;
import io.penstock.model.error.PenstockException;
import io.penstock.model.mask.MaskRequest;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.scope.ScopeId;
import io.penstock.model.table.TableRequest;
import io.penstock.sinks.backup.admin.BackupAdmin;
import io.penstock.sinks.backup.admin.BackupSettings;
import io.penstock.sinks.backup.admin.TargetAndBackup;
import io.penstock.sinks.engine.OnDrop;
import io.penstock.sinks.engine.ProgressReader;
import io.penstock.sinks.engine.Replacement;
import io.penstock.sinks.engine.Target;
import io.penstock.sinks.engine.TargetAdmin;
import io.penstock.sinks.engine.TargetEngine;
import io.penstock.sinks.engine.TargetSettings;
import io.penstock.sources.engine.SourceEngine;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One scope of a pipeline file: its tables, and where their rows go.
 *
 * @param label as it stands under {@code scopes}; null in a file that has none
 * @param name under which its target, its backup and the checkpoints know it
 */
public record PipelineScope(
        String pipelineName,
        Endpoint source,
        @Nullable String label,
        String name,
        List<TableRequest> tables,
        @Nullable TargetBlock target,
        @Nullable BackupBlock backup) {
    /** A progress row's name can hold no more than this. */
    static final int MAX_STORED_CHARS = 64;

    private static final char BEFORE_LABEL = '.';

    private static final int MAX_STEM_CHARS = 40;

    /** Returns the name of a new scope. */
    public static String nameOf(String pipelineName, @Nullable String label) {
        return label == null ? pipelineName : pipelineName + BEFORE_LABEL + label;
    }

    /** Returns the pipeline that a stored name belongs to. */
    public static String pipelineNameIn(String name) {
        int end = name.indexOf(BEFORE_LABEL);
        return end < 0 ? name : name.substring(0, end);
    }

    /** Returns the id by which checkpoints know the scope. */
    public ScopeId id() {
        return name.equals(pipelineName) ? ScopeId.UNNAMED : ScopeId.of(name);
    }

    public PipelineScope named(String stored) {
        return new PipelineScope(pipelineName, source, label, stored, tables, target, backup);
    }

    /** Returns null unless the scope has masks. */
    public @Nullable Password maskKey() {
        return tables.stream()
                .flatMap(table -> Stream.ofNullable(table.masks().key()))
                .findFirst()
                .orElse(null);
    }

    /** Returns whether the scope has been given a {@linkplain MaskRequest#past past}. */
    public boolean hasPast() {
        return tables.stream().anyMatch(table -> !table.masks().past().isEmpty());
    }

    /** Returns the scope with what its masks go by where a start has no definition of its own, so that starting over releases nothing that was held back. */
    public PipelineScope withPast(ScopeDefinition past) {
        if (maskKey() == null || !past.hasBegun()) {
            return this;
        }
        String text = past.text();
        List<TableRequest> entries = tables.stream()
                .map(table -> table.with(
                        new MaskRequest(table.masks().columns(), table.masks().key(), text)))
                .toList();
        return new PipelineScope(pipelineName, source, label, name, entries, target, backup);
    }

    /** Returns the scope as a one-off copy has it. Its name is one that no pipeline can have, so neither takes the other's target for its own. */
    public PipelineScope forCopy() {
        String stem = name.length() + TargetSettings.OF_COPY.length() <= MAX_STORED_CHARS
                ? name
                : name.substring(0, MAX_STEM_CHARS) + Digest.hex(List.of(name));
        return new PipelineScope(
                pipelineName,
                source,
                label,
                TargetSettings.OF_COPY + stem,
                tables.stream().map(TableRequest::once).toList(),
                target,
                backup);
    }

    /** Names the scope in words that fit the middle of a sentence. */
    public String describe() {
        return label == null ? "the pipeline " + pipelineName : "the scope " + label;
    }

    /** Says in which scope a problem came up, if the file names them. */
    public PenstockException blame(PenstockException problem) {
        return label == null ? problem : problem.withRemedy("This came up in the scope %s.".formatted(label));
    }

    public SourceEngine sourceEngine() {
        return Engines.source(source, pipelineName);
    }

    /** Returns whether the target is a stream of events, and not a database. */
    public boolean hasStream() {
        return target != null && Streams.isStream(target.endpoint());
    }

    PipelineScope with(UnaryOperator<TargetBlock> change) {
        return new PipelineScope(
                pipelineName, source, label, name, tables, target == null ? null : change.apply(target), backup);
    }

    /** The scope's target must be a database. */
    public TargetEngine targetEngine() {
        return Engines.target(targetSettings(Replacement.NONE, OnDrop.STOP));
    }

    /** Returns empty for a scope that has no target. */
    public Optional<Target> target(Replacement replacement) {
        return Optional.ofNullable(target).map(block -> {
            TargetSettings settings = targetSettings(replacement, OnDrop.STOP);
            return hasStream()
                    ? Streams.target(settings, source, pipelineName, block.streams())
                    : Engines.target(settings);
        });
    }

    /** The scope must have a target. */
    public TargetAdmin openTarget() {
        return target(Replacement.NONE).orElseThrow().openAdmin();
    }

    /** The scope must have a target. Its file need not say anything of {@code on-drop}. */
    public TargetSettings targetSettings(Replacement replacement, OnDrop usual) {
        TargetBlock block = requireNonNull(target);
        return new TargetSettings(
                block.endpoint(),
                name,
                block.unfitValues(),
                replacement,
                Objects.requireNonNullElse(block.onDrop(), usual));
    }

    public Optional<BackupSettings> backupSettings() {
        return Optional.ofNullable(backup)
                .map(block -> new BackupSettings(
                        Engines.backup(block.location(), block.signingKey(), null)
                                .encryptedBy(block.encryptionKey()),
                        block.rollover(),
                        block.keep(),
                        Engines.FEATURES,
                        name,
                        source.engine(),
                        target == null,
                        sourceEngine().catalogCheck()));
    }

    /** Reads the target's progress, or the backup's in a scope that has no target. */
    public ProgressReader openProgress() {
        BackupSettings settings = backupSettings().orElse(null);
        if (target == null) {
            return new BackupAdmin(requireNonNull(settings));
        }
        return settings == null ? openTarget() : new TargetAndBackup(openTarget(), settings);
    }

    /** Says where the rows go, in words for people. */
    public String destinations() {
        return Stream.concat(
                        Stream.ofNullable(target).map(block -> block.endpoint().toString()),
                        Stream.ofNullable(backup).map(block -> "the backup in " + block.location()))
                .collect(joining(" and "));
    }
}
