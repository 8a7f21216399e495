package io.penstock.job.run.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.job.pipeline.Pipeline;
import io.penstock.model.access.FileRights;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.FileSystemException;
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
import org.apache.flink.util.FileUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Where a pipeline keeps its checkpoints, savepoints and log. Each run writes into a folder of its own, numbered
 * upwards, and its first checkpoint is whole in itself; once that exists, the earlier folders can go.
 */
public final class StateDirectory {
    private static final Pattern RUN = Pattern.compile("run-(\\d{1,9})");
    private static final Pattern ADDRESS_AND_PROCESS =
            Pattern.compile("(https?://(?:[\\w:-]+@)?[\\w.:\\[\\]-]+) (\\d{1,18})");
    private static final Logger LOG = LoggerFactory.getLogger(StateDirectory.class);

    private static final int METADATA_DEPTH = 3;

    private final Path root;

    public StateDirectory(Path root) {
        this.root = root.toAbsolutePath().normalize();
    }

    /** The one process that may use the directory holds this. */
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

    /** Returns the folder of the savepoints that are taken while the job runs. They are never resumed from unasked, and never deleted with a run. */
    public Path savepoints() {
        return root.resolve("savepoints");
    }

    /** Returns the folder for the mirrors of targets that are streams, and the progress of standard output. They outlast the checkpoints. */
    public Path streams() {
        return root.resolve(Pipeline.STREAMS_FOLDER);
    }

    public void dropStreams() {
        FileUtils.deleteDirectoryQuietly(streams().toFile());
    }

    /** Returns the embedded Flink's address, with its login, while its job runs. */
    public Optional<URI> restAddress() {
        // A killed job leaves the file, and another program may have its port by now. A power cut can leave it empty.
        return readNote(restFile())
                .map(ADDRESS_AND_PROCESS::matcher)
                .filter(Matcher::matches)
                .filter(note -> ProcessHandle.of(Long.parseLong(note.group(2))).isPresent())
                .map(note -> URI.create(note.group(1)));
    }

    /** A null address says that the job has ended. */
    void noteRestAddress(@Nullable URI address) {
        io(() -> Files.deleteIfExists(stopFile()));
        io(() -> address == null
                ? Files.deleteIfExists(restFile())
                : Files.move(
                        FileRights.PRIVATE.write(
                                root.resolve("rest-address.new"),
                                address + " " + ProcessHandle.current().pid()),
                        restFile(),
                        StandardCopyOption.ATOMIC_MOVE));
    }

    /** Returns whether a run is at its checks, which last for as long as a server is away. */
    public boolean isStarting() {
        return readNote(startingFile())
                .filter(process -> process.matches("\\d{1,18}"))
                .flatMap(process -> ProcessHandle.of(Long.parseLong(process)))
                .isPresent();
    }

    void noteStarting(boolean starting) {
        io(() -> starting
                ? FileRights.PRIVATE.write(
                        startingFile(), String.valueOf(ProcessHandle.current().pid()))
                : Files.deleteIfExists(startingFile()));
    }

    private Path startingFile() {
        return root.resolve("starting");
    }

