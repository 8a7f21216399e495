package io.penstock.sources.engine;

import java.io.Serializable;

/**
 * Where to read the log from.
 *
 * @param notes whatever the engine must remember along with the position, in a versioned form of its own
 */
public record LogStart(String position, String notes) implements Serializable {}
