package io.penstock.sinks.stream.lines;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.manifest.Json;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.time.Deadline;
import io.penstock.sinks.stream.transport.StreamState;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** The folder in which lines are committed before they are appended: the last batch of them, and the record that commits it. */
record CommitFolder(Path path) {
    static final int FORMAT = 1;
    private static final Duration LOCK_PATIENCE = Duration.ofSeconds(60);
    // A process loses its lock on a file when any of its threads closes that file.
    private static final Map<Path, ReentrantLock> LOCKS = new ConcurrentHashMap<>();

    /**
     * What the last commit has stored. A place counts every byte that has been committed, in this file and in those that were moved away before it.
     *
     * @param file random, and another for each such file
     * @param fileStart the place of its first byte
     * @param batchStart that of the last batch's first byte
     */
    record Commit(int format, String file, long fileStart, long batchStart, long end, StreamState stored) {}

    /** Work on files. */
    interface Work<T> {
        T run() throws IOException;
    }

    Optional<Commit> read() throws IOException {
        byte[] bytes;
        try {
            bytes = Files.readAllBytes(recordFile());
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
        try {
            return Optional.of(
                    Json.read(bytes, Commit.class, FORMAT, recordFile().toString()));
        } catch (IOException e) {
            throw new PenstockException(
                    ErrorCode.UNREADABLE_STATE,
                    "Cannot read the progress in %s: it is damaged. Delete that folder, and copy every table again with `penstock run FILE --recopy --replace`."
                            .formatted(path),
                    e);
        }
    }

    void write(Commit record) throws IOException {
        replace(recordFile(), Json.write(record));
    }

    /** Returns the file that holds the token of the one writer that may commit. */
    Path writerFile() {
        return path.resolve("writer");
    }

    Path batchFile(long start) {
        return path.resolve("batch-" + start);
    }

    Path draftFile(String token) {
        return path.resolve("draft-" + token);
    }

    /** Deletes the files whose names begin so, but for one. */
    void deleteOthers(String start, @Nullable Path kept) throws IOException {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(path, start + "*")) {
            for (Path file : files) {
                if (!file.equals(kept)) {
                    Files.delete(file);
                }
            }
        }
    }

    /** Runs the work while no other thread or process does. */
    <T> T locked(Work<T> work) throws IOException {
        ReentrantLock inProcess = LOCKS.computeIfAbsent(path, any -> new ReentrantLock());
        Deadline deadline = Deadline.after(LOCK_PATIENCE);
        while (!inProcess.tryLock()) {
            await(deadline);
        }
        try (FileChannel file =
                FileChannel.open(path.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            while (file.tryLock() == null) {
                await(deadline);
            }
            return work.run();
        } finally {
            inProcess.unlock();
        }
    }

    /** Replaces the file in one step that outlasts a power cut. */
    static void replace(Path file, byte[] content) throws IOException {
        Path next = file.resolveSibling(file.getFileName() + ".new");
        try (FileOutputStream out = new FileOutputStream(next.toFile())) {
            out.write(content);
            out.getFD().sync();
        }
        Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
        sync(requireNonNull(file.getParent()));
    }

    static void sync(Path folder) throws IOException {
        try (FileChannel channel = FileChannel.open(folder)) {
            channel.force(true);
        }
    }

    private Path recordFile() {
        return path.resolve("progress");
    }

    private static void await(Deadline deadline) throws IOException {
        if (!deadline.pause()) {
            throw new IOException("another job has held its lock for %d seconds".formatted(LOCK_PATIENCE.toSeconds()));
        }
    }
}
