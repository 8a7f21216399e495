package io.penstock.sinks.stream.mirror;

import io.penstock.model.codec.Digest;
import io.penstock.sinks.stream.transport.EventStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.flink.util.FileUtils;

/** The rows that a stream holds, read from its start into a temporary mirror. It is for commands, and trusts nothing that a job has kept. */
public final class FoldedStream implements AutoCloseable {
    private static final String ALL = "";

    private final EventStream stream;
    private final Path folder;
    private final Mirror mirror;
    private final Map<String, EventStream.Reader> readers = new HashMap<>();

    public FoldedStream(EventStream stream) {
        this.stream = stream;
        try {
            this.folder = Files.createTempDirectory("penstock-fold-");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        this.mirror = new Mirror(folder, false);
    }

    /** Reads what the channel has been given since the last call. Returns false if the stream cannot be read. */
    public boolean catchUp(String channel) {
        String name = stream.readsAllChannels() ? ALL : channel;
        if (!readers.containsKey(name)) {
            // A command goes through its tables one by one, and each reader is a connection.
            forgetAll();
            stream.read(Set.of(channel), EventStream.START).ifPresent(reader -> readers.put(name, reader));
        }
        EventStream.Reader reader = readers.get(name);
        if (reader != null) {
            mirror.load(Set.of(), () -> reader.drain((of, key, row) -> mirror.put(idOf(of), key, row, 0)));
        }
        return reader != null;
    }

    /** Gives each key with its row. */
    public void scan(String channel, BiConsumer<byte[], byte[]> rows) {
        mirror.scan(idOf(channel), (key, held) -> rows.accept(key, held.row()));
    }

    public Optional<byte[]> find(String channel, byte[] key) {
        return Optional.ofNullable(mirror.find(idOf(channel), key).held()).map(Mirror.Held::row);
    }

    @Override
    public void close() {
        forgetAll();
        mirror.close();
        FileUtils.deleteDirectoryQuietly(folder.toFile());
    }

    private void forgetAll() {
        readers.forEach((channel, reader) -> {
            reader.close();
            mirror.drop(idOf(channel));
        });
        readers.clear();
    }

    private static long idOf(String channel) {
        return Digest.of(List.of(channel));
    }
}
