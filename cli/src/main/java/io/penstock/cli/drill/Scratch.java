package io.penstock.cli.drill;

import io.penstock.backup.Backup;
import io.penstock.backup.BackupAccess;
import io.penstock.backup.Label;
import io.penstock.backup.chain.Goal;
import io.penstock.backup.manifest.Manifest;
import io.penstock.cli.verify.RowSpelling;
import io.penstock.job.engines.Engines;
import io.penstock.job.guard.Consent;
import io.penstock.job.guard.TargetGuard;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.job.restore.RestoreNames;
import io.penstock.job.restore.RestorePlan;
import io.penstock.job.restore.RestoreRequest;
import io.penstock.job.run.RunListener;
import io.penstock.job.run.embedded.Restorer;
import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.model.access.Endpoint;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.row.Row;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableRequest;
import io.penstock.sinks.engine.DatabaseAdmin;
import io.penstock.sinks.engine.OnDrop;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.Replacement;
import io.penstock.sinks.engine.TargetAudit;
import io.penstock.sinks.engine.TargetEngine;
import io.penstock.sinks.engine.TargetSession;
import io.penstock.sinks.engine.TargetSettings;
import io.penstock.sources.engine.ChunkReader;
import io.penstock.sources.engine.SourceEngine;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/** The database that drills restore into. Their progress row stays there, and says which tables are theirs to replace. */
final class Scratch {
    private static final String PREFIX = "drill:";

    private final PipelineScope block;
    private final Endpoint endpoint;
    private final RestoreNames names;
    private final String name;

    Scratch(PipelineScope block, Endpoint endpoint, RestoreNames names) {
        this.names = names;
        this.block = block;
        this.endpoint = endpoint;
        this.name = PREFIX + block.name();
    }

    /** Returns the tables that it has restored. */
    Scope restore(BackupAccess access, Label label, Path folder) throws InterruptedException {
        Scope scope;
        try (Backup backup = access.open()) {
            Manifest window = backup.window(label.window()).manifest();
            scope = names.giveTo(window.scope(), window, endpoint);
        }
        requireFit(scope);
        prepare(scope);
        RestorePlan plan = RestorePlan.of(
                new RestoreRequest(
                        access,
                        endpoint,
                        Map.of(),
                        Goal.window(label.window()),
                        List.of(),
                        Consent.OWN_ROWS,
                        false,
                        List.of(label.hash()),
                        OnDrop.STOP,
                        names,
                        Blueprint.Level.KEYS),
                name);
        new Restorer(plan, new StateDirectory(folder.resolve("restore")), 2, new RunListener() {}).runKeepingProgress();
        return scope;
    }

    /** Returns each table's spelling by the table's id. */
    Map<Long, RowSpelling> spellings(Scope scope) {
        try (TargetAudit audit = targetEngine().openAudit()) {
            return scope.tables().stream()
                    .collect(Collectors.toMap(TablePlan::id, table -> new RowSpelling(table, audit)));
        }
    }

    /** Reads the tables with plain queries, as a source's are copied. */
    void forEachRow(Scope scope, BiConsumer<TablePlan, Row> rows) {
        SourceEngine engine = Engines.source(endpoint, block.name());
        try (SourceAdmin admin = engine.openAdmin();
                DatabaseAdmin target = targetEngine().openAdmin();
                ChunkReader reader = engine.openChunkReader()) {
            for (TablePlan table : scope.tables()) {
                List<String> wanted = table.output().columnNames();
                Findings findings = new Findings();
                List<TablePlan> plans = admin.plan(
                        List.of(new TableRequest(
                                target.sqlName(table),
                                null,
                                wanted,
                                List.of(),
                                List.of(),
                                table.copyOnly() ? TableRequest.Mode.COPY_ONLY : TableRequest.Mode.FOLLOW,
                                null)),
                        findings);
                // A server that could not be a source can still be read.
                if (plans.isEmpty()) {
                    throw findings.problems().get(findings.problems().size() - 1);
                }
                TablePlan here = plans.get(0);
                int[] places = wanted.stream()
                        .mapToInt(here.output().columnNames()::indexOf)
                        .toArray();
                reader.readAll(here, row -> rows.accept(table, row.select(places)));
            }
        }
    }

    /** A source's table that happens to be empty would otherwise become a drill's. */
    private void requireFit(Scope scope) {
        try (SourceAdmin source = block.sourceEngine().openAdmin();
                DatabaseAdmin target = targetEngine().openAdmin()) {
            TargetGuard guard = new TargetGuard(target, endpoint, name);
            guard.requireApartFrom(source, scope, ErrorCode.BAD_COMMAND);
            guard.requireIdle(ErrorCode.NAME_IN_USE);
        }
    }

    /** The tables of an earlier drill get the columns that have come since, or go if they have changed otherwise. */
    private void prepare(Scope scope) {
        Progress earlier;
        ScopeDefinition made;
        try (DatabaseAdmin admin = targetEngine().openAdmin()) {
            earlier = admin.progress().orElse(null);
            if (earlier == null) {
                return;
            }
            made = ScopeDefinition.parse(earlier.definition());
            Findings findings = new Findings();
            admin.check(scope.only(table -> !made.hasPlaced(table)), true, findings);
            findings.throwFirstProblem();
        }
        Scope unchanged = scope.only(
                table -> made.hasPlaced(table) && made.differenceFrom(table).isEmpty());
        try (TargetSession session = targetEngine().openSession(unchanged, earlier.lineage())) {
            session.reshape(earlier.epoch(), unchanged);
        }
    }

    private TargetEngine targetEngine() {
        return Engines.target(new TargetSettings(endpoint, name, Map.of(), Replacement.NONE, OnDrop.DROP));
    }
}
