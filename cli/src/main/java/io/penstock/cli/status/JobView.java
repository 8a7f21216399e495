package io.penstock.cli.status;

import io.penstock.model.time.WaitMeter;
import io.penstock.sinks.control.ScopeStatus;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What can be seen of a pipeline's job.
 *
 * @param lastErrorAt null if there is no error
 * @param waits the longest of each kind, over all subtasks; empty unless the job runs and answers
 * @param scopes empty if the job has not said how they are
 */
public record JobView(
        State state,
        @Nullable String lastError,
        @Nullable Instant lastErrorAt,
        Map<WaitMeter.Party, Wait> waits,
        List<ScopeStatus> scopes) {
    public enum State {
        RUNNING,
        /** The job is between a failure and the next attempt, or is not yet deployed. */
        RESTARTING,
        STOPPED,
        FAILED,
        KILLED,
        UNKNOWN;

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** The two figures of a {@link WaitMeter}. */
    public record Wait(long millis, long percent) {
        /** Even an idle source is heard from more often than this. */
        private static final long STUCK_MILLIS = 2000;

        boolean isStuck() {
            return millis >= STUCK_MILLIS;
        }
    }

    /** Picks the waits out of the gauges, whose names all have that prefix. */
    public static Map<WaitMeter.Party, Wait> waitsIn(Map<String, Long> gauges, String prefix) {
        Map<WaitMeter.Party, Wait> waits = new EnumMap<>(WaitMeter.Party.class);
        for (WaitMeter.Party party : WaitMeter.Party.values()) {
            Long millis = gauges.get(prefix + party.label() + WaitMeter.MILLIS);
            if (millis != null) {
                waits.put(party, new Wait(millis, gauges.getOrDefault(prefix + party.label() + WaitMeter.PERCENT, 0L)));
            }
        }
        return waits;
    }

    static JobView of(State state) {
        return new JobView(state, null, null, Map.of(), List.of());
    }

    JobView in(State other) {
        return new JobView(other, lastError, lastErrorAt, waits, scopes);
    }

    JobView with(@Nullable String error, @Nullable Instant errorAt) {
        return new JobView(state, error, errorAt, waits, scopes);
    }

    JobView with(List<ScopeStatus> noted) {
        return new JobView(state, lastError, lastErrorAt, waits, noted);
    }
}
