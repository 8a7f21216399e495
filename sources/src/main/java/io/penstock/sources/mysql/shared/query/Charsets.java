package io.penstock.sources.mysql.shared.query;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.model.access.Endpoint;
import io.penstock.sources.mysql.binlog.value.Bytes;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Turns text into UTF-8 as the source does, by asking it once for each character. Java's own tables differ from MySQL's,
 * even for latin1, and some are missing.
 */
public final class Charsets implements AutoCloseable {
    private static final int MAX_REMEMBERED = 100_000;
    private static final byte[] UNMAPPED = new byte[0];
    private static final int LEAD = 0x81;

    private final Supplier<Session> sessions;
    private final boolean resultsAreConverted;
    private final Map<String, Charset> charsets = new HashMap<>();
    private @Nullable Session session;

    /** Converts one character set. */
    @FunctionalInterface
    public interface Converter {
        /** Returns null if the text has a character that Unicode lacks. */
        byte @Nullable [] toUtf8(byte[] text);
    }

    @FunctionalInterface
    private interface Widths {
        /** Returns how many bytes a character takes, from its first two. */
        int of(int first, int second);
    }

    /** The converter connects only if it has to, and on its own, since its user may be in the middle of a result. */
    private Charsets(Supplier<Session> sessions, boolean resultsAreConverted) {
        this.sessions = sessions;
        this.resultsAreConverted = resultsAreConverted;
    }

    public static Charsets direct(Endpoint endpoint) {
        return new Charsets(() -> MysqlConnector.readOnly(endpoint), false);
    }

    /** A proxy has results converted, which would hide a character that Unicode lacks. */
    public static Charsets throughProxy(Supplier<Session> sessions) {
        return new Charsets(sessions, true);
    }

    /** Returns an expression that gives a column's text as it is stored. */
    String asStored(String column, String charset) {
        return resultsAreConverted && !charset.startsWith("utf8") ? "CAST(%s AS BINARY)".formatted(column) : column;
    }

    public Converter of(String charset) {
        return charset.startsWith("utf8") || charset.equals("binary")
                ? text -> text
                : charsets.computeIfAbsent(charset, Charset::new);
    }

    @Override
    public void close() {
        if (session != null) {
            session.close();
        }
    }

    private static Widths widthsOf(String charset) {
        return switch (charset) {
            case "ucs2" -> (first, second) -> 2;
            case "utf16" -> (first, second) -> (first & 0xFC) == 0xD8 ? 4 : 2;
            case "utf16le" -> (first, second) -> (second & 0xFC) == 0xD8 ? 4 : 2;
            case "utf32" -> (first, second) -> 4;
            case "big5", "euckr", "gb2312", "gbk" -> (first, second) -> first >= LEAD ? 2 : 1;
            case "gb18030" -> (first, second) -> first < LEAD ? 1 : second <= '9' ? 4 : 2;
            case "sjis", "cp932" -> (first, second) -> (first >= LEAD && first <= 0x9F) || first >= 0xE0 ? 2 : 1;
            case "ujis", "eucjpms" -> (first, second) -> first == 0x8F ? 3 : first >= LEAD ? 2 : 1;
            default -> (first, second) -> 1;
        };
    }

    private final class Charset implements Converter {
        private final String name;
        private final Widths widths;
        private final byte[] @Nullable [] singles = new byte[256][];
        private final Map<Long, byte[]> others = new HashMap<>();

        Charset(String name) {
            this.name = name;
            this.widths = widthsOf(name);
        }

        @Override
        public byte @Nullable [] toUtf8(byte[] text) {
            byte[] out = new byte[text.length];
            int length = 0;
            Bytes in = new Bytes(text, 0, text.length);
            while (in.remaining() > 0) {
                int at = in.position();
                int width = Math.min(
                        widths.of(text[at] & 0xFF, in.remaining() > 1 ? text[at + 1] & 0xFF : 0), in.remaining());
                byte[] character = recall(in.bigEndian(width), width);
                if (character.length == 0) {
                    return null;
                }
                if (length + character.length > out.length) {
                    out = Arrays.copyOf(out, 2 * out.length + character.length);
                }
                for (byte next : character) {
                    out[length++] = next;
                }
            }
            return length == out.length ? out : Arrays.copyOf(out, length);
        }

        private byte[] recall(long code, int width) {
            if (width == 1) {
                if (singles[(int) code] == null) {
                    singles[(int) code] = ask(code, width);
                }
                return singles[(int) code];
            }
            if (others.size() >= MAX_REMEMBERED) {
                others.clear();
            }
            return others.computeIfAbsent(code, unknown -> ask(code, width));
        }

        /** The server puts a question mark for what it cannot convert. */
        private byte[] ask(long code, int width) {
            Session open = session != null ? session : sessions.get();
            session = open;
            String hex = HexFormat.of().toHexDigits(code, 2 * width);
            byte[] utf8 = open.call(
                    "convert text from " + name,
                    () -> open.queryOne(
                            "SELECT convert(cast(unhex(?) AS CHAR CHARACTER SET %s) USING utf8mb4)".formatted(name),
                            row -> Objects.requireNonNullElse(row.getBytes(1), UNMAPPED),
                            hex));
            boolean isQuestionMark = code == '?' || (name.equals("utf16le") && code == '?' << Byte.SIZE);
            return utf8.length == 1 && utf8[0] == '?' && !isQuestionMark ? UNMAPPED : utf8;
        }
    }
}
