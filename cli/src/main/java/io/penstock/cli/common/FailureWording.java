package io.penstock.cli.common;

import io.penstock.model.error.PenstockException;

/** A command that may word its last lines in its own way. */
public interface FailureWording {
    String lineFor(PenstockException problem);
}
