package io.penstock.sinks.engine;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.util.Locale;

/** The pipeline file's {@code on-drop}: what becomes of a target's table or column that the pipeline no longer has. */
public enum OnDrop {
    STOP,
    DROP,
    /** The table or column stays as it is, and is no longer written. */
    KEEP;

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** The object is named as in "the table orders". */
    public static PenstockException needsConsent(String object) {
        return new PenstockException(
                ErrorCode.NEEDS_CONSENT,
                "Cannot go on: the pipeline no longer has %s, which the target still has. Say what becomes of it with `on-drop: drop` or `on-drop: keep` under target, or with --on-drop for a restore. A column that was only renamed, in a way that the source does not show, you can rename on the target yourself."
                        .formatted(object));
    }
}
