package io.penstock.job.embedded;

import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.util.FileUtils;
import org.jspecify.annotations.Nullable;

/**
 * Where a pipeline keeps its checkpoints, savepoints and log. Each run writes into a folder of its own, numbered
 * upwards, and its first checkpoint is whole in itself; once that exists, the earlier folders can go.
 */
public final class StateDirectory {
    private static final Pattern RUN = Pattern.compile("run-(\\d{1,9})");
    private static final String METADATA = "_metadata";
    private static final int METADATA_DEPTH = 3;

    private final Path root;

    public StateDirectory(Path root) {
        this.root = root.toAbsolutePath().normalize();
    }

    /** Held by the one process that may use the directory. */
    public interface Lock extends AutoCloseable {
        @Override
        void close();
    }

    public Path root() {
        return root;
    }

    public Path log() {
        return root.resolve("penstock.log");
    }

    /** For those that are taken while the job runs. They are never resumed from unasked, and never deleted with a run. */
    public Path savepoints() {
        return root.resolve("savepoints");
    }

    /** Of the embedded Flink, while its job runs. */
    public Optional<URI> restAddress() {
        return io(() -> {
            if (!Files.exists(restFile())) {
                return Optional.empty();
            }
            // A killed job leaves the file, and another program may have its port by now.
            String[] addressAndProcess = Files.readString(restFile()).split(" ", -1);
            return ProcessHandle.of(Long.parseLong(addressAndProcess[1]))
                    .map(alive -> URI.create(addressAndProcess[0]));
        });
    }

    /** Null says that there is none any more. */
    void noteRestAddress(@Nullable URI address) {
        io(() -> Files.deleteIfExists(stopFile()));
        io(() -> address == null
                ? Files.deleteIfExists(restFile())
                : Files.move(
                        Files.writeString(
                                root.resolve("rest-address.new"),
                                address + " " + ProcessHandle.current().pid()),
                        restFile(),
                        StandardCopyOption.ATOMIC_MOVE));
    }

    /** Asks the running job to stop with a savepoint, as a signal would. A later job takes no notice. */
    public void requestStop() {
        io(() -> Files.writeString(stopFile(), ""));
    }

    boolean isStopRequested() {
        return Files.exists(stopFile());
    }

    private Path stopFile() {
        return root.resolve("stop");
    }

    private Path restFile() {
        return root.resolve("rest-address");
    }

    public boolean exists() {
        return Files.isDirectory(root);
    }

