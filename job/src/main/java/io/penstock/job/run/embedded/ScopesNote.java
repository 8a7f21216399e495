package io.penstock.job.run.embedded;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.penstock.job.plan.KnownScope;
import io.penstock.sinks.control.ScopeStatus;
import java.util.List;

/** The scopes that the last job had, and how they were when it last said. It is only a hint: the checkpoint decides. */
public record ScopesNote(int format, List<KnownScope> known, List<ScopeStatus> statuses) {
    private static final int FORMAT = 1;
    static final ScopesNote EMPTY = of(List.of(), List.of());

    static ScopesNote of(List<KnownScope> known, List<ScopeStatus> statuses) {
        return new ScopesNote(FORMAT, known, statuses);
    }

    /** Returns an empty note for one of another format, or for one that a power cut has torn. */
    static ScopesNote parse(String text) {
        try {
            ScopesNote note = new ObjectMapper().readValue(text, ScopesNote.class);
            return note.format() == FORMAT ? note : EMPTY;
        } catch (JsonProcessingException e) {
            return EMPTY;
        }
    }

    String text() {
        return new ObjectMapper().valueToTree(this).toString();
    }
}
