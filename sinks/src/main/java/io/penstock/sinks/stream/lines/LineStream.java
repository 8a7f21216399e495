package io.penstock.sinks.stream.lines;

import static java.util.Objects.requireNonNull;

import io.penstock.model.access.Endpoint;
import io.penstock.model.access.FileRights;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.table.TableName;
import io.penstock.sinks.stream.event.Envelope;
import io.penstock.sinks.stream.event.JsonBytes;
import io.penstock.sinks.stream.transport.EventStream;
import io.penstock.sinks.stream.transport.StreamState;
import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.flink.util.FileUtils;
import org.jspecify.annotations.Nullable;

/**
 * Events as lines. A commit first stores its lines and its progress in a folder, and only then appends them. So no line is ever taken back, and whoever
 * takes over finishes an append that was cut short.
 */
public final class LineStream implements EventStream {
    private final Endpoint endpoint;
    private final Outlet outlet;
    private final CommitFolder folder;

    private LineStream(Endpoint endpoint, Outlet outlet, Path folder) {
        this.endpoint = endpoint;
        this.outlet = outlet;
        this.folder = new CommitFolder(folder);
    }

    /** The endpoint's database is the file's path. */
    public static LineStream ofFile(Endpoint endpoint) {
        return new LineStream(
                endpoint, new FileOutlet(Path.of(endpoint.database())), Path.of(endpoint.database() + ".penstock"));
    }

    public static LineStream ofStandardOutput(Endpoint endpoint, Path folder) {
        return new LineStream(endpoint, new StandardOutlet(folder.resolve("printed")), folder);
    }

    @Override
    public String channelOf(TableName table) {
        return table.toString();
    }

    @Override
    public boolean readsAllChannels() {
        return true;
    }

    @Override
    public Optional<StreamState> stored() {
        return io(folder::read).map(CommitFolder.Commit::stored);
    }

    @Override
    public Map<String, Channel> find(Set<String> channels) {
        Optional<CommitFolder.Commit> last = io(folder::read);
        return last.isEmpty() || io(() -> isEmptied(last.get()))
                ? Map.of()
                : channels.stream()
                        .collect(Collectors.toMap(
                                name -> name, any -> new Channel(last.get().file(), 1)));
    }

    @Override
    public Map<String, Channel> ready(Set<String> channels) {
        Map<String, Channel> found = find(channels);
        if (found.size() < channels.size()) {
            throw emptied();
        }
        return found;
    }

    @Override
    public void check(Set<String> channels, Findings findings) {
        Path file = outlet.file().orElse(null);
        if (file == null) {
            findings.note(
                    "Target: print each event once it is committed. A later run goes on where this one stops, and after a kill it first prints the last commit again");
            return;
        }
        long length = io(outlet::length);
        Path existing = file;
        while (Files.notExists(existing)) {
            existing = requireNonNull(existing.getParent());
        }
        if (!Files.isWritable(existing) || !(Files.isDirectory(existing) || existing.equals(file))) {
            throw new PenstockException(
                    ErrorCode.MISSING_GRANT,
                    "Cannot write to the target %s: this user may not write to %s. Choose another path."
                            .formatted(endpoint, existing));
        }
        Optional<CommitFolder.Commit> last = io(folder::read);
        if (last.isEmpty() && length > 0) {
            requireOnlyEvents(file, length);
        }
        // A running job can have appended since the length was taken, but never before it has committed.
        last.filter(record -> length > record.end() - record.fileStart()).ifPresent(record -> {
            throw changed();
        });
        findings.note("Target: append to %s, and keep its progress in %s".formatted(file, folder.path()));
    }

    @Override
    public Optional<Reader> read(Set<String> channels, long after) {
        Optional<CommitFolder.Commit> last = io(folder::read);
        Path file = outlet.file().orElse(null);
        if (file != null) {
            return Optional.of(new EventReader(
                    file,
                    Math.max(0, after - last.map(CommitFolder.Commit::fileStart).orElse(0L))));
        }
        // Only a writer's recovery may count on the last batch. Anyone else would take it for all that was printed.
        return last.filter(record -> after != START && after >= record.batchStart())
                .map(record -> new EventReader(folder.batchFile(record.batchStart()), after - record.batchStart()));
    }

    @Override
    public Writer takeOver() {
        String token = UUID.randomUUID().toString();
        return io(() -> {
            outlet.length();
            FileRights.createPrivateDirectories(folder.path());
            return folder.locked(() -> {
                Files.writeString(folder.writerFile(), token);
                folder.deleteOthers("draft-", null);
                if (outlet instanceof FileOutlet file) {
                    file.create();
                }
                CommitFolder.Commit last = folder.read().orElse(null);
                if (last != null && isEmptied(last)) {
                    last = new CommitFolder.Commit(
                            CommitFolder.FORMAT, token, last.end(), last.end(), last.end(), last.stored());
                    folder.write(last);
                } else if (last != null) {
                    deliver(last);
                }
                return last == null
                        ? new LineWriter(token, token, 0, outlet.length(), outlet.length())
                        : new LineWriter(token, last.file(), last.fileStart(), last.batchStart(), last.end());
            });
        });
    }

    @Override
    public String remove() {
        // The file is left whole, unless someone else has changed it.
        if (outlet.file().filter(Files::exists).isPresent()) {
            new Findings().attempt(() -> takeOver().close());
        }
        return io(() -> {
            FileUtils.deleteDirectory(folder.path().toFile());
            return "Deleted the target's progress in %s.".formatted(folder.path());
        });
    }

    @Override
    public void close() {}

