package io.penstock.cli.status;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.penstock.job.flink.FlinkRest;
import io.penstock.job.flink.ScopeControl;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.time.Deadline;
import io.penstock.model.time.WaitMeter;
import io.penstock.sinks.control.ScopeStatus;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.StreamSupport;

/** Asks Flink about a job. That works while the job hangs on any of its servers, since it needs none of them. */
final class JobMonitor {
    private static final Pattern SENTENCE = Pattern.compile("\\b(%s): .+"
            .formatted(Arrays.stream(ErrorCode.values()).map(ErrorCode::name).collect(joining("|"))));

    /** Flink gathers metrics only when it is asked, and meanwhile answers with what it had. */
    private static final Duration GATHERING = Duration.ofMillis(300);

    private static final int MAX_GATHERINGS = 10;

    private final FlinkRest flink;

    JobMonitor(FlinkRest flink) {
        this.flink = flink;
    }

    /** Looks at the job of that name which has not ended, or else at the newest. */
    JobView view(String name) {
        JsonNode job = StreamSupport.stream(
                        flink.get("jobs/overview").path("jobs").spliterator(), false)
                .filter(any -> any.path("name").asText().equals(name))
                .max(Comparator.comparing((JsonNode any) -> any.path("end-time").asLong() < 0)
                        .thenComparingLong(any -> any.path("start-time").asLong()))
                .orElse(null);
        if (job == null) {
            return JobView.of(JobView.State.STOPPED);
        }
        String path = "jobs/" + job.path("jid").asText();
        JobView.State state = switch (job.path("state").asText()) {
            case "RUNNING" -> JobView.State.RUNNING;
            case "FAILING", "FAILED" -> JobView.State.FAILED;
            case "CANCELLING", "CANCELED", "FINISHED", "SUSPENDED" -> JobView.State.STOPPED;
            default -> JobView.State.RESTARTING;
        };
        JsonNode error = flink.get(path + "/exceptions?maxExceptions=1").at("/exceptionHistory/entries/0");
        return new JobView(
                state,
                error.isMissingNode() ? null : sentence(error.path("stacktrace").asText()),
                error.isMissingNode()
                        ? null
                        : Instant.ofEpochMilli(error.path("timestamp").asLong()),
                state == JobView.State.RUNNING ? waits(path) : Map.of(),
                state == JobView.State.RUNNING ? scopes(job.path("jid").asText()) : List.of());
    }

    /** The rest of the view is worth having without the scopes. */
    private List<ScopeStatus> scopes(String job) {
        try {
            return new ScopeControl(flink, job).look();
        } catch (PenstockException unanswered) {
            return List.of();
        }
    }

    private Map<WaitMeter.Party, JobView.Wait> waits(String job) {
        List<String> vertices = StreamSupport.stream(
                        flink.get(job).path("vertices").spliterator(), false)
                .map(vertex -> "%s/vertices/%s/subtasks/metrics"
                        .formatted(job, vertex.path("id").asText()))
                .toList();
        Map<String, Long> gauges = new HashMap<>();
        for (int round = 0; round < MAX_GATHERINGS && gauges.isEmpty() && !vertices.isEmpty(); round++) {
            flink.get(vertices.get(0));
            Deadline.rest(GATHERING);
            vertices.forEach(vertex -> read(vertex, gauges));
        }
        return JobView.waitsIn(gauges, "");
    }

    private void read(String vertex, Map<String, Long> gauges) {
        String ids = flink.get(vertex).findValuesAsText("id").stream()
                .filter(id -> id.endsWith(WaitMeter.MILLIS) || id.endsWith(WaitMeter.PERCENT))
                .map(id -> URLEncoder.encode(id, UTF_8))
                .collect(joining(","));
        if (!ids.isEmpty()) {
            for (JsonNode gauge : flink.get(vertex + "?agg=max&get=" + ids)) {
                String id = gauge.path("id").asText();
                gauges.merge(
                        id.substring(id.lastIndexOf('.') + 1), gauge.path("max").asLong(), Math::max);
            }
        }
    }

    private static String sentence(String stackTrace) {
        Matcher ours = SENTENCE.matcher(stackTrace);
        return ours.find() ? ours.group() : stackTrace.lines().findFirst().orElse("");
    }
}
