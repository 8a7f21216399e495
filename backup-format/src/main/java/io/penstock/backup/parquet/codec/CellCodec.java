package io.penstock.backup.parquet.codec;

import static io.penstock.backup.parquet.page.UnreadableFileException.check;

import io.penstock.backup.parquet.page.PlainValues;
import java.nio.ByteBuffer;
import org.apache.parquet.format.SchemaElement;

/** Turns one column's text into Parquet values, and back. */
public interface CellCodec {
    String ONLY_STYLE = "plain";

    enum Fit {
        /** The value was written, and prints as the cell. */
        EXACT,
        /** The value was written, but prints otherwise. */
        RESPELLED,
        /** The type has no such value, and nothing was written. */
        NONE
    }

    SchemaElement type();

    Fit write(byte[] cell, PlainValues out);

    byte[] read(ByteBuffer page);

    /** Returns the way of printing that gives back every cell that was an exact fit. */
    default String style() {
        return ONLY_STYLE;
    }

    default void useStyle(String name) {
        check(name.equals(ONLY_STYLE), "unknown text style");
    }
}
