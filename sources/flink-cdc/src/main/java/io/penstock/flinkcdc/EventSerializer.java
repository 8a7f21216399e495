package io.penstock.flinkcdc;

import io.penstock.functions.ImmutableSerializer;
import io.penstock.functions.SerializedType;
import io.penstock.model.codec.Binary;
import io.penstock.model.position.Transaction;
import io.penstock.model.row.Row;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.SimpleTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** Events cross the network only where chaining is turned off, and are never stored. */
final class EventSerializer extends ImmutableSerializer<CdcEvent> {
    static final TypeInformation<CdcEvent> EVENTS = new SerializedType<>(CdcEvent.class, new EventSerializer());
    private static final long serialVersionUID = 1L;

    @Override
    public CdcEvent createInstance() {
        return new TableEvent(0, null, null, null);
    }

    @Override
    public void serialize(CdcEvent record, DataOutputView out) throws IOException {
        TableEvent event = (TableEvent) record;
        out.writeLong(event.table());
        Binary.writeOptional(event.before(), Row::write, out);
        Binary.writeOptional(event.after(), Row::write, out);
        Binary.writeOptional(
                event.origin(),
                (origin, to) -> {
                    Binary.writeBytes(origin.transaction().mark(), to);
                    to.writeLong(origin.transaction().commitMillis());
                    Binary.writeText(origin.position(), to);
                },
                out);
    }

    @Override
    public CdcEvent deserialize(DataInputView in) throws IOException {
        return new TableEvent(
                in.readLong(),
                Binary.readOptional(Row::read, in),
                Binary.readOptional(Row::read, in),
                Binary.readOptional(
                        from -> new TableEvent.Origin(
                                new Transaction(Binary.readBytes(from), from.readLong(), 0, 0), Binary.readText(from)),
                        in));
    }

    @Override
    public TypeSerializerSnapshot<CdcEvent> snapshotConfiguration() {
        return new SimpleTypeSerializerSnapshot<>(EventSerializer::new) {};
    }
}