    /** Appends what the outlet lacks of the last batch. */
    private void deliver(CommitFolder.Commit last) throws IOException {
        long reached = last.fileStart() + outlet.length();
        Path batch = folder.batchFile(last.batchStart());
        if (reached >= last.batchStart() && reached < last.end() && Files.exists(batch)) {
            outlet.append(batch, reached - last.batchStart());
        } else if (reached != last.end()) {
            throw changed();
        }
        folder.deleteOthers("batch-", outlet.file().isPresent() ? null : batch);
    }

    /** A file that has been moved away counts as emptied. A new one then begins with a copy of every table. */
    private boolean isEmptied(CommitFolder.Commit last) throws IOException {
        // A batch is deleted only after it has been appended, so it is looked for first.
        boolean awaitsFirstBatch =
                last.batchStart() == last.fileStart() && Files.exists(folder.batchFile(last.batchStart()));
        return last.end() > last.fileStart() && !awaitsFirstBatch && outlet.length() == 0;
    }

    private void requireOnlyEvents(Path file, long length) {
        try (EventReader reader = new EventReader(file, 0)) {
            reader.drain((channel, key, row) -> {});
            if (reader.position < length) {
                throw noEvents();
            }
        }
    }

    private PenstockException noEvents() {
        return new PenstockException(
                ErrorCode.TARGET_NOT_EMPTY,
                "Cannot use the target %s: it has lines that are not Penstock's events. Choose another path, or move the file away."
                        .formatted(endpoint));
    }

    private PenstockException changed() {
        return new PenstockException(
                ErrorCode.TARGET_DIVERGED,
                "Cannot write to the target %s: someone else has added to it, or cut it short. Move the file away; the next run begins a new one with a copy of every table."
                        .formatted(endpoint));
    }

    private PenstockException emptied() {
        return new PenstockException(
                ErrorCode.TARGET_EMPTIED,
                "Cannot write to the target %s yet: it has been emptied or moved away. The job starts again, and begins a new file with a copy of every table."
                        .formatted(endpoint));
    }

    private <T> T io(CommitFolder.Work<T> work) {
        try {
            return work.run();
        } catch (IOException e) {
            throw new PenstockException(
                    e instanceof AccessDeniedException ? ErrorCode.MISSING_GRANT : ErrorCode.UNREACHABLE,
                    "Cannot use the target %s (%s). Check the path, its rights and its disk's free space."
                            .formatted(endpoint, e),
                    e);
        }
    }

    private final class EventReader implements Reader {
        private final Path file;
        private long position;

        EventReader(Path file, long position) {
            this.file = file;
            this.position = position;
        }

        @Override
        public void drain(Rows rows) {
            if (Files.exists(file)) {
                position = io(() -> {
                    try (Lines lines = new Lines(file, position)) {
                        lines.forEach(line -> accept(JsonBytes.fields(line), rows));
                        return lines.position();
                    }
                });
            }
        }

        private void accept(Map<String, byte[]> event, Rows rows) {
            rows.accept(
                    channelOf(Envelope.tableOf(event).orElseThrow(LineStream.this::noEvents)),
                    Optional.ofNullable(event.get("key")).orElseThrow(LineStream.this::noEvents),
                    Envelope.rowAfter(event));
        }

        @Override
        public void close() {}
    }

    private final class LineWriter implements Writer {
        private static final int BUFFER_BYTES = 64 << 10;

        private final String token;
        private final String file;
        private final long fileStart;
        private long batchStart;
        private long end;
        private @Nullable FileOutputStream draft;
        private @Nullable BufferedOutputStream buffer;

        LineWriter(String token, String file, long fileStart, long batchStart, long end) {
            this.token = token;
            this.file = file;
            this.fileStart = fileStart;
            this.batchStart = batchStart;
            this.end = end;
        }

        @Override
        public Sender to(String channel, int partitions) {
            return (key, event, isDelete) -> io(() -> {
                if (buffer == null) {
                    requireTurn();
                    draft = new FileOutputStream(folder.draftFile(token).toFile());
                    buffer = new BufferedOutputStream(draft, BUFFER_BYTES);
                }
                Envelope.writeLine(event, key, buffer);
                return true;
            });
        }

        @Override
        public long place() {
            return io(() -> {
                if (buffer == null) {
                    return end;
                }
                buffer.flush();
                return end + requireNonNull(draft).getChannel().size();
            });
        }

        @Override
        public void commit(StreamState next) {
            long place = place();
            io(() -> {
                if (draft != null) {
                    draft.getFD().sync();
                    draft.close();
                }
                requireTurn();
                return folder.locked(() -> commit(next, place));
            });
            draft = null;
            buffer = null;
        }

        @Override
        public void close() {
            new Findings()
                    .attempt(() -> io(() -> {
                        if (draft != null) {
                            draft.close();
                        }
                        return Files.deleteIfExists(folder.draftFile(token));
                    }));
        }

        private boolean commit(StreamState next, long place) throws IOException {
            requireTurn();
            long length = outlet.length();
            if (fileStart + length != end) {
                throw length == 0 ? emptied() : changed();
            } else if (place > end) {
                Files.move(folder.draftFile(token), folder.batchFile(end), StandardCopyOption.ATOMIC_MOVE);
                CommitFolder.sync(folder.path());
                batchStart = end;
                end = place;
            }
            CommitFolder.Commit record =
                    new CommitFolder.Commit(CommitFolder.FORMAT, file, fileStart, batchStart, end, next);
            folder.write(record);
            deliver(record);
            return true;
        }

        private void requireTurn() throws IOException {
            if (Files.notExists(folder.writerFile())
                    || !Files.readString(folder.writerFile()).equals(token)) {
                throw new ShutOut("another job has opened it meanwhile. Run only one.", null);
            }
        }
    }
}
