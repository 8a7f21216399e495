package io.penstock.job.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.penstock.model.error.Counts;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.time.Deadline;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** The few calls of Flink's REST API that the commands need. Embedded Flink answers them as a cluster does. */
public final class FlinkRest {
    private static final Duration ANSWER_WAIT = Duration.ofSeconds(30);
    /** A barrier waits for a whole source transaction. */
    private static final Duration OPERATION_WAIT = Duration.ofHours(6);

    private static final ObjectMapper JSON = new ObjectMapper();

    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(ANSWER_WAIT)
            .build();
    private final URI address;

    /** The address may hold a login, as embedded Flink's does. */
    public FlinkRest(URI address) {
        this.address = address;
    }

    /** The header's value for a user and a password with a colon between them. */
    public static String authorization(String login) {
        return "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8));
    }

    /** The id of the one job with that name which has not ended. */
    public String findJob(String name) {
        List<JsonNode> jobs = jobsCalled(name);
        if (jobs.size() != 1) {
            throw new PenstockException(
                    ErrorCode.NOT_RUNNING,
                    "Cannot find the job: %s has %s called \"%s\". Start the pipeline there, once."
                            .formatted(this, Counts.of(jobs.size(), "running job"), name));
        }
        return jobs.get(0).path("jid").asText();
    }

    public boolean runs(String name) {
        return !jobsCalled(name).isEmpty();
    }

    /** Stops the job with a savepoint, and returns its location. The job is not drained, so it can be resumed. */
    public String stop(String job, @Nullable String directory) {
        Map<String, String> request = new HashMap<>(Map.of("formatType", "NATIVE"));
        Optional.ofNullable(directory).ifPresent(given -> request.put("targetDirectory", given));
        return await("stop the job", "jobs/%s/savepoints".formatted(job), call("jobs/%s/stop".formatted(job), request))
                .path("location")
                .asText();
    }

    /** Returns its location. Without a directory, it goes to the cluster's default one. */
    public String savepoint(String job, @Nullable String directory) {
        Map<String, String> request = new HashMap<>(Map.of("formatType", "NATIVE"));
        Optional.ofNullable(directory).ifPresent(given -> request.put("target-directory", given));
        return operation("take a savepoint", "jobs/%s/savepoints".formatted(job), request)
                .path("location")
                .asText();
    }

    /** Returns once it is complete. */
    void checkpoint(String job) {
        operation("take a checkpoint", "jobs/%s/checkpoints".formatted(job), Map.of());
    }

    /** Hands a serialized request to the coordinator of the operator with that uid, and returns its serialized answer. */
    byte[] coordinate(String job, String operator, byte[] request) {
        Map<String, String> body =
                Map.of("serializedCoordinationRequest", Base64.getEncoder().encodeToString(request));
        return Base64.getDecoder()
                .decode(call("jobs/%s/coordinators/%s".formatted(job, operator), body)
                        .path("serializedCoordinationResult")
                        .asText());
    }

    public void dispose(String savepoint) {
        operation("delete the savepoint " + savepoint, "savepoint-disposal", Map.of("savepoint-path", savepoint));
    }

    public JsonNode get(String path) {
        return call(path, null);
    }

    /** Leaves out the login that the address may hold. */
    @Override
    public String toString() {
        return "Flink at " + address.getHost() + (address.getPort() < 0 ? "" : ":" + address.getPort());
    }

    private List<JsonNode> jobsCalled(String name) {
        return StreamSupport.stream(call("jobs/overview", null).path("jobs").spliterator(), false)
                .filter(job -> job.path("name").asText().equals(name)
                        && !Set.of("FINISHED", "CANCELED", "FAILED", "SUSPENDED")
                                .contains(job.path("state").asText()))
                .toList();
    }

    private JsonNode operation(String what, String path, Map<String, String> request) {
        return await(what, path, call(path, request));
    }

    private JsonNode await(String what, String path, JsonNode accepted) {
        String status = path + "/" + accepted.path("request-id").asText();
        Deadline deadline = Deadline.after(OPERATION_WAIT);
        while (deadline.pause()) {
            JsonNode answer = call(status, null);
            if (answer.at("/operation/failure-cause").isObject()) {
                throw new PenstockException(
                        ErrorCode.UNREACHABLE,
                        "Cannot %s: %s says %s. Try again once the job is running."
                                .formatted(
                                        what,
                                        this,
                                        cause(answer.at("/operation/failure-cause/stack-trace")
                                                .asText())));
            } else if (answer.at("/status/id").asText().equals("COMPLETED")) {
                return answer.path("operation");
            }
        }
        throw new PenstockException(
                ErrorCode.UNREACHABLE,
                "Cannot %s: %s has not finished it in %d hours. See its logs."
                        .formatted(what, this, OPERATION_WAIT.toHours()));
    }

    private JsonNode call(String path, @Nullable Map<String, String> body) {
        try {
            HttpRequest.Builder request = HttpRequest.newBuilder(
                            URI.create(address.toString().replaceFirst("/*\\z", "/") + path))
                    .timeout(ANSWER_WAIT);
            if (address.getUserInfo() != null) {
                request.header("Authorization", authorization(address.getUserInfo()));
            }
            if (body != null) {
                request.header("Content-Type", "application/json")
                        .POST(HttpRequest.BodyPublishers.ofByteArray(JSON.writeValueAsBytes(body)));
            }
            HttpResponse<byte[]> response = http.send(request.build(), HttpResponse.BodyHandlers.ofByteArray());
            JsonNode answer = JSON.readTree(response.body());
            if (response.statusCode() / 100 != 2) {
                throw new PenstockException(
                        response.statusCode() / 100 == 5 ? ErrorCode.UNREACHABLE : ErrorCode.BAD_COMMAND,
                        "Cannot use %s: it answers %d, %s. Check --cluster and --savepoint-dir."
                                .formatted(
                                        this,
                                        response.statusCode(),
                                        cause(answer.at("/errors/0").asText())));
            }
            return answer;
        } catch (IOException e) {
            throw new PenstockException(
                    ErrorCode.UNREACHABLE,
                    "Cannot reach the REST API of %s (%s). Check that it runs, and --cluster."
                            .formatted(this, e.getClass().getSimpleName()),
                    e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new PenstockException(ErrorCode.UNREACHABLE, "Interrupted while waiting for %s.".formatted(this), e);
        }
    }

    /** The last cause in a stack trace, without its class. */
    private static String cause(String stackTrace) {
        return stackTrace
                .lines()
                .filter(line -> !line.isBlank() && !line.startsWith("\t"))
                .reduce("nothing more", (earlier, later) -> later)
                .replaceFirst("^(Caused by: )?([\\w.$]+: )+", "")
                .replaceFirst("\\.\\z", "");
    }
}
