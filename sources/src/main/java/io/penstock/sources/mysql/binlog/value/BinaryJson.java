package io.penstock.sources.mysql.binlog.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.dialects.mysql.Doubles;
import io.penstock.model.error.PenstockException;
import java.io.ByteArrayOutputStream;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;

/** Prints a document in MySQL's stored form just as a query does. */
public final class BinaryJson {
    private static final int SMALL_OBJECT = 0;
    private static final int LARGE_OBJECT = 1;
    private static final int SMALL_ARRAY = 2;
    private static final int LARGE_ARRAY = 3;
    private static final int WORD = 4;
    private static final int INT16 = 5;
    private static final int UINT16 = 6;
    private static final int INT32 = 7;
    private static final int UINT32 = 8;
    private static final int INT64 = 9;
    private static final int UINT64 = 10;
    private static final int DOUBLE = 11;
    private static final int STRING = 12;
    private static final int OPAQUE = 15;
    private static final List<String> WORDS = List.of("null", "true", "false");
    private static final String ESCAPED = "\"\\\b\f\n\r\t";
    private static final String ESCAPE_LETTERS = "\"\\bfnrt";
    private static final int MICROS_DIGITS = 6;

    // The server allows a depth of 100.
    private static final int MAX_DEPTH = 200;
    private static final int MAX_LENGTH_BYTES = 5;

    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private boolean readsBackTheSame = true;
    // Values that point at the same bytes could make a small document print for ever.
    private long bytesLeft;
    private int depth;

    public BinaryJson(Bytes document) {
        bytesLeft = document.remaining();
        // A NOT NULL column that was never given a value is empty.
        if (document.remaining() == 0) {
            ascii("null");
        } else {
            value(document.u8(), document);
        }
    }

    public byte[] text() {
        return out.toByteArray();
    }

    /** Returns false if the server would make another document of the text: it has a date, a decimal or a long double in it. */
    public boolean readsBackTheSame() {
        return readsBackTheSame;
    }

    private void value(int type, Bytes bytes) {
        spend(1);
        switch (type) {
            case SMALL_OBJECT, LARGE_OBJECT, SMALL_ARRAY, LARGE_ARRAY ->
                container(type <= LARGE_OBJECT, type == LARGE_OBJECT || type == LARGE_ARRAY ? 4 : 2, bytes);
            case WORD -> ascii(word(bytes.u8()));
            case INT16, INT32, INT64 -> out.writeBytes(AsciiNumbers.of(bytes.signed(2 << ((type - INT16) / 2)), false));
            case UINT16, UINT32, UINT64 ->
                out.writeBytes(AsciiNumbers.of(bytes.unsigned(2 << ((type - UINT16) / 2)), true));
            case DOUBLE -> {
                String number = Doubles.asInJson(Bytes.finite(Double.longBitsToDouble(bytes.unsigned(8))));
                readsBackTheSame &= Doubles.parsesExactlyInJson(number);
                ascii(number);
            }
            case STRING -> string(bytes.take(spend(length(bytes))));
            case OPAQUE -> opaque(bytes.u8(), bytes.slice(spend(length(bytes))));
            default -> throw Bytes.unreadable("a JSON value has the unknown type " + type);
        }
    }

    /**
     * A container has a count and a size, an object's keys, and then an entry for each value, which holds the value if it fits, and
     * else points at it.
     */
    private void container(boolean isObject, int width, Bytes whole) {
        Bytes entries = whole.rest();
        int count = (int) entries.unsigned(width);
        if (++depth > MAX_DEPTH || count < 0 || count > entries.remaining()) {
            throw damaged();
        }
        entries.skip(width);
        Bytes keys = entries.slice(isObject ? count * (width + 2) : 0);
        out.write(isObject ? '{' : '[');
        for (int index = 0; index < count; index++) {
            ascii(index == 0 ? "" : ", ");
            if (isObject) {
                string(at(whole, keys.unsigned(width)).take(spend(keys.u16())));
                ascii(": ");
            }
            int type = entries.u8();
            Bytes entry = entries.slice(width);
            boolean inline = type >= WORD && type <= (width == 2 ? UINT16 : UINT32);
            value(type, inline ? entry : at(whole, entry.unsigned(width)));
        }
        out.write(isObject ? '}' : ']');
        depth--;
    }

    /** Prints an SQL value that JSON has no type for, after the code of its column type. */
    private void opaque(int code, Bytes data) {
        readsBackTheSame = false;
        switch (code) {
            case 246 -> {
                int precision = data.u8();
                int scale = data.u8();
                out.writeBytes(Decimals.text(data, precision, scale));
            }
            case 10 -> string(Temporals.packedDate(data.signed(8)));
            case 7, 12 -> string(Temporals.packedDateTime(data.signed(8), MICROS_DIGITS));
            case 11 -> string(Temporals.packedTime(data.signed(8), MICROS_DIGITS));
            case 253 -> string(data.take(data.remaining()));
            default ->
                string(("base64:type" + code + ":"
                                + Base64.getMimeEncoder(76, new byte[] {'\n'})
                                        .encodeToString(data.take(data.remaining())))
                        .getBytes(UTF_8));
        }
    }

    private void string(byte[] text) {
        out.write('"');
        for (byte next : text) {
            int letter = ESCAPED.indexOf(next);
            if (letter >= 0) {
                out.write('\\');
                out.write(ESCAPE_LETTERS.charAt(letter));
            } else if (next >= 0 && next < ' ') {
                ascii("\\u00" + HexFormat.of().toHexDigits(next));
            } else {
                out.write(next);
            }
        }
        out.write('"');
    }

    private void ascii(String text) {
        out.writeBytes(text.getBytes(UTF_8));
    }

    private static Bytes at(Bytes whole, long offset) {
        Bytes bytes = whole.rest();
        bytes.skip((int) offset);
        return bytes;
    }

    /** A length has seven bits to a byte, lowest first. */
    private static int length(Bytes bytes) {
        long length = 0;
        for (int index = 0; index < MAX_LENGTH_BYTES; index++) {
            int next = bytes.u8();
            length |= (next & 0x7FL) << (7 * index);
            if (next < 0x80 && length <= bytes.remaining()) {
                return (int) length;
            }
        }
        throw damaged();
    }

    private int spend(int bytes) {
        bytesLeft -= bytes;
        if (bytesLeft < 0) {
            throw damaged();
        }
        return bytes;
    }

    private static String word(int code) {
        if (code >= WORDS.size()) {
            throw damaged();
        }
        return WORDS.get(code);
    }

    private static PenstockException damaged() {
        return Bytes.unreadable("a JSON document is damaged");
    }
}
