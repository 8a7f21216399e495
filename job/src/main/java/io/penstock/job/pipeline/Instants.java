package io.penstock.job.pipeline;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Optional;

/** Reads a moment as people write it. */
public final class Instants {
    public static final String ADVICE =
            "Write a time with its zone, such as 2026-03-01T14:30:00Z or '2026-03-01 15:30:00+01'.";

    private Instants() {}

    /** Reads ISO 8601, or a time as a database prints it. A time without a zone could be hours off, so it is refused. */
    public static Optional<Instant> parse(String text) {
        try {
            return Optional.of(OffsetDateTime.parse(text.strip()
                            .replaceFirst(" ", "T")
                            .replaceFirst(" ?UTC$", "Z")
                            .replaceFirst(" ?([+-]\\d\\d):?(\\d\\d)$", "$1:$2")
                            .replaceFirst("(:\\d\\d(\\.\\d+)?) ?([+-]\\d\\d)$", "$1$3:00"))
                    .toInstant());
        } catch (DateTimeParseException e) {
            return Optional.empty();
        }
    }
}
