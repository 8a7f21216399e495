package io.penstock.sinks.stream.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import io.penstock.model.row.Row;
import java.io.IOException;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An array of one dimension that begins at index 1 is a JSON array. Any other stays text, which keeps its shape and its bounds. */
record ArrayFormat(CellFormat element) implements CellFormat {
    private static final Pattern ELEMENT = Pattern.compile("\"((?:[^\"\\\\]++|\\\\.)*+)\"|[^,{}]++", Pattern.DOTALL);
    private static final Pattern ESCAPE = Pattern.compile("\\\\(.)", Pattern.DOTALL);

    @Override
    public void write(byte[] cell, ByteArrayBuilder out) {
        if (cell.length < 2 || cell[0] != '{' || cell[1] == '{') {
            JsonBytes.writeString(cell, out);
            return;
        }
        out.append('[');
        Matcher next = ELEMENT.matcher(new String(cell, UTF_8));
        for (boolean isFirst = true; next.find(); isFirst = false) {
            if (!isFirst) {
                out.append(',');
            }
            String quoted = next.group(1);
            if (next.group().equals("NULL")) {
                out.write(JsonBytes.NULL);
            } else {
                element.write(
                        Row.cellOf(
                                quoted == null
                                        ? next.group()
                                        : ESCAPE.matcher(quoted).replaceAll("$1")),
                        out);
            }
        }
        out.append(']');
    }

    @Override
    public String read(JsonParser parser) throws IOException {
        if (parser.currentToken() != JsonToken.START_ARRAY) {
            return parser.getText();
        }
        StringJoiner text = new StringJoiner(",", "{", "}");
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            text.add(
                    parser.currentToken() == JsonToken.VALUE_NULL
                            ? "NULL"
                            : '"' + element.read(parser).replace("\\", "\\\\").replace("\"", "\\\"") + '"');
        }
        return text.toString();
    }
}
