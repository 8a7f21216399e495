package io.penstock.cli;

import java.io.IOException;
import java.io.Writer;
import java.util.function.UnaryOperator;

/** Masks each piece of text on its way out. A message is written in one piece, so no password is cut in two. */
final class MaskingWriter extends Writer {
    private final Writer out;
    private final UnaryOperator<String> mask;

    MaskingWriter(Writer out, UnaryOperator<String> mask) {
        this.out = out;
        this.mask = mask;
    }

    @Override
    public void write(char[] text, int offset, int length) throws IOException {
        out.write(mask.apply(new String(text, offset, length)));
    }

    @Override
    public void flush() throws IOException {
        out.flush();
    }

    @Override
    public void close() throws IOException {
        out.close();
    }
}
