package io.penstock.functions;

import static java.util.Objects.requireNonNull;

import io.penstock.functions.scope.KeyedStore;
import io.penstock.functions.scope.Sweep;
import io.penstock.functions.sequencer.Lanes;
import io.penstock.model.codec.Binary;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Move;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** The scope function of a changelog whose source has partial updates and no way to read a row back. The columns must not change. */
final class RowKeeper extends AbstractStreamOperator<Element> implements OneInputStreamOperator<Element, Element> {
    private static final long serialVersionUID = 1;

    // A value is the generation in four bytes, and then the row.
    private transient KeyedStore rows;

    @Override
    public void open() throws Exception {
        super.open();
        StateFolders.makePrivate(getContainingTask().getEnvironment());
        rows = new FlinkKeyedStore(getKeyedStateBackend(), "rows-v1");
    }

    @Override
    public void processElement(StreamRecord<Element> record) throws IOException {
        Element element = record.getValue();
        switch (element.kind()) {
            case CHANGE -> {
                apply((Element.Change) element);
                return;
            }
            case COPIED -> {
                Element.Copied copied = (Element.Copied) element;
                keep(copied.key(), copied.row(), copied.generation());
            }
            case MARKER -> sweep((Element.Marker) element);
            case BEGIN, COMMIT, TRUNCATE, HORIZON, SCHEMA, RESUME -> {}
            case DEPARTURE,
                    ARCHIVED_KEY,
                    STRUCTURE,
                    COPY_START,
                    CHUNK_END,
                    WRITE,
                    ADVANCE,
                    NOTE,
                    LINKED_CHANGE,
                    LINKING -> throw element.misplaced();
        }
        output.collect(record);
    }

    private void sweep(Element.Marker marker) {
        Lanes.requireAsMarked(marker, getRuntimeContext());
        if (marker.raisedGenerations().isEmpty()) {
            return;
        }
        new Sweep(rows, key -> {
                    Integer generation = marker.raisedGenerations().get(key.table());
                    if (generation != null
                            && ByteBuffer.wrap(requireNonNull(rows.get(key))).getInt() < generation) {
                        rows.put(key, null);
                        output.collect(new StreamRecord<>(Sweep.delete(key, marker)));
                    }
                })
                .finish();
    }

    private void apply(Element.Change change) throws IOException {
        byte[] stored = rows.get(change.key());
        Row row = change.row();
        if (row != null && row.isPartial()) {
            // A partial update that finds no row is from before the copy saw that row gone.
            row = stored == null
                    ? null
                    : row.filledFrom(Binary.fromBytes(stored, in -> {
                        in.readInt();
                        return Row.read(in);
                    }));
        }
        if (row == null) {
            rows.put(change.key(), null);
        } else {
            keep(change.key(), row, change.stamp().generation());
        }
        Move move = Move.of(stored != null, row != null);
        if (move != Move.NONE) {
            output.collect(new StreamRecord<>(new Element.Write(change.sequence(), change.key(), move, row, null)));
        }
    }

    private void keep(RowKey key, Row row, int generation) throws IOException {
        rows.put(key, Binary.toBytes(row, (kept, out) -> {
            out.writeInt(generation);
            kept.write(out);
        }));
    }
}
