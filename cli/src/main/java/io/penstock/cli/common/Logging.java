package io.penstock.cli.common;

import static java.util.Objects.requireNonNull;

import java.net.URI;
import java.nio.file.Path;
import java.util.logging.LogManager;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.config.Configurator;

/** The terminal is for our own sentences. Libraries log to a file, or nowhere. */
public final class Logging {
    private static final String CONFIGURATION = "log4j2.configurationFile";

    private Logging() {}

    public static void turnOff() {
        LogManager.getLogManager().reset();
        if (System.getProperty(CONFIGURATION) == null) {
            System.setProperty("log4j2.level", "OFF");
        }
        // Log4j takes long to start, and another core is free while the command line is read.
        Thread start = new Thread(() -> LoggerContext.getContext(false), "penstock-warm-up");
        start.setDaemon(true);
        start.start();
    }

    /** Sends the log to the file, unless the user has given Log4j a configuration of their own. */
    public static void toFile(Path file) {
        if (System.getProperty(CONFIGURATION) == null) {
            System.setProperty("penstock.log", file.toString());
            Configurator.reconfigure(
                    URI.create(requireNonNull(Logging.class.getResource("/flink-conf/log4j2.properties"))
                            .toString()));
        }
    }
}
