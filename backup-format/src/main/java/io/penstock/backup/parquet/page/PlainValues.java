package io.penstock.backup.parquet.page;

import static io.penstock.backup.parquet.page.UnreadableFileException.check;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A page's values in Parquet's PLAIN encoding, except that a boolean takes a whole byte until the page is closed. */
public final class PlainValues {
    private static final int FIRST_BYTES = 32;

    private ByteBuffer buffer = allocate(FIRST_BYTES);

    /** Returns the buffer to put that many bytes into. It grows no further than a large value needs. */
    public ByteBuffer room(int bytes) {
        if (buffer.remaining() < bytes) {
            int capacity = Math.max(2 * buffer.capacity(), Math.addExact(buffer.position(), bytes));
            buffer = allocate(capacity).put(buffer.flip());
        }
        return buffer;
    }

    public void putBinary(byte[] value) {
        room(Integer.BYTES + value.length).putInt(value.length).put(value);
    }

    public static byte[] getBinary(ByteBuffer page) {
        byte[] value = new byte[getLength(page)];
        page.get(value);
        return value;
    }

    public static int getLength(ByteBuffer page) {
        int length = page.getInt();
        check(length >= 0 && length <= page.remaining(), "value runs past its page");
        return length;
    }

    public int size() {
        return buffer.position();
    }

    @SuppressWarnings("ByteBufferBackingArray") // The buffer is allocated here, so it has an array and no offset.
    public byte[] array() {
        return buffer.array();
    }

    /** Returns a view from the first value to the last. */
    ByteBuffer written() {
        return ByteBuffer.wrap(array(), 0, size()).order(ByteOrder.LITTLE_ENDIAN);
    }

    void packBooleans() {
        byte[] bytes = array();
        int count = size();
        for (int index = 0; index < count; index++) {
            int bit = index % Byte.SIZE;
            int earlier = bit == 0 ? 0 : bytes[index / Byte.SIZE];
            bytes[index / Byte.SIZE] = (byte) (earlier | bytes[index] << bit);
        }
        buffer.position((count + Byte.SIZE - 1) / Byte.SIZE);
    }

    static byte[] unpackBooleans(byte[] packed, int count) {
        byte[] bytes = new byte[count];
        for (int index = 0; index < count; index++) {
            bytes[index] = (byte) (packed[index / Byte.SIZE] >> (index % Byte.SIZE) & 1);
        }
        return bytes;
    }

    void clear(int maxKeptBytes) {
        buffer = buffer.capacity() > maxKeptBytes ? allocate(FIRST_BYTES) : buffer.clear();
    }

    private static ByteBuffer allocate(int bytes) {
        return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
