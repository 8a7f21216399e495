package io.penstock.job.plan;

import io.penstock.job.guard.Consent;
import java.util.List;

/**
 * What the command line asks of a start.
 *
 * @param consent to delete the rows that the target has in tables which are new to the pipeline
 * @param turnBack whether a cutover is withdrawn
 * @param afresh whether every table is copied again, from a new position in the log
 * @param recopy the names of tables that are copied again, as the file would write them
 */
public record StartOptions(Consent consent, boolean turnBack, boolean afresh, List<String> recopy) {
    public static final StartOptions PLAIN = new StartOptions(Consent.NONE, false, false, List.of());

    public boolean replace() {
        return consent.replaces();
    }
}
