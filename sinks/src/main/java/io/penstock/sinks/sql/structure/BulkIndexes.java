package io.penstock.sinks.sql.structure;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.model.time.Scheduler;
import io.penstock.model.time.ThreadScheduler;
import io.penstock.sinks.sql.database.BuildStep;
import io.penstock.sinks.sql.database.TargetDatabase;
import io.penstock.sinks.sql.database.WriterNames;
import io.penstock.sinks.sql.ledger.Entry;
import io.penstock.sinks.sql.ledger.Ledger;
import java.sql.SQLException;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Builds the plain indexes of tables that have just been filled, several at a time. It is only a head start: the usual build finds them done, or tries them again. */
record BulkIndexes(Supplier<TargetDatabase> databases, TargetDatabase database, String lineage) {
    /** The ledger must have the comparison's outcome. */
    void build(Comparison comparison, int connections) throws SQLException {
        List<Job> jobs = comparison.pending().stream()
                .filter(job -> connections > 0
                        && job.steps().get(0).kind().isIndex()
                        && job.entry().uses().dependsOn().isEmpty()
                        && !requireNonNull(comparison.after().get(job.key())).owned())
                .toList();
        new Ledger(database)
                .put(jobs.stream()
                        .map(job -> job.entry()
                                .at(requireNonNull(comparison.after().get(job.key()))
                                        .place())
                                .in(Entry.State.PENDING, true))
                        .toList());
        database.commit(Set.of());
        Queue<BuildStep> steps = jobs.stream()
                .map(job -> job.steps().get(0))
                .collect(Collectors.toCollection(ConcurrentLinkedQueue::new));
        try (Scheduler threads = new ThreadScheduler()) {
            Stream.generate(() -> threads.start("penstock-builder", () -> takeFrom(steps)))
                    .limit(Math.min(connections, steps.size()))
                    .toList()
                    .forEach(task -> task.outcome()
                            .exceptionally(triedAgainLater -> false)
                            .join());
        }
    }

    private boolean takeFrom(Queue<BuildStep> steps) {
        TargetDatabase own = databases.get();
        try (Session session = own.session()) {
            session.run("build indexes", () -> {
                own.becomeWriter(WriterNames.ofBuild(lineage));
                for (BuildStep step = steps.poll(); step != null; step = steps.poll()) {
                    BuildStep taken = step;
                    own.stepExecutor().prepareFor(taken);
                    Attempts.refusalOf(own, () -> own.stepExecutor().executeAlone(taken));
                }
            });
        }
        return true;
    }
}
