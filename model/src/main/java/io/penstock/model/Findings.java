package io.penstock.model;

import java.util.ArrayList;
import java.util.List;

/** What an inspection found, so that one run can report every problem. */
public final class Findings {
    private final List<PenstockException> problems = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();

    public void problem(PenstockException problem) {
        problems.add(problem);
    }

    public void problem(ErrorCode code, String message) {
        problem(new PenstockException(code, message));
    }

    public void fixable(ErrorCode code, String message, String sql) {
        problem(PenstockException.fixable(code, message, sql));
    }

    /** Something that a run would do, or that the user should know. */
    public void note(String note) {
        notes.add(note);
    }

    /** Runs a step, and records its refusal. A lost connection ends the whole inspection. */
    public void attempt(Runnable step) {
        try {
            step.run();
        } catch (PenstockException e) {
            if (e.code().retryable()) {
                throw e;
            }
            problem(e);
        }
    }

    public List<PenstockException> problems() {
        return List.copyOf(problems);
    }

    public List<String> notes() {
        return List.copyOf(notes);
    }

    public void throwFirstProblem() {
        if (!problems.isEmpty()) {
            throw problems.get(0);
        }
    }
}
