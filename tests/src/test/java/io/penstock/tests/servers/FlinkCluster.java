package io.penstock.tests.servers;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Wait;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A standalone cluster of a stock Flink, in processes of its own that Flink's own scripts start. */
public final class FlinkCluster implements AutoCloseable {
    private static final String TASK_MANAGER = "taskmanager-";
    private static final int REST_TIMEOUT_MILLIS = 60_000;

    private final FlinkSite site;
    private final Daemon jobManager;
    private final List<Daemon> taskManagers = new CopyOnWriteArrayList<>();
    private final AtomicInteger clients = new AtomicInteger();

    private FlinkCluster(FlinkSite site, String script, List<String> arguments) {
        this.site = site;
        this.jobManager = daemon("jobmanager", script, arguments);
        Runtime.getRuntime().addShutdownHook(new Thread(this::close, "close-flink"));
    }

    /** Each TaskManager has two slots. The environment is that of every process, and of the client. */
    public static FlinkCluster session(Map<String, String> options, Map<String, String> environment, int taskManagers) {
        return new FlinkCluster(new FlinkSite(options, environment), "jobmanager.sh", List.of()).start(taskManagers);
    }

    /**
     * Application mode, with the jar in usrlib and one TaskManager. The cluster outlives its job, so that a test can ask
     * how it ended, unless the options set {@code execution.shutdown-on-application-finish}.
     */
    public static FlinkCluster application(
            Map<String, String> options, Map<String, String> environment, String... programArguments) {
        Map<String, String> all = new HashMap<>(Map.of("execution.shutdown-on-application-finish", "false"));
        all.putAll(options);
        FlinkSite site = new FlinkSite(all, environment);
        site.addUserJar(jar());
        List<String> arguments = new ArrayList<>(List.of("--job-classname", "io.penstock.job.Main"));
        arguments.addAll(List.of(programArguments));
        return new FlinkCluster(site, "standalone-job.sh", arguments).start(1);
    }

    public static Path jar() {
        return Cli.HOME.resolve("release/target/penstock.jar");
    }

    public static Path sqlJar() {
        return Cli.HOME.resolve("release/target/penstock-sql.jar");
    }

    /** Runs {@code bin/flink} to its end. */
    public Cli.Result flink(Object... arguments) {
        return runClient("flink", arguments);
    }

    /** Runs {@code bin/sql-client.sh} to its end. */
    public Cli.Result sqlClient(Object... arguments) {
        site.addLibrary(FlinkDistribution.sqlGateway());
        return runClient("sql-client.sh", arguments);
    }

    private Cli.Result runClient(String script, Object... arguments) {
        Map<String, String> environment = new HashMap<>(site.environment());
        // It names the client's log, which each run would otherwise overwrite.
        environment.put("FLINK_IDENT_STRING", String.valueOf(clients.incrementAndGet()));
        try (Cli client = Cli.startProgram(site.script(script), environment, arguments)) {
            return client.awaitExit();
        }
    }

    public URI rest() {
        return site.rest();
    }

    /** Throws unless the answer is a success. */
    public JsonNode get(String restPath) {
        try {
            URLConnection connection =
                    rest().resolve("/").resolve(restPath).toURL().openConnection();
            connection.setConnectTimeout(REST_TIMEOUT_MILLIS);
            connection.setReadTimeout(REST_TIMEOUT_MILLIS);
            try (InputStream body = connection.getInputStream()) {
                return new ObjectMapper().readTree(body);
            }
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot get " + restPath, e);
        }
    }

    /** Sends SIGKILL. The index is not used again. */
    public void killTaskManager(int index) {
        taskManagers.get(index).close();
    }

    /** Starts one more, with the next index, and waits until it has joined. */
    public void startTaskManager() {
        awaitTaskManager(launchTaskManager());
    }

    /** Waits until a task of the job runs, and returns the index of its TaskManager. */
    public int busyTaskManager(String jobId) {
        String id = Wait.patiently("a task of the job runs").until(() -> findBusy(jobId), Objects::nonNull);
        return Integer.parseInt(id.substring(TASK_MANAGER.length()));
    }

    public long jobManagerPid() {
        return jobManager.pid();
    }

    public long taskManagerPid(int index) {
        return taskManagers.get(index).pid();
    }

    /** All that the processes have printed or logged, and the log of each client. */
    public String logs() {
        Stream<Path> clientLogs = Folders.list(site.logFolder()).stream()
                .filter(file -> file.getFileName().toString().contains("-client-"));
        return Stream.concat(Folders.list(folder()).stream(), clientLogs)
                .filter(file -> file.toString().endsWith(".log"))
                .map(file -> "==> %s%n%s".formatted(file.getFileName(), Folders.read(file)))
                .collect(Collectors.joining());
    }

    public Path folder() {
        return site.folder();
    }

    @Override
    public synchronized void close() {
        taskManagers.forEach(Daemon::close);
        jobManager.close();
        Folders.delete(folder());
    }

    private FlinkCluster start(int taskManagerCount) {
        try {
            jobManager.start();
            for (int i = 0; i < taskManagerCount; i++) {
                launchTaskManager();
            }
            jobManager.retry("the REST port", () -> get("/overview"));
            for (int i = 0; i < taskManagerCount; i++) {
                awaitTaskManager(i);
            }
            return this;
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    private synchronized int launchTaskManager() {
        int index = taskManagers.size();
        String id = TASK_MANAGER + index;
        taskManagers.add(daemon(id, "taskmanager.sh", List.of("-D", "taskmanager.resource-id=" + id)));
        taskManagers.get(index).start();
        return index;
    }

    private void awaitTaskManager(int index) {
        String id = TASK_MANAGER + index;
        taskManagers
                .get(index)
                .retry(
                        "joining the cluster",
                        () -> assertThat(get("/taskmanagers").findValuesAsText("id"))
                                .contains(id));
    }

    private String findBusy(String jobId) {
        for (JsonNode vertex : get("/jobs/" + jobId).path("vertices")) {
            String path =
                    "/jobs/%s/vertices/%s".formatted(jobId, vertex.path("id").asText());
            for (JsonNode subtask : get(path).path("subtasks")) {
                if (subtask.path("status").asText().equals("RUNNING")) {
                    return subtask.path("taskmanager-id").asText();
                }
            }
        }
        return null;
    }

    /** In the foreground a script becomes its JVM, so a kill reaches that. */
    private Daemon daemon(String name, String script, List<String> arguments) {
        List<String> command = new ArrayList<>(List.of(site.script(script).toString(), "start-foreground"));
        command.addAll(arguments);
        ProcessBuilder builder = new ProcessBuilder(command).directory(folder().toFile());
        builder.environment().putAll(site.environment());
        builder.environment().put("FLINK_IDENT_STRING", name);
        return new Daemon(name, builder, folder());
    }
}
