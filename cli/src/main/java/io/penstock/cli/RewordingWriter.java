package io.penstock.cli;

import java.io.IOException;
import java.io.Writer;
import java.util.function.UnaryOperator;

/** Rewords each piece of text on its way out. A message is written in one piece, so no password or command is cut in two. */
final class RewordingWriter extends Writer {
    private final Writer out;
    private final UnaryOperator<String> rewording;

    RewordingWriter(Writer out, UnaryOperator<String> rewording) {
        this.out = out;
        this.rewording = rewording;
    }

    @Override
    public void write(char[] text, int offset, int length) throws IOException {
        out.write(rewording.apply(new String(text, offset, length)));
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
