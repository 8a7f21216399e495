package io.penstock.cli.common;

import io.penstock.job.flink.ScopeControl;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.error.Shell;
import io.penstock.sinks.control.ScopeStatus;
import java.util.Locale;

/** How every command words a scope's status. */
public final class ScopeWords {
    private ScopeWords() {}

    /** Returns the word for scripts. */
    public static String label(ScopeStatus status) {
        return status.code() == ErrorCode.CUT_OVER
                ? "cut-over"
                : status.state().name().toLowerCase(Locale.ROOT);
    }

    public static String sentence(PipelineScope block, ScopeStatus status) {
        String subject = "T" + block.describe().substring(1);
        if (status.code() == ErrorCode.CUT_OVER) {
            return subject + " is cut over, and the job leaves it alone.";
        }
        String copy = status.needsCopy() ? " Its backlog was given up, so it catches up by a copy of every table." : "";
        return switch (status.state()) {
            case RUNNING -> subject + " is running again.";
            case BEHIND ->
                subject
                        + " is behind%s.".formatted(block.label() == null ? "" : ", and the others do not wait for it")
                        + copy;
            case PAUSING, PAUSED ->
                subject
                        + " is paused, until you run `penstock resume FILE%s`."
                                .formatted(block.label() == null ? "" : " --scope " + Shell.word(block.label()))
                        + copy;
            case FAILED ->
                subject + " has failed, and the others go on." + copy
                        + ScopeControl.failureOf(status)
                                .map(failure -> " " + failure.sentence())
                                .orElse("");
        };
    }

    /** Refuses a command that needs the job to be writing the scope. */
    public static void requireWritten(PipelineScope block, ScopeStatus status, String what) {
        if (status.code() != ErrorCode.CUT_OVER
                && (ScopeControl.isPaused(status) || status.state() == ScopeStatus.State.FAILED)) {
            throw new PenstockException(
                    ErrorCode.NOT_SETTLED,
                    "Cannot %s until the job writes to it again. %s".formatted(what, sentence(block, status)));
        }
    }
}
