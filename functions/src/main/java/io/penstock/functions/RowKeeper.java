package io.penstock.functions;

import io.penstock.model.Binary;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Move;
import io.penstock.model.table.Row;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** The scope function of a changelog whose source has partial updates and no way to read a row back. The columns must not change. */
final class RowKeeper extends AbstractStreamOperator<Element> implements OneInputStreamOperator<Element, Element> {
    private static final long serialVersionUID = 1L;

    // The name carries the format's version: the generation in four bytes, and then the row.
    private final ValueStateDescriptor<byte[]> descriptor =
            new ValueStateDescriptor<>("rows-v1", BytePrimitiveArraySerializer.INSTANCE);

    private transient ValueState<byte[]> state;

    @Override
    public void open() throws Exception {
        super.open();
        StateFolders.makePrivate(getContainingTask().getEnvironment());
        state = getPartitionedState(descriptor);
    }

    @Override
    public void processElement(StreamRecord<Element> record) throws IOException {
        Element element = record.getValue();
        if (element instanceof Element.Change change) {
            apply(change);
            return;
        }
        if (element instanceof Element.Copied copied) {
            keep(copied.row(), copied.generation());
        } else if (element instanceof Element.Marker marker) {
            Lanes.requireAsMarked(marker, getRuntimeContext());
            Sweep.run(
                    getKeyedStateBackend(),
                    descriptor,
                    stored -> ByteBuffer.wrap(stored).getInt(),
                    marker.raisedGenerations(),
                    key -> output.collect(new StreamRecord<>(Sweep.delete(key, marker))));
        }
        output.collect(record);
    }

    private void apply(Element.Change change) throws IOException {
        byte[] stored = state.value();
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
            state.clear();
        } else {
            keep(row, change.stamp().generation());
        }
        Move move = Move.of(stored != null, row != null);
        if (move != Move.NONE) {
            output.collect(new StreamRecord<>(new Element.Write(change.sequence(), change.key(), move, row, null)));
        }
    }

    private void keep(Row row, int generation) throws IOException {
        state.update(Binary.toBytes(row, (kept, out) -> {
            out.writeInt(generation);
            kept.write(out);
        }));
    }
}
