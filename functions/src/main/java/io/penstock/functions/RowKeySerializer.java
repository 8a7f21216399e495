package io.penstock.functions;

import io.penstock.model.row.RowKey;
import java.io.IOException;
import org.apache.flink.api.common.typeutils.SimpleTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** Keys in state. Checkpoints name {@link FormatV1}, so that class may not be renamed or moved. */
public final class RowKeySerializer extends ImmutableSerializer<RowKey> {
    private static final long serialVersionUID = 1L;

    @Override
    public RowKey createInstance() {
        return new RowKey(0, new byte[0]);
    }

    @Override
    public void serialize(RowKey key, DataOutputView out) throws IOException {
        key.write(out);
    }

    @Override
    public RowKey deserialize(DataInputView in) throws IOException {
        return RowKey.read(in);
    }

    @Override
    public TypeSerializerSnapshot<RowKey> snapshotConfiguration() {
        return new FormatV1();
    }

    public static final class FormatV1 extends SimpleTypeSerializerSnapshot<RowKey> {
        public FormatV1() {
            super(RowKeySerializer::new);
        }
    }
}
