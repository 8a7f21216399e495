package io.penstock.sinks.stream;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.stream.event.RowFormat;
import io.penstock.sinks.stream.mirror.FoldedStream;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;

/** One table's rows as a stream's events leave them, for those who compare them with the source's. Each call reads the stream to its end. */
public final class StreamRows {
    private final StreamTarget target;
    private final FoldedStream folded;
    private final String channel;
    private final TablePlan plan;
    private final RowFormat format;

    StreamRows(StreamTarget target, FoldedStream folded, String channel, TablePlan plan) {
        this.target = target;
        this.folded = folded;
        this.channel = channel;
        this.plan = plan;
        this.format = new RowFormat(plan, target.source());
    }

    public void scan(Consumer<Row> rows) {
        catchUp();
        folded.scan(channel, (key, row) -> rows.accept(format.read(key, row)));
    }

    public void find(Collection<RowKey> keys, Consumer<Row> rows) {
        catchUp();
        Set<RowKey> left = new HashSet<>(keys);
        for (RowKey wanted : keys) {
            byte[] key = format.keyIfValid(wanted).orElse(null);
            if (key != null) {
                left.remove(wanted);
                folded.find(channel, key).ifPresent(row -> rows.accept(format.read(key, row)));
            }
        }
        if (!left.isEmpty()) {
            scan(row -> {
                if (left.contains(plan.keyOfOutputRow(row))) {
                    rows.accept(row);
                }
            });
        }
    }

    /** Returns a row of the source's in the spelling of the stream's rows. */
    public Row expected(Row atSource) {
        return format.read(format.key(plan.keyOfOutputRow(atSource)), format.row(atSource));
    }

    private void catchUp() {
        if (!folded.catchUp(channel)) {
            throw new PenstockException(
                    ErrorCode.BAD_COMMAND,
                    "Cannot compare the target %s with the source: what has been printed cannot be read again. Use a file: target."
                            .formatted(target.settings().endpoint()));
        }
    }
}
