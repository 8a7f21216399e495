package io.penstock.model.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The primitives of our binary formats. */
public final class Binary {
    private Binary() {}

    /** Writes seven bits to a byte, lowest first. */
    public static void writeVarLong(long value, DataOutput out) throws IOException {
        long rest = value;
        while ((rest & ~0x7FL) != 0) {
            out.writeByte((int) (rest & 0x7F) | 0x80);
            rest >>>= 7;
        }
        out.writeByte((int) rest);
    }

    public static long readVarLong(DataInput in) throws IOException {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE; shift += 7) {
            byte next = in.readByte();
            value |= (long) (next & 0x7F) << shift;
            if (next >= 0) {
                return value;
            }
        }
        throw new IOException("Invalid variable-length number");
    }

    public static int readVarInt(DataInput in) throws IOException {
        return Math.toIntExact(readVarLong(in));
    }

    public static void writeBytes(byte[] bytes, DataOutput out) throws IOException {
        writeVarLong(bytes.length, out);
        out.write(bytes);
    }

    public static byte[] readBytes(DataInput in) throws IOException {
        byte[] bytes = new byte[readVarInt(in)];
        in.readFully(bytes);
        return bytes;
    }

    /** Unlike writeUTF, this has no limit of 64 KB. */
    public static void writeText(String text, DataOutput out) throws IOException {
        writeBytes(text.getBytes(UTF_8), out);
    }

    public static String readText(DataInput in) throws IOException {
        return new String(readBytes(in), UTF_8);
    }

    public static <T> void writeOptional(@Nullable T value, Writer<T> writer, DataOutput out) throws IOException {
        out.writeBoolean(value != null);
        if (value != null) {
            writer.write(value, out);
        }
    }

    public static <T> @Nullable T readOptional(Reader<T> reader, DataInput in) throws IOException {
        return in.readBoolean() ? reader.read(in) : null;
    }

    public static <T> void writeList(Collection<T> values, Writer<T> writer, DataOutput out) throws IOException {
        writeVarLong(values.size(), out);
        for (T value : values) {
            writer.write(value, out);
        }
    }

    public static <T> List<T> readList(Reader<T> reader, DataInput in) throws IOException {
        List<T> values = new ArrayList<>();
        for (int left = readVarInt(in); left > 0; left--) {
            values.add(reader.read(in));
        }
        return values;
    }

    /** Writes the entries in the order of their keys. */
    public static <K extends Comparable<K>, V> void writeMap(
            Map<K, V> map, Writer<K> keys, Writer<V> values, DataOutput out) throws IOException {
        writeVarLong(map.size(), out);
        for (Map.Entry<K, V> entry : new TreeMap<>(map).entrySet()) {
            keys.write(entry.getKey(), out);
            values.write(entry.getValue(), out);
        }
    }

    public static <K, V> Map<K, V> readMap(Reader<K> keys, Reader<V> values, DataInput in) throws IOException {
        Map<K, V> map = new LinkedHashMap<>();
        for (int left = readVarInt(in); left > 0; left--) {
            map.put(keys.read(in), values.read(in));
        }
        return map;
    }

    public static <T> byte[] toBytes(T value, Writer<T> writer) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        writer.write(value, new DataOutputStream(bytes));
        return bytes.toByteArray();
    }

    public static <T> T fromBytes(byte[] bytes, Reader<T> reader) throws IOException {
        return reader.read(new DataInputStream(new ByteArrayInputStream(bytes)));
    }

    /** Gives the format's name and then the bytes in Base64, for a field of a checkpoint that holds text. */
    public static <T> String toText(String format, T value, Writer<T> writer) {
        try {
            return format + Base64.getEncoder().encodeToString(toBytes(value, writer));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Refuses text of another format, as not being that of the owner. */
    public static <T> T fromText(String format, String text, String owner, Reader<T> reader) {
        try {
            if (!text.startsWith(format)) {
                throw new IOException("Unknown format");
            }
            return fromBytes(Base64.getDecoder().decode(text.substring(format.length())), reader);
        } catch (IOException | IllegalArgumentException e) {
            throw new PenstockException(
                    ErrorCode.UNREADABLE_STATE,
                    "Cannot read the checkpoint as one that was written by %s. Use the source and the release that wrote it."
                            .formatted(owner),
                    e);
        }
    }

    @FunctionalInterface
    public interface Writer<T> {
        void write(T value, DataOutput out) throws IOException;
    }

    @FunctionalInterface
    public interface Reader<T> {
        T read(DataInput in) throws IOException;
    }
}
