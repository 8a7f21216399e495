package io.penstock.tests.vitess;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnknownFieldSet;
import com.google.protobuf.UnknownFieldSet.Field;
import java.util.List;

/** A protobuf message without a schema, built and read by field number. */
record BareMessage(UnknownFieldSet fields) {
    static final BareMessage EMPTY = new BareMessage(UnknownFieldSet.getDefaultInstance());

    static BareMessage parse(ByteString bytes) {
        try {
            return new BareMessage(UnknownFieldSet.parseFrom(bytes));
        } catch (InvalidProtocolBufferException e) {
            throw new IllegalStateException(e);
        }
    }

    BareMessage with(int number, long value) {
        return with(number, Field.newBuilder().addVarint(value));
    }

    BareMessage with(int number, String value) {
        return with(number, Field.newBuilder().addLengthDelimited(ByteString.copyFromUtf8(value)));
    }

    BareMessage with(int number, BareMessage value) {
        return with(number, Field.newBuilder().addLengthDelimited(value.fields.toByteString()));
    }

    long integer(int number) {
        List<Long> values = fields.getField(number).getVarintList();
        return values.isEmpty() ? 0 : values.get(0);
    }

    int count(int number) {
        return fields.getField(number).getLengthDelimitedList().size();
    }

    ByteString bytes(int number) {
        return ByteString.copyFrom(fields.getField(number).getLengthDelimitedList());
    }

    String text(int number) {
        return bytes(number).toStringUtf8();
    }

    BareMessage message(int number) {
        return parse(bytes(number));
    }

    List<BareMessage> messages(int number) {
        return fields.getField(number).getLengthDelimitedList().stream()
                .map(BareMessage::parse)
                .toList();
    }

    private BareMessage with(int number, Field.Builder value) {
        return new BareMessage(
                fields.toBuilder().mergeField(number, value.build()).build());
    }
}
