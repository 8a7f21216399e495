package io.penstock.job.copy;

import static java.util.Objects.requireNonNull;

import io.penstock.job.guard.Consent;
import io.penstock.job.guard.CopyPosition;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.BuildStatus;
import io.penstock.sinks.engine.Refresh;
import io.penstock.sources.engine.OneSnapshot;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** Copies every scope of a file from one snapshot. */
public final class OneOffCopy {
    /** Hears how the copy goes, on the caller's thread. */
    public interface Listener {
        void copying(CopyPlan plan, long rows);

        /** The scope's destinations show these rows from now on. */
        void published(CopyPlan plan, Map<TableName, Long> rows, Instant time);

        void built(CopyPlan plan, BuildStatus status);
    }

    private final Pipeline pipeline;
    private final List<CopyPlan> plans;
    private final Findings findings;

    private OneOffCopy(Pipeline pipeline, List<CopyPlan> plans, Findings findings) {
        this.pipeline = pipeline;
        this.plans = plans;
        this.findings = findings;
    }

    /** Plans the copy, and changes nothing. */
    public static OneOffCopy plan(Pipeline pipeline, Consent consent) {
        Findings findings = new Findings();
        List<CopyPlan> plans = new ArrayList<>();
        try (SourceAdmin source = pipeline.sourceEngine().openAdmin()) {
            for (PipelineScope block : pipeline.scopes()) {
                Findings own = new Findings();
                own.attempt(() -> plans.add(CopyPlan.of(block, source, consent, own)));
                own.notes().forEach(note -> findings.note(block.label() == null ? note : block.label() + ": " + note));
                own.problems().forEach(problem -> findings.problem(block.blame(problem)));
            }
        }
        return new OneOffCopy(pipeline, plans, findings);
    }

    /** Returns the source's estimate of the scope's rows, unless links choose some of them. */
    public OptionalLong estimateRows(CopyPlan plan) {
        List<TablePlan> tables = plan.scope().wanted().tables();
        if (tables.stream().anyMatch(TablePlan::isChosenByLinks)) {
            return OptionalLong.empty();
        }
        try (SourceAdmin source = pipeline.sourceEngine().openAdmin()) {
            return OptionalLong.of(tables.stream()
                    .mapToLong(table -> source.estimateRows(table).orElse(0))
                    .sum());
        }
    }

    public Findings findings() {
        return findings;
    }

    /** Uses that many connections to each target, and to the source if it can share a snapshot. */
    public void run(int connections, Listener listener) throws InterruptedException {
        findings.throwAllProblems();
        Map<CopyPlan, List<Refresh>> destinations = new LinkedHashMap<>();
        try {
            for (CopyPlan plan : plans) {
                List<Refresh> own = new ArrayList<>();
                destinations.put(plan, own);
                plan.destinations().forEach(destination -> own.add(destination.get()));
            }
            Map<CopyPlan, Map<TableName, Long>> rows = new HashMap<>();
            Instant time;
            // The snapshot holds up the source's migrations, so it is taken as late, and ended as early, as can be.
            try (OneSnapshot snapshot = pipeline.sourceEngine().openSnapshot(allTables(), connections)) {
                time = snapshot.time();
                for (CopyPlan plan : plans) {
                    rows.put(
                            plan,
                            new Transfer(plan, snapshot, requireNonNull(destinations.get(plan)), connections)
                                    .run(pipeline.copyRowsPerSecond(), count -> listener.copying(plan, count)));
                }
            }
            String position = positionAt(time);
            destinations.forEach((plan, own) -> {
                Map<TableName, Long> copied = requireNonNull(rows.get(plan));
                long count = copied.values().stream().mapToLong(Long::longValue).sum();
                own.forEach(destination -> destination.publish(position, time, count));
                listener.published(plan, copied, time);
                listener.built(plan, own.get(0).build(connections));
            });
        } catch (PenstockException e) {
            throw e.outdated() == null ? e : changedMeanwhile(e.outdated());
        } finally {
            destinations.values().forEach(own -> own.forEach(Refresh::close));
        }
    }

    private List<TablePlan> allTables() {
        return plans.stream()
                .flatMap(plan -> plan.scope().wanted().tables().stream())
                .toList();
    }

    private String positionAt(Instant time) {
        try (SourceAdmin source = pipeline.sourceEngine().openAdmin()) {
            return CopyPosition.of(source, allTables().get(0), time).text();
        }
    }

    /** A job's remedies are of no use here. */
    private static PenstockException changedMeanwhile(PenstockException.Outdated table) {
        return new PenstockException(
                ErrorCode.SCHEMA_CHANGED,
                "Cannot copy %s: %s. Run again, or run `penstock ... --replace` if the target has rows."
                        .formatted(table.table(), table.reason()));
    }
}
