package io.penstock.tests.support;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.penstock.job.guard.Consent;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.pipeline.PipelineFile;
import io.penstock.job.plan.StartOptions;
import io.penstock.job.run.RunListener;
import io.penstock.job.run.embedded.Runner;
import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Phase;
import io.penstock.model.position.Position;
import io.penstock.sinks.engine.Progress;
import io.penstock.sources.engine.SourceEngine;
import io.penstock.sources.engine.admin.SourceAdmin;
import io.penstock.tests.servers.Folders;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.snakeyaml.engine.v2.api.LoadSettings;

/** A pipeline between two test databases, which runs on a MiniCluster in this JVM. */
public final class Sync implements AutoCloseable {
    private static final AtomicInteger COUNT = new AtomicInteger();

    private static final Map<String, String> SHORT_TIMERS = Map.of(
            "execution.checkpointing.interval",
            "500 ms",
            "penstock.timing.heartbeat",
            "200 ms",
            "penstock.timing.table-watch",
            "1 s",
            "penstock.timing.retry",
            "200 ms");

    private final TestDatabase source;
    private final TestDatabase target;
    private final String name;
    private final Path folder = Folders.createTemporary("penstock test ");
    private final Map<String, Object> tables = new LinkedHashMap<>();
    private final Map<String, Object> flink = new LinkedHashMap<>(SHORT_TIMERS);
    private final List<PenstockException> retries = new CopyOnWriteArrayList<>();
    private final List<String> unsynced = new CopyOnWriteArrayList<>();
    private final Map<String, Object> sourceSettings = new LinkedHashMap<>();
    private final Map<String, Object> targetSettings = new LinkedHashMap<>();
    private final Map<String, Object> backup = new LinkedHashMap<>();
    private final Map<String, Object> masking = new LinkedHashMap<>();
    private String sourceUrl;
    private String targetUrl;

    private long earlierEpoch;
    private Runner runner;
    private FutureTask<Void> job;
    private volatile Progress progress;
    private volatile String obstacle;

    public Sync(TestDatabase source, TestDatabase target) {
        this(source, target, "test-" + COUNT.incrementAndGet());
    }

    public Sync(TestDatabase source, TestDatabase target, String name) {
        this.name = name;
        this.source = source;
        this.target = target;
        this.sourceUrl = source.urlWithoutTls();
        this.targetUrl = target.urlWithoutTls();
    }

    /** The same pipeline, with a state directory of its own. */
    public Sync rival() {
        Sync rival = new Sync(source, target, name).urls(sourceUrl, targetUrl);
        rival.tables.putAll(tables);
        rival.backup.putAll(backup);
        rival.masking.putAll(masking);
        return rival;
    }

    public Sync wholeTable(String table) {
        return table(table, Map.of());
    }

    /** A null filter takes the whole table. */
    public Sync table(String table, String where) {
        return table(table, where == null ? Map.of() : Map.of("where", where));
    }

    public Sync table(String table, Map<String, ?> settings) {
        tables.put(table, settings);
        return this;
    }

    /** Adds entries as they are written under {@code tables} in a pipeline file. */
    public Sync tables(String yaml) {
        ((Map<?, ?>) new org.snakeyaml.engine.v2.api.Load(LoadSettings.builder().build()).loadFromString(yaml))
                .forEach((table, entry) -> tables.put((String) table, entry));
        return this;
    }

    public Sync maskKey(String key) {
        masking.put("key", key);
        return this;
    }

    public Sync without(String table) {
        tables.remove(table);
        return this;
    }

    /** Has the job stop where it would copy a table again. */
    public Sync stoppingAtDdl() {
        return onSource("schema-changes", "stop");
    }

    public Sync flink(String key, Object value) {
        flink.put(key, value);
        return this;
    }

    public Sync onSource(String key, Object value) {
        sourceSettings.put(key, value);
        return this;
    }

    public Sync onTarget(String key, Object value) {
        targetSettings.put(key, value);
        return this;
    }

    /** In a folder beside the pipeline file, unless a path is given too. */
    public Sync backup(Map<String, ?> settings) {
        backup.putIfAbsent("path", folder.resolve("backup").toString());
        backup.putAll(settings);
        return this;
    }

    public Sync backupEvery(int changes) {
        return backup(Map.of("rollover", Map.of("max-changes", changes)));
    }

    public Sync withoutBackup() {
        backup.clear();
        return this;
    }

    public Sync withoutTarget() {
        return urls(sourceUrl, null);
    }

    public String backupPath() {
        return (String) backup.get("path");
    }

    public Sync parallelism(int parallelism) {
        return flink("parallelism.default", parallelism);
    }

