package io.penstock.model.table;

import io.penstock.model.codec.Binary;
import io.penstock.model.row.ValueKind;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Shapes as bytes. Checkpoints hold this form, so it must not change without a new version of theirs. */
public final class ShapeCodec {
    private ShapeCodec() {}

    /** The shapes come by table. */
    public static void write(Map<Long, TableShape> shapes, DataOutput out) throws IOException {
        Binary.writeVarLong(shapes.size(), out);
        for (Map.Entry<Long, TableShape> table : new TreeMap<>(shapes).entrySet()) {
            TableShape shape = table.getValue();
            out.writeLong(table.getKey());
            Binary.writeList(shape.columns(), ShapeCodec::writeColumn, out);
            Binary.writeList(shape.delivered(), Binary::writeText, out);
            Binary.writeVarLong(shape.typeDefinitions().size(), out);
            for (Map.Entry<String, List<TypeDefinition>> types : new TreeMap<>(shape.typeDefinitions()).entrySet()) {
                Binary.writeText(types.getKey(), out);
                Binary.writeList(types.getValue(), ShapeCodec::writeType, out);
            }
        }
    }

    public static Map<Long, TableShape> read(DataInput in) throws IOException {
        Map<Long, TableShape> shapes = new HashMap<>();
        for (int left = Binary.readVarInt(in); left > 0; left--) {
            shapes.put(
                    in.readLong(),
                    new TableShape(
                            Binary.readList(ShapeCodec::readColumn, in),
                            Binary.readList(Binary::readText, in),
                            readTypes(in)));
        }
        return shapes;
    }

    public static void writeColumn(Column column, DataOutput out) throws IOException {
        Binary.writeText(column.name(), out);
        Binary.writeText(column.kind().name(), out);
        Binary.writeText(column.type(), out);
        Binary.writeOptional(column.collation(), Binary::writeText, out);
        Binary.writeText(column.portable().family().name(), out);
        out.writeInt(column.portable().size());
        out.writeInt(column.portable().scale());
        out.writeBoolean(column.nullable());
        out.writeBoolean(column.invisible());
        Binary.writeOptional(column.generation(), ShapeCodec::writeGeneration, out);
    }

    public static Column readColumn(DataInput in) throws IOException {
        return new Column(
                Binary.readText(in),
                ValueKind.valueOf(Binary.readText(in)),
                Binary.readText(in),
                Binary.readOptional(Binary::readText, in),
                new PortableType(PortableType.Family.valueOf(Binary.readText(in)), in.readInt(), in.readInt()),
                in.readBoolean(),
                in.readBoolean(),
                Binary.readOptional(ShapeCodec::readGeneration, in));
    }

    private static void writeGeneration(Column.Generation generation, DataOutput out) throws IOException {
        Binary.writeText(generation.sql(), out);
        Binary.writeList(generation.inputs(), (place, to) -> Binary.writeVarLong(place, to), out);
    }

    private static Column.Generation readGeneration(DataInput in) throws IOException {
        return new Column.Generation(Binary.readText(in), Binary.readList(Binary::readVarInt, in));
    }

    private static void writeType(TypeDefinition type, DataOutput out) throws IOException {
        Binary.writeText(type.kind().name(), out);
        Binary.writeText(type.schema(), out);
        Binary.writeText(type.name(), out);
        Binary.writeOptional(type.createSql(), Binary::writeText, out);
    }

    private static TypeDefinition readType(DataInput in) throws IOException {
        return new TypeDefinition(
                TypeDefinition.Kind.valueOf(Binary.readText(in)),
                Binary.readText(in),
                Binary.readText(in),
                Binary.readOptional(Binary::readText, in));
    }

    private static Map<String, List<TypeDefinition>> readTypes(DataInput in) throws IOException {
        Map<String, List<TypeDefinition>> types = new HashMap<>();
        for (int left = Binary.readVarInt(in); left > 0; left--) {
            types.put(Binary.readText(in), Binary.readList(ShapeCodec::readType, in));
        }
        return types;
    }
}
