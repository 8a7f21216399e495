package io.penstock.flinkcdc.watch;

import java.io.Serializable;
import java.nio.file.Path;

/** Looks at the source, beside the connector, for the changes to rows that the connector does not report. */
public interface SourceWatch extends AutoCloseable {
    /** Watches for about a second, and throws at such a change. Returns how far it has come, in a versioned text of its own. */
    String watch();

    @Override
    void close();

    @FunctionalInterface
    interface Opener extends Serializable {
        SourceWatch open(String notes, Path spillDirectory);
    }

    /** The first notes are from before the connector has read anything. They serve a job that has none in its state. */
    record Start(Opener opener, String firstNotes) implements Serializable {}
}
