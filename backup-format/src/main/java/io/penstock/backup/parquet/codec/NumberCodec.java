package io.penstock.backup.parquet.codec;

import static io.penstock.backup.parquet.page.UnreadableFileException.check;

import io.penstock.backup.parquet.page.PlainValues;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.ToLongFunction;
import org.apache.parquet.format.SchemaElement;

/** The codec of every type whose values fit a long. It prints each value that it writes, so no cell can come back changed. */
final class NumberCodec implements CellCodec {
    private final SchemaElement type;
    private final int widthBytes;
    private final ToLongFunction<CellScanner> parser;
    private final CellScanner scanner = new CellScanner();
    /** The styles that print every exact fit so far. The list is never empty. */
    private List<TextStyle> styles;

    NumberCodec(SchemaElement type, ToLongFunction<CellScanner> parser, List<TextStyle> styles) {
        this.type = type;
        this.parser = parser;
        this.styles = styles;
        this.widthBytes = switch (type.getType()) {
            case BOOLEAN -> 1;
            case INT32, FLOAT -> Integer.BYTES;
            default -> Long.BYTES;
        };
    }

    @Override
    public SchemaElement type() {
        return type;
    }

    @Override
    public Fit write(byte[] cell, PlainValues out) {
        long value = parser.applyAsLong(scanner.start(cell));
        if (!scanner.finish()) {
            return Fit.NONE;
        }
        ByteBuffer page = out.room(widthBytes);
        switch (widthBytes) {
            case Long.BYTES -> page.putLong(value);
            case Integer.BYTES -> page.putInt((int) value);
            default -> page.put((byte) value);
        }
        return narrowStyles(value, cell) ? Fit.EXACT : Fit.RESPELLED;
    }

    /** Keeps the styles that print the value as the cell, unless none does. */
    private boolean narrowStyles(long value, byte[] cell) {
        int matches = 0;
        for (int index = 0; index < styles.size(); index++) {
            matches += styles.get(index).prints(value, cell) ? 1 : 0;
        }
        if (matches > 0 && matches < styles.size()) {
            styles = styles.stream().filter(style -> style.prints(value, cell)).toList();
        }
        return matches > 0;
    }

    @Override
    public byte[] read(ByteBuffer page) {
        long value = switch (widthBytes) {
            case Long.BYTES -> page.getLong();
            case Integer.BYTES -> page.getInt();
            default -> page.get();
        };
        return styles.get(0).printer().apply(value);
    }

    @Override
    public String style() {
        return styles.get(0).name();
    }

    @Override
    public void useStyle(String name) {
        styles = styles.stream().filter(style -> style.name().equals(name)).toList();
        check(!styles.isEmpty(), "unknown text style");
    }
}
