package io.penstock.job.guard;

import static java.util.Objects.requireNonNull;

import io.penstock.job.engines.Engines;
import io.penstock.job.engines.Streams;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.model.access.Endpoint;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.OnTarget;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Deadline;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.TargetAdmin;
import io.penstock.sinks.engine.TargetSettings;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Asks what a database is before a command writes to it: the source of those very rows, the target of a running job, a target
 * that has been cut over, or someone else's data. It changes nothing.
 */
public final class TargetGuard {
    /** A server notices a client that has gone only a little later. */
    private static final Duration DISCONNECT_WAIT = Duration.ofSeconds(2);

    private final TargetAdmin target;
    private final Endpoint endpoint;
    private final String pipeline;

    /** The pipeline's name is that of the target's progress row. */
    public TargetGuard(TargetAdmin target, Endpoint endpoint, String pipeline) {
        this.target = target;
        this.endpoint = endpoint;
        this.pipeline = pipeline;
    }

    public static TargetGuard of(PipelineScope scope, TargetAdmin target) {
        return new TargetGuard(target, requireNonNull(scope.target()).endpoint(), scope.name());
    }

    /** Checks a start of the pipeline. The tables are those that it would take over, and none for a plain resume. */
    public RowsAtStake beforeRun(Endpoint source, Scope tables, boolean takesOver, boolean turnBack) {
        RowsAtStake rows = rowsIn(tables);
        if (!turnBack) {
            requireNotCutOver(rows, Progress.AFTER_CUTOVER);
        }
        if (rows.hasForeign()) {
            requireNotSwapped(source, tables);
        }
        if (takesOver) {
            requireIdle(ErrorCode.NAME_IN_USE);
        }
        return rows;
    }

    /** Checks a one-off copy. Whatever people have done to an earlier copy's tables is there to be replaced. */
    public RowsAtStake beforeCopy(Endpoint source, Scope tables) {
        RowsAtStake rows = RowsAtStake.count(target, endpoint, tables, target.progress(), true);
        if (rows.hasForeign()) {
            requireNotSwapped(source, tables);
        }
        requireIdle(ErrorCode.ALREADY_RUNNING);
        return rows;
    }

    /** Checks a restore, a follower's first start or a drill. Only a plain restore may fill tables of the source: empty ones under their own names, and missing ones. */
    public RowsAtStake beforeRestore(Provenance backup, Scope tables, boolean mayDelete) {
        RowsAtStake rows = rowsIn(tables);
        boolean takesOthers =
                tables.tables().stream().anyMatch(table -> table.isRenamedOnTarget() && target.has(table));
        if ((mayDelete || takesOthers || !rows.isEmpty()) && isSourceOf(backup, tables)) {
            throw new PenstockException(
                    ErrorCode.TARGET_IS_SOURCE,
                    "Cannot restore to %s: it is the source of this backup, or a replica or a clone of that, and the backup holds only the rows that matched. Restore into another database, and copy what you need from there."
                            .formatted(endpoint));
        }
        requireNotCutOver(rows, "Restore into another database.");
        requireIdle(ErrorCode.NAME_IN_USE);
        return rows;
    }

    /** A repair gives the target the rows of whatever source the file names. */
    public void beforeRepair(Endpoint source) {
        Progress progress = target.progress().orElse(null);
        if (progress == null) {
            return;
        }
        requireNotCutOver(
                rowsIn(new Scope(pipeline, List.of())),
                "A repair would undo the application's own writes, so leave --repair out.");
        if (progress.position() != null && !Provenance.of(pipeline, progress).pointsTo(source)) {
            throw new PenstockException(
                    ErrorCode.TARGET_DIVERGED,
                    "Cannot repair the target %s: its rows were not read from %s. Check the source's URL."
                            .formatted(endpoint, source));
        }
    }

    /** Refuses while a job is writing. This precedes whatever would shut a job out or undo its work, other than its own successor. */
    public void requireIdle(ErrorCode code) {
        Deadline deadline = Deadline.after(DISCONNECT_WAIT);
        while (target.hasWriter()) {
            if (!deadline.pause()) {
                throw new PenstockException(
                        code,
                        "Cannot change the target %s: a running job of the pipeline %s is writing to it. Stop that job first; if its machine is gone, end its session on the target."
                                .formatted(endpoint, pipeline));
            }
        }
    }