    public Lock lock() {
        return io(() -> {
            FileChannel file = FileChannel.open(
                    Files.createDirectories(root).resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            if (!tryLock(file)) {
                file.close();
                throw new PenstockException(
                        ErrorCode.ALREADY_RUNNING,
                        "Cannot use the state in %s: a running job holds it. Stop that job first.".formatted(root));
            }
            return () -> io(() -> {
                file.close();
                return root;
            });
        });
    }

    /** The newest complete checkpoint or savepoint. */
    public Optional<Path> newestSnapshot() {
        return io(this::runsNewestFirst).stream()
                .flatMap(run -> newestSnapshotIn(run).stream())
                .findFirst();
    }

    Optional<Path> newestSnapshotIn(Path folder) {
        return io(() -> {
            try (Stream<Path> files =
                    Files.find(folder, METADATA_DEPTH, (file, attributes) -> file.endsWith(METADATA))) {
                NavigableMap<Long, Path> snapshots = new TreeMap<>();
                files.map(Path::getParent).forEach(snapshot -> snapshots.put(checkpointId(snapshot), snapshot));
                return Optional.ofNullable(snapshots.lastEntry()).map(Map.Entry::getValue);
            }
        });
    }

    /** Refuses anything but a readable checkpoint or savepoint. */
    private static long checkpointId(Path snapshot) {
        try (DataInputStream in =
                new DataInputStream(new BufferedInputStream(Files.newInputStream(snapshot.resolve(METADATA))))) {
            return Checkpoints.loadCheckpointMetadata(in, StateDirectory.class.getClassLoader(), flinkPath(snapshot))
                    .getCheckpointId();
        } catch (IOException | RuntimeException e) {
            throw new PenstockException(
                    ErrorCode.UNREADABLE_STATE,
                    "Cannot read a checkpoint or savepoint in %s (%s). Put back an intact copy. %s"
                            .formatted(snapshot, e, PenstockException.START_OVER),
                    e);
        }
    }

    /** Flink's paths are not URIs: they take no escapes. */
    public static String flinkPath(Path path) {
        return "file://" + path.toAbsolutePath();
    }

    Path newRun() {
        return io(() -> Files.createDirectory(root.resolve("run-"
                + (runsNewestFirst().stream()
                                .mapToInt(StateDirectory::number)
                                .max()
                                .orElse(0)
                        + 1))));
    }

    /** An empty folder for RocksDB's working files and our spills, without whatever a killed run left there. */
    Path newScratch() {
        return io(() -> {
            FileUtils.deleteDirectory(root.resolve("scratch").toFile());
            return Files.createDirectory(root.resolve("scratch"));
        });
    }

    void dropRunsBefore(Path run) {
        dropRuns(number(run));
    }

    void dropRun(Path run) {
        io(() -> {
            FileUtils.deleteDirectory(run.toFile());
            return run;
        });
    }

    /** Returns whether there was any state. */
    public boolean clear() {
        noteError(null);
        return dropRuns(Integer.MAX_VALUE);
    }

    public Optional<String> lastError() {
        return io(() -> Files.exists(errorFile()) ? Optional.of(Files.readString(errorFile())) : Optional.empty());
    }

    public Optional<Instant> lastErrorTime() {
        return io(() -> Files.exists(errorFile())
                ? Optional.of(Files.getLastModifiedTime(errorFile()).toInstant())
                : Optional.empty());
    }

    /** Whether the last run's process has ended without tidying up, as a killed one does. */
    public boolean wasAbandoned() {
        return Files.exists(restFile()) && restAddress().isEmpty();
    }

    /** Null says that all is well again. */
    public void noteError(@Nullable PenstockException error) {
        io(() -> error == null ? Files.deleteIfExists(errorFile()) : Files.writeString(errorFile(), error.sentence()));
    }

    private Path errorFile() {
        return root.resolve("last-error");
    }

    /** Oldest first, so that a kill in the middle never leaves an older state looking like the newest. */
    private boolean dropRuns(int below) {
        return io(() -> {
            List<Path> runs = new ArrayList<>(runsNewestFirst());
            Collections.reverse(runs);
            runs.removeIf(run -> number(run) >= below);
            for (Path run : runs) {
                FileUtils.deleteDirectory(run.toFile());
            }
            return !runs.isEmpty();
        });
    }

    private List<Path> runsNewestFirst() throws IOException {
        if (!exists()) {
            return List.of();
        }
        try (Stream<Path> children = Files.list(root)) {
            return children.filter(child -> number(child) > 0)
                    .sorted(Comparator.comparingInt(StateDirectory::number).reversed())
                    .toList();
        }
    }

    private static int number(Path run) {
        Matcher name = RUN.matcher(String.valueOf(run.getFileName()));
        return name.matches() ? Integer.parseInt(name.group(1)) : 0;
    }

    private static boolean tryLock(FileChannel file) throws IOException {
        try {
            FileLock lock = file.tryLock();
            return lock != null;
        } catch (OverlappingFileLockException e) {
            return false;
        }
    }

    private interface FileWork<T> {
        T run() throws IOException;
    }

    private <T> T io(FileWork<T> work) {
        try {
            return work.run();
        } catch (IOException e) {
            throw new PenstockException(
                    ErrorCode.UNREACHABLE,
                    "Cannot use the state directory %s (%s). Check its permissions and free space.".formatted(root, e),
                    e);
        }
    }
}
