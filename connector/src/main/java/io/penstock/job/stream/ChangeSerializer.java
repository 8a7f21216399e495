package io.penstock.job.stream;

import io.penstock.api.ScopedChange;
import io.penstock.functions.ImmutableSerializer;
import io.penstock.model.codec.Binary;
import io.penstock.model.row.Row;
import io.penstock.model.table.PortableType;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeutils.SimpleTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** Changes on the network and in users' state. Checkpoints name {@link FormatV1}, so that class may not be renamed or moved. */
public final class ChangeSerializer extends ImmutableSerializer<ScopedChange> {
    private static final long serialVersionUID = 1L;

    @Override
    public ScopedChange createInstance() {
        return new TableChange(
                new ChangeLayout("", List.of(), List.of(), List.of()),
                ScopedChange.Kind.COPY,
                new Row(new byte[0][]),
                null);
    }

    @Override
    public void serialize(ScopedChange scoped, DataOutputView out) throws IOException {
        TableChange change = (TableChange) scoped;
        ChangeLayout layout = change.layout();
        Binary.writeText(layout.table(), out);
        Binary.writeList(layout.columns(), Binary::writeText, out);
        Binary.writeList(layout.families(), (family, to) -> to.writeUTF(family.name()), out);
        Binary.writeList(layout.key(), (place, to) -> Binary.writeVarLong(place, to), out);
        out.writeUTF(change.kind().name());
        change.cells().write(out);
        Binary.writeOptional(
                change.commit(),
                (commit, to) -> {
                    to.writeLong(commit.millis());
                    Binary.writeText(commit.position(), to);
                },
                out);
    }

    @Override
    public ScopedChange deserialize(DataInputView in) throws IOException {
        return new TableChange(
                new ChangeLayout(
                        Binary.readText(in),
                        Binary.readList(Binary::readText, in),
                        Binary.readList(from -> PortableType.Family.valueOf(from.readUTF()), in),
                        Binary.readList(Binary::readVarInt, in)),
                ScopedChange.Kind.valueOf(in.readUTF()),
                Row.read(in),
                Binary.readOptional(from -> new TableChange.Commit(from.readLong(), Binary.readText(from)), in));
    }

    @Override
    public TypeSerializerSnapshot<ScopedChange> snapshotConfiguration() {
        return new FormatV1();
    }

    public static final class FormatV1 extends SimpleTypeSerializerSnapshot<ScopedChange> {
        public FormatV1() {
            super(ChangeSerializer::new);
        }
    }
}
