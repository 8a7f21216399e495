package io.penstock.model.position;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.util.Arrays;

/** How far a scope has come. Only a live scope equals the source at some commit. */
public enum Phase {
    COPYING("copying"),
    CATCHING_UP("catching-up"),
    LIVE("live");

    private final String label;

    Phase(String label) {
        this.label = label;
    }

    /** Returns the stored and printed form. */
    public String label() {
        return label;
    }

    public static Phase ofLabel(String label) {
        return Arrays.stream(values())
                .filter(phase -> phase.label.equals(label))
                .findFirst()
                .orElseThrow(() -> new PenstockException(
                        ErrorCode.UNREADABLE_STATE,
                        "Cannot read the phase '%s'. Use the release that wrote it.".formatted(label)));
    }
}
