package io.penstock.model.error;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** What an inspection found, so that one run can report every problem. */
public final class Findings {
    private final List<PenstockException> problems = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();

    public void problem(PenstockException problem) {
        problems.addAll(problem.all());
    }

    public void problem(ErrorCode code, String message) {
        problem(new PenstockException(code, message));
    }

    public void fixable(ErrorCode code, String message, String sql) {
        problem(PenstockException.fixable(code, message, sql));
    }

    /** Records something that a run would do, or that the user should know. */
    public void note(String note) {
        notes.add(note);
    }

    /** Runs a step, and records its refusal. A lost connection ends the whole inspection. */
    public void attempt(Runnable step) {
        attempt(step, problem -> problem);
    }

    /** Runs a step, records its refusal, and lets the caller add to each problem. */
    public void attempt(Runnable step, UnaryOperator<PenstockException> explained) {
        try {
            step.run();
        } catch (PenstockException e) {
            if (e.code().retryable()) {
                throw e;
            }
            e.all().stream().map(explained).forEach(this::problem);
        }
    }

    /** Works like {@link #attempt}, for a step with a result. Returns empty if the step was refused. */
    public <T> Optional<T> find(Supplier<T> step) {
        List<T> result = new ArrayList<>();
        attempt(() -> result.add(step.get()));
        return result.stream().findFirst();
    }

    public List<PenstockException> problems() {
        return List.copyOf(problems);
    }

    public List<String> notes() {
        return List.copyOf(notes);
    }

    /** Throws the problems as one exception, which another inspection or the command line takes apart again. */
    public void throwAllProblems() {
        if (!problems.isEmpty()) {
            throw PenstockException.ofAll(problems);
        }
    }

    public void throwFirstProblem() {
        if (!problems.isEmpty()) {
            throw problems.get(0);
        }
    }
}
