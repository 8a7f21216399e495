package io.penstock.cli.common;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.util.JsonGeneratorDelegate;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import picocli.CommandLine.Model.CommandSpec;

/** Words what a command says to scripts. */
public final class JsonReport {
    private static final ObjectMapper JSON = new ObjectMapper();

    private JsonReport() {}

    public static void print(Object report, CommandSpec command) {
        command.commandLine().getOut().println(text(JSON.writerWithDefaultPrettyPrinter(), report, command));
    }

    public static String oneLine(Object report, CommandSpec command) {
        return text(JSON.writer(), report, command);
    }

    private static String text(ObjectWriter writer, Object report, CommandSpec command) {
        Remedies remedies = Remedies.of(command);
        StringWriter text = new StringWriter();
        // A remedy is completed before it is escaped, since a path may hold a quote or a backslash.
        try (JsonGenerator json = new JsonGeneratorDelegate(JSON.createGenerator(text), false) {
            @Override
            public void writeString(String value) throws IOException {
                super.writeString(remedies.apply(value));
            }
        }) {
            writer.writeValue(json, report);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }
}
