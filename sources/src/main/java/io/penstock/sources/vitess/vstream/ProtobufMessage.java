package io.penstock.sources.vitess.vstream;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import java.io.IOException;
import java.util.Arrays;

/** Reads a protobuf message field by field. VStream's few messages are not worth generated code, which would copy every row. */
final class ProtobufMessage {
    private final CodedInputStream in;
    private int tag;

    ProtobufMessage(byte[] bytes) {
        this.in = CodedInputStream.newInstance(bytes);
    }

    /** Takes a field, by its number, and reads its value from this message; or returns false to have it skipped. */
    @FunctionalInterface
    interface FieldReader {
        boolean read(int number) throws IOException;
    }

    void readFields(FieldReader reader) throws IOException {
        for (tag = in.readTag(); tag != 0; tag = in.readTag()) {
            if (!reader.read(WireFormat.getTagFieldNumber(tag))) {
                in.skipField(tag);
            }
        }
    }

    /** Reads the current field as a message of its own. */
    void readNested(FieldReader reader) throws IOException {
        int outer = in.pushLimit(in.readRawVarint32());
        readFields(reader);
        in.popLimit(outer);
    }

    long number() throws IOException {
        return in.readInt64();
    }

    String text() throws IOException {
        return in.readString();
    }

    byte[] bytes() throws IOException {
        return in.readByteArray();
    }

    /** Reads a packed list of signed numbers. */
    int[] lengths() throws IOException {
        int size = in.readRawVarint32();
        // This refuses a size beyond the message, before anything is made for it.
        int outer = in.pushLimit(size);
        int[] lengths = new int[size];
        int count = 0;
        while (!in.isAtEnd()) {
            lengths[count++] = (int) in.readSInt64();
        }
        in.popLimit(outer);
        return count == size ? lengths : Arrays.copyOf(lengths, count);
    }
}
