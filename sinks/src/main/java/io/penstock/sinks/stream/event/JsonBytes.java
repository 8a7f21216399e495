package io.penstock.sinks.stream.event;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import java.io.IOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;

/** Reads and writes the pieces of JSON that events are put together from. A piece that is only passed on keeps its bytes. */
public final class JsonBytes {
    static final byte[] NULL = ascii("null");
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNumberLength(Integer.MAX_VALUE)
                    .build())
            .build();

    private JsonBytes() {}

    /** Returns the values of an object, by name and in order. Returns empty if the bytes are anything else. */
    public static Map<String, byte[]> fields(byte[] json) {
        Map<String, byte[]> fields = new LinkedHashMap<>();
        try (JsonParser parser = parser(json)) {
            boolean isObject = parser.nextToken() == JsonToken.START_OBJECT;
            while (isObject && parser.nextToken() == JsonToken.FIELD_NAME) {
                String name = parser.currentName();
                parser.nextToken();
                int start = (int) parser.currentTokenLocation().getByteOffset();
                parser.skipChildren().finishToken();
                fields.put(name, Arrays.copyOfRange(json, start, (int)
                        parser.currentLocation().getByteOffset()));
            }
            return fields;
        } catch (IOException notJson) {
            return Map.of();
        }
    }

    static byte[] object(Map<String, byte[]> fields) {
        ByteArrayBuilder out = new ByteArrayBuilder();
        out.append('{');
        fields.forEach((name, value) -> {
            if (out.size() > 1) {
                out.append(',');
            }
            writeString(name.getBytes(UTF_8), out);
            out.append(':');
            out.write(value);
        });
        out.append('}');
        return out.toByteArray();
    }

    static byte[] string(String text) {
        ByteArrayBuilder out = new ByteArrayBuilder(text.length() + 2);
        writeString(text.getBytes(UTF_8), out);
        return out.toByteArray();
    }

    /** Returns the text of a string or a number; empty for anything that cannot be read. */
    static String text(byte[] json) {
        try (JsonParser parser = parser(json)) {
            return parser.nextToken() == null ? "" : parser.getText();
        } catch (IOException notJson) {
            return "";
        }
    }

    static void writeString(byte[] utf8, ByteArrayBuilder out) {
        boolean isPlain = true;
        for (byte next : utf8) {
            isPlain &= (next < 0 || next >= ' ') && next != '"' && next != '\\';
        }
        out.append('"');
        out.write(isPlain ? utf8 : JsonStringEncoder.getInstance().quoteAsUTF8(new String(utf8, UTF_8)));
        out.append('"');
    }

    static JsonParser parser(byte[] json) throws IOException {
        return FACTORY.createParser(json);
    }

    static byte[] ascii(String text) {
        return text.getBytes(US_ASCII);
    }
}
