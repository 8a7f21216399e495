package io.penstock.sinks.stream.event;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import java.io.IOException;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.regex.Pattern;

/** The formats that need to know nothing more of their column. */
enum PlainFormat implements CellFormat {
    STRING {
        @Override
        public void write(byte[] cell, ByteArrayBuilder out) {
            JsonBytes.writeString(cell, out);
        }
    },
    NUMBER {
        @Override
        public void write(byte[] cell, ByteArrayBuilder out) {
            if (isDigits(cell)
                    || JSON_NUMBER.matcher(new String(cell, US_ASCII)).matches()) {
                out.write(cell);
            } else if (Arrays.equals(cell, ZERO_YEAR)) {
                out.append('0');
            } else {
                STRING.write(cell, out);
            }
        }
    },
    BOOLEAN {
        @Override
        public void write(byte[] cell, ByteArrayBuilder out) {
            out.write(cell[0] == 't' ? TRUE : FALSE);
        }

        @Override
        public String read(JsonParser parser) throws IOException {
            return parser.currentToken().isBoolean() ? parser.getText().substring(0, 1) : parser.getText();
        }
    },
    BYTES {
        @Override
        public void write(byte[] cell, ByteArrayBuilder out) {
            String digits = new String(cell, HEX.length(), cell.length - HEX.length(), US_ASCII);
            STRING.write(Base64.getEncoder().encode(HexFormat.of().parseHex(digits)), out);
        }

        @Override
        public String read(JsonParser parser) throws IOException {
            return HEX + HexFormat.of().formatHex(parser.getBinaryValue());
        }
    };

    static final byte[] TRUE = JsonBytes.ascii("true");
    static final byte[] FALSE = JsonBytes.ascii("false");
    private static final byte[] ZERO_YEAR = JsonBytes.ascii("0000");
    private static final String HEX = "\\x";
    private static final Pattern JSON_NUMBER = Pattern.compile("-?(0|[1-9]\\d*)(\\.\\d+)?([eE][-+]?\\d+)?");

    /** Most numbers are plain digits, and the pattern is slow. */
    private static boolean isDigits(byte[] cell) {
        boolean all = cell.length == 1 || (cell.length > 1 && cell[0] != '0');
        for (byte next : cell) {
            all &= next >= '0' && next <= '9';
        }
        return all;
    }
}
