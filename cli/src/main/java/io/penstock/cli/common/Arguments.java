package io.penstock.cli.common;

import io.penstock.job.pipeline.Instants;
import io.penstock.job.run.cluster.Submission;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.time.Duration;
import java.time.Instant;
import org.apache.flink.util.TimeUtils;

/** Reads the values of options. */
public final class Arguments {
    private Arguments() {}

    public static PenstockException wrong(String message) {
        return new PenstockException(ErrorCode.BAD_COMMAND, message);
    }

    public static void requireOwnProcess(String command) {
        if (Submission.isUnderWay()) {
            throw wrong("Cannot submit %1$s to a cluster: it starts a Flink of its own. Use `penstock %1$s`."
                    .formatted(command));
        }
    }

    public static Duration duration(String option, String text) {
        try {
            return TimeUtils.parseDuration(text);
        } catch (IllegalArgumentException e) {
            throw wrong("Cannot read %s %s. Write a time such as 30s or 5min.".formatted(option, text));
        }
    }

    /** A long time, which Flink would take for milliseconds if it had no unit. */
    public static Duration period(String option, String text) {
        if (text.strip().matches("\\d+")) {
            throw wrong("Cannot read %s %s. Give its unit, as in 30s, 5min or 7d.".formatted(option, text));
        }
        return duration(option, text);
    }

    /** The limit of a wait. */
    public static Duration limit(String option, String text) {
        Duration limit = period(option, text);
        if (limit.isZero() || limit.toDays() > 365) {
            throw wrong("Cannot use a %s of zero or over a year.".formatted(option));
        }
        return limit;
    }

    public static Instant instant(String option, String text) {
        return Instants.parse(text)
                .orElseThrow(() -> wrong("Cannot read %s %s. %s".formatted(option, text, Instants.ADVICE)));
    }
}
