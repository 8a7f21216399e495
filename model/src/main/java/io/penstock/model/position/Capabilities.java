package io.penstock.model.position;

import java.io.Serializable;

/**
 * What an engine declares about itself, so that nobody has to ask which engine it is.
 *
 * @param cdcPositionCommitsAfterRows whether the log stamps a position after the rows that it covers
 */
public record Capabilities(boolean cdcPositionCommitsAfterRows) implements Serializable {}
