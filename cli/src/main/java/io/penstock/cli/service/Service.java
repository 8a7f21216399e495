package io.penstock.cli.service;

import io.penstock.cli.common.Repeater;
import io.penstock.cli.service.StatusServer.Reply;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.plan.Preflight;
import io.penstock.job.run.RunView;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Serves the health, the metrics and the page of a run. A request only reads what is known already, so it never waits for a database. */
public final class Service implements AutoCloseable {
    private final Pipeline pipeline;
    private final Supplier<RunView> run;
    private final LagHistory lags = new LagHistory();
    private final StatusServer server;
    private final Repeater sampler;
    private volatile @Nullable Started started;

    private record Started(List<Preflight.Part> parts, Probes probes) {}

    public Service(String address, Pipeline pipeline, Supplier<RunView> run) {
        this.pipeline = pipeline;
        this.run = run;
        StatusPage page = new StatusPage();
        this.server = new StatusServer(
                address,
                Map.of(
                        "/", () -> new Reply(200, "text/html; charset=utf-8", page.of(now(), lags.samples())),
                        "/health", this::health,
                        "/metrics", () -> new Reply(200, MetricsText.CONTENT_TYPE, MetricsText.of(now()))));
        this.sampler = new Repeater("penstock-lag", LagHistory.STEP, LagHistory.STEP, () -> lags.add(now()));
    }

    public String url() {
        return server.url();
    }

    /** The checks before the start have passed, so the servers are worth asking. */
    public void starting(Preflight preflight) {
        started = new Started(
                preflight.parts(),
                new Probes(
                        pipeline,
                        preflight.parts().stream().map(Preflight.Part::block).toList()));
    }

    private Reply health() {
        List<String> problems = now().problems();
        return problems.isEmpty() ? Reply.text(200, "ok") : Reply.text(503, String.join("\n", problems));
    }

    private Situation now() {
        Started job = started;
        return job == null
                ? new Situation(pipeline, run.get(), List.of())
                : Situation.of(pipeline, run.get(), job.parts(), job.probes());
    }

    @Override
    public void close() {
        server.close();
        sampler.close();
        Optional.ofNullable(started).ifPresent(job -> job.probes().close());
    }
}
