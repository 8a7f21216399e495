package io.penstock.sinks.stream.event;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import io.penstock.model.row.ValueKind;
import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import java.io.IOException;
import java.util.UUID;

/** One type's values as JSON. A value that has no place in its type's usual form is a string of the source's own text, so none is lost. */
interface CellFormat {
    /** Writes a cell that is not NULL. */
    void write(byte[] cell, ByteArrayBuilder out);

    /** Returns text that the source reads as the value at the parser, which is not null. */
    default String read(JsonParser parser) throws IOException {
        return parser.getText();
    }

    static CellFormat of(Column column, EventSource source) {
        // An unsigned BIGINT is a decimal to other engines.
        return column.kind() == ValueKind.INTEGER
                ? PlainFormat.NUMBER
                : source.arrays()
                        .elementOf(column.type())
                        .<CellFormat>map(element -> new ArrayFormat(of(element)))
                        .orElseGet(() -> of(column.portable()));
    }

    private static CellFormat of(PortableType type) {
        return switch (type.family()) {
            case BOOLEAN -> PlainFormat.BOOLEAN;
            case INTEGER, FLOAT, DOUBLE -> PlainFormat.NUMBER;
            case DECIMAL, TEXT, JSON, UUID -> PlainFormat.STRING;
            case BYTES -> PlainFormat.BYTES;
            case BITS -> new BitsFormat(type.size());
            case DATE, TIMESTAMP, INSTANT, TIME_OF_DAY, DURATION -> new TimeFormat(type);
        };
    }
}