    /** The copy still takes the checkpoints that it needs. A crash then replays everything since. */
    public Sync withoutPeriodicCheckpoints() {
        return flink("execution.checkpointing.interval", "1000 h");
    }

    /** With the URLs as a user would give them, which prefer TLS. */
    public Sync overTls() {
        return urls(source.url(), target.url());
    }

    public Sync urls(String newSourceUrl, String newTargetUrl) {
        sourceUrl = newSourceUrl;
        targetUrl = newTargetUrl;
        return this;
    }

    public String name() {
        return name;
    }

    public Path stateDirectory() {
        return folder.resolve(".penstock").resolve(name);
    }

    /** Writes the pipeline file, as JSON, and returns its path. */
    public Path file() {
        source.announceTables();
        sourceSettings.put("url", sourceUrl);
        targetSettings.put("url", targetUrl);
        Map<String, Object> keys =
                new LinkedHashMap<>(Map.of("name", name, "source", sourceSettings, "tables", tables, "flink", flink));
        if (targetUrl != null) {
            keys.put("target", targetSettings);
        }
        if (!backup.isEmpty()) {
            keys.put("backup", backup);
        }
        if (!masking.isEmpty()) {
            keys.put("masking", masking);
        }
        try {
            return Folders.write(
                    folder.resolve("pipeline.yaml"),
                    new ObjectMapper().writerWithDefaultPrettyPrinter().writeValueAsString(keys));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Pipeline pipeline() {
        return PipelineFile.read(file());
    }

    public Sync start() {
        return start(new StateDirectory(stateDirectory()), null);
    }

    public Sync start(StateDirectory state, Path savepoint) {
        // Until this run has taken over, a target that is ahead says nothing of the backup, nor of an edit.
        earlierEpoch = progress == null ? earlierEpoch : progress.epoch();
        return launch(state, started -> started.run(savepoint, false));
    }

    public Sync start(StartOptions intent) {
        earlierEpoch = progress == null ? earlierEpoch : progress.epoch();
        return launch(new StateDirectory(stateDirectory()), started -> started.run(null, intent, false));
    }

    public Sync startReplacing() {
        earlierEpoch = 0;
        return launch(new StateDirectory(stateDirectory()), started -> started.run(null, replacing(true), false));
    }

    /** Without a name, every table is copied again from a new position. */
    public Sync startRecopying(String... names) {
        return start(new StartOptions(Consent.NONE, false, names.length == 0, List.of(names)));
    }

    public Sync startFromBackup(boolean replace) {
        earlierEpoch = 0;
        return launch(
                new StateDirectory(stateDirectory()), started -> started.runFromBackup(replacing(replace), false));
    }

    private static StartOptions replacing(boolean replace) {
        return new StartOptions(replace ? Consent.REPLACE : Consent.NONE, false, false, List.of());
    }

    private interface Run {
        void on(Runner runner) throws InterruptedException;
    }

    private Sync launch(StateDirectory state, Run run) {
        progress = null;
        Runner started = new Runner(pipeline(), state, new RunListener() {
            @Override
            public void progress(Progress newest) {
                progress = newest;
            }

            @Override
            public Duration interval(boolean steady) {
                return Duration.ofMillis(100);
            }

            @Override
            public void waiting(String newObstacle) {
                obstacle = newObstacle;
            }

            @Override
            public void retrying(PenstockException failure) {
                retries.add(failure);
            }

            @Override
            public void unsynced(String scope, String sentence) {
                unsynced.add(sentence);
            }
        });
        runner = started;
        job = new FutureTask<>(() -> {
            run.on(started);
            return null;
        });
        new Thread(job, name).start();
        return this;
    }

    /** Waits until the target is live and has everything committed so far. */
    public Sync catchUp() {
        SourceEngine engine = pipeline().sourceEngine();
        Position goal;
        try (SourceAdmin admin = engine.openAdmin()) {
            goal = admin.now();
        }
        return awaitProgress(
                "the target catches up",
                seen -> seen.epoch() > earlierEpoch
                        && seen.phase() == Phase.LIVE
                        && engine.positions().parse(seen.position()).contains(goal));
    }

    /** For so many more to begin, and all but the last of them to complete. */
    public Sync awaitCheckpoints(int count) {
        long goal = newestCheckpoint() + count;
        return await("more checkpoints complete", () -> newestCheckpoint() >= goal);
    }

    private long newestCheckpoint() {
        return Arrays.stream(stateDirectory().toFile().listFiles())
                .flatMap(run ->
                        Stream.ofNullable(new File(run, "checkpoints").list()).flatMap(Arrays::stream))
                .filter(folder -> folder.startsWith("chk-"))
                .mapToLong(folder -> Long.parseLong(folder.substring("chk-".length())))
                .max()
                .orElse(0);
    }

    public Sync awaitProgress(String what, Predicate<Progress> condition) {
        return await(what, () -> progress != null && condition.test(progress));
    }

    /** Fails at once, with the job's own error, if the job ends first. */
    public Sync await(String what, Callable<Boolean> condition) {
        Wait.until(what, () -> {
            if (job.isDone()) {
                job.get();
                throw new AssertionError("The job stopped before " + what);
            }
            return condition.call();
        });
        return this;
    }

    public boolean hasEnded() {
        return job.isDone();
    }

    public Progress progress() {
        return progress;
    }

    public String obstacle() {
        return obstacle;
    }

    public List<String> unsynced() {
        return List.copyOf(unsynced);
    }

    public List<PenstockException> retries() {
        return List.copyOf(retries);
    }

    /** Takes one with the command, while the job goes on, and returns its path. */
    public String savepoint() {
        Cli.Result taken = Cli.runHere("savepoint", file());
        assertThat(taken.exitCode()).as(taken.output()).isZero();
        return taken.output().lines().findFirst().orElseThrow().replace("Took the savepoint ", "");
    }

    /** Stops with a savepoint. */
    public Sync stop() {
        runner.stop();
        assertThat(awaitEnd()).isNull();
        return this;
    }

    /** Leaves only the newest checkpoint. The operators are still closed, so a test of what a kill leaves needs {@link Cli}. */
    public Sync crash() {
        runner.abort();
        assertThat(awaitEnd()).isNull();
        return this;
    }

    /** Waits for the job to fail once, without a restart, and checks why. */
    public PenstockException assertRefuses(ErrorCode code, String... words) {
        int retriesBefore = retries.size();
        PenstockException failure = awaitEnd();
        assertThat(failure).as("the job's failure").isNotNull();
        assertThat(failure.sentence()).startsWith(code + ": ").contains(words.length == 0 ? new String[] {""} : words);
        assertThat(retries).hasSize(retriesBefore);
        return failure;
    }

    public void assertTargetEqualsSource() {
        assertEqualsSource(target);
    }

    public void assertEqualsSource(TestDatabase copy) {
        tables.keySet()
                .forEach(table -> assertThat(difference(expectedRows(table, "*"), copy, table))
                        .as(table)
                        .isEmpty());
    }

    /** What the source's own SELECT … WHERE gives for each table that is named, whatever the order of its columns. */
    public Map<String, TableContents> contents() {
        Map<String, TableContents> contents = new TreeMap<>();
        tables.keySet().stream()
                .filter(table -> !table.contains("*"))
                .forEach(table -> contents.put(table, TableContents.of(source, table, filterOf(table))));
        return contents;
    }

    public String filterOf(String table) {
        return Objects.toString(((Map<?, ?>) tables.get(table)).get("where"), "1 = 1");
    }

    /** The source's rows, by table. */
    public Map<String, List<String>> snapshot() {
        return tables.keySet().stream().collect(Collectors.toMap(table -> table, table -> expectedRows(table, "*")));
    }

    /** The rows that the source's own SELECT … WHERE gives. */
    public List<String> expectedRows(String table, String columns) {
        return source.rows(table, columns, filterOf(table));
    }

    /** The first few rows that are missing from the target or extra in it. */
    public List<String> difference(String table, String columns) {
        return difference(expectedRows(table, columns), target, table);
    }

    public static List<String> difference(List<String> expected, TestDatabase copy, String table) {
        List<String> actual = copy.rows(table, "*", "1 = 1");
        Stream<String> counts = expected.size() == actual.size()
                ? Stream.empty()
                : Stream.of("%d rows, not %d".formatted(actual.size(), expected.size()));
        return Stream.of(counts, without(expected, actual, "missing "), without(actual, expected, "extra "))
                .flatMap(lines -> lines)
                .toList();
    }

    @Override
    public void close() {
        if (job != null) {
            runner.abort();
            awaitEnd();
        }
        Folders.delete(folder);
    }

    private static Stream<String> without(List<String> rows, List<String> others, String label) {
        Set<String> known = new HashSet<>(others);
        return rows.stream()
                .filter(row -> !known.contains(row))
                .limit(5)
                .map(row -> label + row.substring(0, Math.min(200, row.length())));
    }

    private PenstockException awaitEnd() {
        try {
            job.get(Wait.LIMIT.toSeconds(), TimeUnit.SECONDS);
            return null;
        } catch (ExecutionException e) {
            return PenstockException.findIn(e).orElseThrow(() -> new AssertionError(e));
        } catch (InterruptedException | TimeoutException e) {
            throw new AssertionError("The job did not end", e);
        }
    }
}
