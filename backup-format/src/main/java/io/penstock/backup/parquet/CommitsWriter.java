package io.penstock.backup.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Map;

/** Builds a file of a window's commits. */
public final class CommitsWriter implements ParquetBuffer {
    private final FileBuilder file;
    private final ChunkWriter numbers;
    private final ChunkWriter positions;
    private final ChunkWriter millis;
    private final ChunkWriter changes;
    private final ChunkWriter logEvents;
    private final ChunkWriter live;
    private final ChunkWriter readBack;

    public CommitsWriter(Map<String, String> labels) {
        file = new FileBuilder(Layout.of(FileKind.COMMITS, List.of()), labels);
        numbers = file.chunk(Layout.NUMBER.leaf());
        positions = file.chunk(Layout.POSITION.leaf());
        millis = file.chunk(Layout.COMMITTED_AT.leaf());
        changes = file.chunk(Layout.CHANGES.leaf());
        logEvents = file.chunk(Layout.LOG_EVENTS.leaf());
        live = file.chunk(Layout.LIVE.leaf());
        readBack = file.chunk(Layout.READ_BACK.leaf());
    }

    public void add(StoredCommit commit) {
        numbers.addLong(commit.number());
        positions.addBinary(commit.position().getBytes(UTF_8));
        millis.addLong(commit.millis());
        changes.addLong(commit.changes());
        logEvents.addLong(commit.logEvents());
        live.addBoolean(commit.live());
        readBack.addBoolean(commit.readBack());
        file.endRow();
    }

    @Override
    public long rows() {
        return file.rows();
    }

    @Override
    public long bufferedBytes() {
        return file.bufferedBytes();
    }

    @Override
    public byte[] finish() {
        return file.finish();
    }
}
