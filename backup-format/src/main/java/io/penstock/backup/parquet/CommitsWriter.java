package io.penstock.backup.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.backup.parquet.layout.FileKind;
import io.penstock.backup.parquet.layout.FileLayout;
import io.penstock.backup.parquet.page.ColumnChunkWriter;
import java.util.List;
import java.util.Map;

/** Builds a file of a window's commits. */
public final class CommitsWriter extends ParquetBuffer {
    private final FileBuilder file;
    private final ColumnChunkWriter numbers;
    private final ColumnChunkWriter positions;
    private final ColumnChunkWriter millis;
    private final ColumnChunkWriter changes;
    private final ColumnChunkWriter logEvents;
    private final ColumnChunkWriter live;
    private final ColumnChunkWriter readBack;

    public CommitsWriter(Map<String, String> labels) {
        file = new FileBuilder(FileLayout.of(FileKind.COMMITS, List.of()), labels);
        numbers = file.chunk(FileLayout.NUMBER.leaf());
        positions = file.chunk(FileLayout.POSITION.leaf());
        millis = file.chunk(FileLayout.COMMITTED_AT.leaf());
        changes = file.chunk(FileLayout.CHANGES.leaf());
        logEvents = file.chunk(FileLayout.LOG_EVENTS.leaf());
        live = file.chunk(FileLayout.LIVE.leaf());
        readBack = file.chunk(FileLayout.READ_BACK.leaf());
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
    FileBuilder file() {
        return file;
    }
}
