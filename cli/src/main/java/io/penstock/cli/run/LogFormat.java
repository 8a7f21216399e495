package io.penstock.cli.run;

import io.penstock.cli.common.JsonReport;
import io.penstock.cli.common.Message;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;

/** How {@code run} words its lines. */
enum LogFormat {
    TEXT,
    JSON;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Returns the message as one line, with the present time. The pipeline's name is null until its file has been read. */
    String line(Message message, @Nullable String pipeline, CommandSpec command) {
        Instant now = Instant.now();
        if (this == TEXT) {
            return now.truncatedTo(ChronoUnit.SECONDS) + " " + message.text();
        }
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("time", now.truncatedTo(ChronoUnit.MILLIS).toString());
        fields.put("level", message.level().name().toLowerCase(Locale.ROOT));
        if (pipeline != null) {
            fields.put("pipeline", pipeline);
        }
        fields.put("message", message.text().strip());
        fields.putAll(message.fields());
        return JsonReport.oneLine(fields, command);
    }
}
