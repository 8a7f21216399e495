package io.penstock.cli.common;

import java.io.PrintWriter;

/** Where a command prints its lines. On a terminal, one more line stays below them and is rewritten in place. */
public final class Screen {
    private static final String CLEAR_LINE = "\r\u001b[K";
    /** A line that wraps could not be cleared, so the terminal is told to cut it off. */
    private static final String UNWRAPPED = "\u001b[?7l%s\u001b[?7h";

    private final PrintWriter out;
    private final boolean terminal;
    private String bottom = "";

    public Screen(PrintWriter out, boolean terminal) {
        this.out = out;
        this.terminal = terminal;
    }

    @SuppressWarnings("SystemConsoleNull") // The launcher asks for the console that is null without a terminal.
    public static boolean hasTerminal() {
        return System.console() != null;
    }

    public boolean isTerminal() {
        return terminal;
    }

    public synchronized void print(String line) {
        String kept = bottom;
        showBelow("");
        out.println(line);
        showBelow(kept);
    }

    /** An empty line takes the last one away. Without a terminal, nothing is shown. */
    public synchronized void showBelow(String line) {
        if (terminal && !line.equals(bottom)) {
            out.print(CLEAR_LINE + (line.isEmpty() ? "" : UNWRAPPED.formatted(line)));
            bottom = line;
        }
        out.flush();
    }
}