    /** Refuses a table that is the source's own, or the original of a source that is a replica; and under another name, one beside those. */
    public void requireApartFrom(SourceAdmin source, Scope tables, ErrorCode code) {
        Set<String> read = tables.tables().stream().map(source::identity).collect(Collectors.toSet());
        for (TablePlan table : Stream.concat(tables.tables().stream(), underOwnNames(tables).stream())
                .toList()) {
            String identity = target.identity(table);
            if (read.contains(identity)) {
                throw new PenstockException(
                        code,
                        "Cannot sync %s to itself: in %s it is the source's own table. The target must be another database or server."
                                .formatted(table.name(), endpoint));
            } else if (source.replicates(table, identity)) {
                throw new PenstockException(
                        code,
                        "Cannot sync %s to %s, which looks like the original that it replicates. Choose another target, or if the source is only a clone, read from the primary."
                                .formatted(table.name(), endpoint));
            }
        }
    }

    /** Returns a table of each of the source's schemas, as it would be called without a new name in each database that renamed tables go to. */
    private List<TablePlan> underOwnNames(Scope tables) {
        if (tables.tables().stream().noneMatch(TablePlan::isRenamedOnTarget)) {
            return List.of();
        }
        Collection<TablePlan> samples = tables.tables().stream()
                .collect(Collectors.toMap(table -> table.name().schema(), table -> table, (first, later) -> first))
                .values();
        if (!Engines.schemasAreDatabases(endpoint)) {
            return samples.stream()
                    .map(table -> table.onTarget(OnTarget.AS_AT_SOURCE))
                    .toList();
        }
        return Stream.concat(Stream.of(""), otherDatabasesOf(tables).stream())
                .flatMap(database ->
                        samples.stream().map(table -> table.onTarget(new OnTarget(database, null, Map.of(), Map.of()))))
                .toList();
    }

    /** Returns the databases that other names lead to, beside the URL's own. */
    private List<String> otherDatabasesOf(Scope tables) {
        return tables.tables().stream()
                .filter(table -> Engines.schemasAreDatabases(endpoint) && table.isRenamedOnTarget())
                .map(table -> table.targetName().schema())
                .filter(database -> !database.isEmpty())
                .distinct()
                .toList();
    }

    /** The target also counts as the source if the URL names another database of that server, and other names lead to the source's. */
    private boolean isSourceOf(Provenance backup, Scope tables) {
        return backup.pointsTo(endpoint)
                || otherDatabasesOf(tables).stream()
                        // A database that cannot be opened is still to be created.
                        .anyMatch(database -> new Findings()
                                .find(() -> backup.pointsTo(endpoint.withDatabase(database)))
                                .orElse(false));
    }

    /** After a cutover the application writes too, so no row counts as Penstock's own. */
    public RowsAtStake rowsIn(Scope tables) {
        return RowsAtStake.count(
                target,
                endpoint,
                tables,
                target.progress().filter(any -> target.cutoverNote().isEmpty()),
                false);
    }

    /** The note outlives {@code remove}, and then guards only the rows that are still there. */
    private void requireNotCutOver(RowsAtStake rows, String remedy) {
        target.cutoverNote().ifPresent(note -> {
            if (target.progress().isPresent()) {
                throw Progress.cutOver(endpoint, remedy);
            } else if (!rows.isEmpty()) {
                throw Progress.cutOver(
                        endpoint,
                        "The pipeline has been removed since. Choose another target, or if this one is no longer in use, drop its table %s."
                                .formatted(note));
            }
        });
    }

    /** A source that Penstock has written these tables to says where their rows came from. */
    private void requireNotSwapped(Endpoint source, Scope tables) {
        if (Streams.isStream(endpoint)) {
            return;
        }
        for (Map.Entry<String, Progress> writer : pipelinesInto(source).entrySet()) {
            Set<TableName> written =
                    ScopeDefinition.parse(writer.getValue().definition()).targetNames();
            if (tables.tables().stream()
                            .anyMatch(table -> written.contains(table.name().qualified(TableName.PUBLIC)))
                    && Provenance.of(writer.getKey(), writer.getValue()).pointsTo(endpoint)) {
                throw new PenstockException(
                        ErrorCode.TARGET_IS_SOURCE,
                        "Cannot write to %s: the source and the target look swapped, because the pipeline %s has filled %s from that server. Swap them back. If they are right, empty the target's tables yourself."
                                .formatted(endpoint, writer.getKey(), source));
            }
        }
    }

    /** Returns none if the source cannot be a target, or if its account may not look. */
    private Map<String, Progress> pipelinesInto(Endpoint source) {
        return new Findings()
                .find(() -> {
                    try (TargetAdmin admin = Engines.target(TargetSettings.toLookAt(source, pipeline))
                            .openAdmin()) {
                        return admin.pipelines();
                    }
                })
                .orElse(Map.of());
    }
}
