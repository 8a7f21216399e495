package io.penstock.cli.status;

import io.penstock.job.pipeline.PipelineScope;
import io.penstock.model.position.Phase;
import io.penstock.model.time.Durations;
import io.penstock.sinks.engine.Progress;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a job waits on.
 *
 * @param party source, judge, target, store, or limit for the copy's own
 */
public record Bottleneck(String party, String evidence) {
    static final String SOURCE = "source";
    private static final String TARGET = "target";
    private static final String STORE = "store";
    private static final String FILTER = "judge";

    private static final long MOSTLY_PERCENT = 50;

    /** Returns nothing if the job waits on nothing, or if that cannot be told. */
    public static Optional<Bottleneck> of(PipelineScope block, long copyRowsPerSecond, Observation seen) {
        JobView job = seen.job();
        Optional<Bottleneck> atSource = Optional.ofNullable(seen.source())
                .filter(any -> seen.progress() != null)
                .map(source -> source.status().obstacle())
                .map(obstacle -> new Bottleneck(SOURCE, obstacle));
        return seen.failures().stream()
                .flatMap(failure -> blamed(block, failure.sentence(), "it does not answer").stream())
                .findFirst()
                .or(() -> measured(block, job, JobView.Wait::isStuck)
                        // The source's own word says more than that it is silent.
                        .map(stuck -> stuck.party().equals(SOURCE) ? atSource.orElse(stuck) : stuck))
                .or(() -> atSource)
                .or(() -> seen.isCurrent() ? Optional.empty() : behind(block, copyRowsPerSecond, seen));
    }

    /** Returns the words for people, to whom the evaluation of a filter is a part of the source. */
    public String text() {
        return "the %s: %s".formatted(party.equals(FILTER) ? SOURCE : party, evidence);
    }

    private static Optional<Bottleneck> behind(PipelineScope block, long copyRowsPerSecond, Observation seen) {
        JobView job = seen.job();
        if (job.state() == JobView.State.RESTARTING) {
            return Optional.ofNullable(job.lastError())
                    .flatMap(error -> blamed(block, error, "the job is retrying it"));
        } else if (job.state() != JobView.State.RUNNING) {
            return Optional.empty();
        }
        Progress progress = seen.progress();
        if (progress == null) {
            return Optional.of(
                    new Bottleneck(block.target() == null ? STORE : TARGET, "the job has yet to write to it"));
        }
        boolean limited = progress.phase() == Phase.COPYING && copyRowsPerSecond > 0;
        return measured(block, job, wait -> wait.percent() >= MOSTLY_PERCENT)
                .or(() -> Optional.of(new Bottleneck("limit", "copy-rows-per-second is " + copyRowsPerSecond))
                        .filter(any -> limited))
                .or(() -> Optional.of(new Bottleneck(SOURCE, "no row of the copy has come yet"))
                        .filter(any -> progress.isBlank()));
    }

    private static Optional<Bottleneck> measured(PipelineScope block, JobView job, Predicate<JobView.Wait> counts) {
        return job.waits().entrySet().stream()
                .filter(wait -> counts.test(wait.getValue()))
                .min(Map.Entry.comparingByKey())
                .map(found -> {
                    JobView.Wait wait = found.getValue();
                    String measure = wait.isStuck()
                            ? "no answer for " + Durations.brief(Duration.ofMillis(wait.millis()))
                            : wait.percent() + "% of the job's time";
                    return switch (found.getKey()) {
                        case TARGET -> new Bottleneck(TARGET, measure);
                        case STORE -> new Bottleneck(STORE, measure);
                        case SINKS ->
                            block.target() == null
                                    ? new Bottleneck(STORE, measure)
                                    : new Bottleneck(
                                            TARGET,
                                            measure + (block.backup() == null ? "" : ", from it or from the store"));
                        case JUDGE -> new Bottleneck(FILTER, measure + ", to evaluate a filter");
                        case READ_BACK -> new Bottleneck(SOURCE, measure + ", for rows that are read back");
                        case LINKS ->
                            new Bottleneck(
                                    SOURCE,
                                    measure
                                            + ", for related rows; `penstock check FILE` names any index that a link lacks");
                        case SOURCE -> new Bottleneck(SOURCE, measure);
                    };
                });
    }

    /** Every error names its server. */
    private static Optional<Bottleneck> blamed(PipelineScope block, String error, String evidence) {
        Map<String, @Nullable Object> servers = new LinkedHashMap<>();
        servers.put(TARGET, block.target() == null ? null : block.target().endpoint());
        servers.put(STORE, block.backup() == null ? null : block.backup().location());
        servers.put(SOURCE, block.source());
        // The longest name counts, since one database's name can begin with the other's.
        return servers.entrySet().stream()
                .filter(server -> server.getValue() != null && error.contains(String.valueOf(server.getValue())))
                .max(Comparator.comparingInt(
                        server -> String.valueOf(server.getValue()).length()))
                .map(server -> new Bottleneck(server.getKey(), evidence));
    }
}
