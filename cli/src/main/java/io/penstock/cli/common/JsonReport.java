package io.penstock.cli.common;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.util.JsonGeneratorDelegate;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.StringWriter;
import picocli.CommandLine.Model.CommandSpec;

/** Prints a command's report for scripts. */
public final class JsonReport {
    private JsonReport() {}

    public static void print(Object report, CommandSpec command) throws IOException {
        ObjectMapper mapper = new ObjectMapper();
        Remedies remedies = Remedies.of(command);
        StringWriter text = new StringWriter();
        // A remedy is completed before it is escaped, since a path may hold a quote or a backslash.
        try (JsonGenerator json = new JsonGeneratorDelegate(mapper.createGenerator(text), false) {
            @Override
            public void writeString(String value) throws IOException {
                super.writeString(remedies.apply(value));
            }
        }) {
            mapper.writerWithDefaultPrettyPrinter().writeValue(json, report);
        }
        command.commandLine().getOut().println(text);
    }
}