    /** Asks the running job to stop with a savepoint, as a signal would. A later job takes no notice. */
    public void requestStop() {
        io(() -> FileRights.PRIVATE.write(stopFile(), ""));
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
            FileRights.createPrivateDirectories(root);
            FileChannel file = FileChannel.open(lockFile(), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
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

    /** Flink would make the folders again, and go on writing checkpoints that name files which are gone. */
    void requireIntact() {
        if (Files.notExists(lockFile())) {
            throw new PenstockException(
                    ErrorCode.UNREACHABLE,
                    "Cannot go on: the state directory %s was deleted or moved while the job ran. Put it back, or go on from a backup with `penstock run FILE --from-backup`. %s"
                            .formatted(root, PenstockException.START_OVER));
        }
    }

    private Path lockFile() {
        return root.resolve("lock");
    }

    /** Returns what {@link StateOwner} has noted. */
    Optional<String> owner() {
        return readNote(ownerFile());
    }

    void noteOwner(String text) {
        io(() -> FileRights.PRIVATE.write(ownerFile(), text));
    }

    private Path ownerFile() {
        return root.resolve("pipeline");
    }

    /** Returns an empty note if no job has left one. */
    public ScopesNote scopes() {
        return readNote(scopesFile()).map(ScopesNote::parse).orElse(ScopesNote.EMPTY);
    }

    void noteScopes(ScopesNote note) {
        io(() -> FileRights.PRIVATE.write(scopesFile(), note.text()));
    }

    private Path scopesFile() {
        return root.resolve("scopes");
    }

    /** Returns what {@link KnownColumns} has noted. */
    Optional<String> knownColumns() {
        return readNote(knownColumnsFile());
    }

    void noteKnownColumns(String text) {
        io(() -> {
            FileRights.createPrivateDirectories(root);
            return Files.move(
                    FileRights.PRIVATE.write(root.resolve("known-columns.new"), text),
                    knownColumnsFile(),
                    StandardCopyOption.ATOMIC_MOVE);
        });
    }

    private Path knownColumnsFile() {
        return root.resolve("known-columns");
    }

    public boolean hasRuns() {
        return Files.isReadable(root) && !io(this::runsNewestFirst).isEmpty();
    }

    /** The newest complete checkpoint or savepoint. */
    public Optional<Path> newestSnapshot() {
        return io(this::runsNewestFirst).stream()
                .flatMap(run -> newestSnapshotIn(run).stream())
                .findFirst();
    }

    /** Returns whether a run from that snapshot would put other state aside, readable or not. */
    boolean hasOtherThan(Path snapshot) {
        try {
            return newestSnapshot().filter(newest -> !newest.equals(snapshot)).isPresent();
        } catch (PenstockException e) {
            if (e.code() != ErrorCode.UNREADABLE_STATE) {
                throw e;
            }
            return true;
        }
    }

    Optional<Path> newestSnapshotIn(Path folder) {
        return io(() -> {
            try (Stream<Path> files = Files.find(
                    folder, METADATA_DEPTH, (file, attributes) -> file.endsWith(SnapshotMetadata.METADATA))) {
                NavigableMap<Long, Path> snapshots = new TreeMap<>();
                files.map(Path::getParent)
                        .forEach(snapshot -> snapshots.put(SnapshotMetadata.idOf(snapshot), snapshot));
                return Optional.ofNullable(snapshots.lastEntry()).map(Map.Entry::getValue);
            }
        });
    }

    /** Flink's paths are not URIs: they take no escapes. */
    public static String flinkPath(Path path) {
        return "file://" + path.toAbsolutePath();
    }

    Path newRun() {
        return io(() -> FileRights.PRIVATE.createDirectory(root.resolve("run-"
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
            return FileRights.PRIVATE.createDirectory(root.resolve("scratch"));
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
        io(() -> Files.deleteIfExists(scopesFile()));
        return dropRuns(Integer.MAX_VALUE);
    }

    public Optional<String> lastError() {
        return readNote(errorFile()).filter(text -> !text.isBlank());
    }

    public Optional<Instant> lastErrorTime() {
        return io(() -> Files.exists(errorFile())
                ? Optional.of(Files.getLastModifiedTime(errorFile()).toInstant())
                : Optional.empty());
    }

    /** Returns whether the last run's process has ended without tidying up, as a killed one does. */
    public boolean wasAbandoned() {
        return Files.isReadable(restFile()) && restAddress().isEmpty();
    }

    /** A null error says that all is well again. The disk may be what has failed, and the error itself must still come out. */
    public void noteError(@Nullable PenstockException error) {
        try {
            if (error == null) {
                Files.deleteIfExists(errorFile());
            } else {
                FileRights.PRIVATE.write(errorFile(), error.sentence());
            }
        } catch (IOException e) {
            LOG.warn("Cannot note the last error", e);
        }
    }

    /** Returns nothing if the file is not there, or is another user's. */
    private Optional<String> readNote(Path file) {
        return io(() -> {
            try {
                return Optional.of(new String(Files.readAllBytes(file), UTF_8));
            } catch (FileSystemException e) {
                return Optional.empty();
            }
        });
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
        } catch (IOException | UncheckedIOException e) {
            throw new PenstockException(
                    ErrorCode.UNREACHABLE,
                    "Cannot use the state directory %s (%s). Check its permissions and free space.".formatted(root, e),
                    e);
        }
    }
}
