package io.penstock.sinks.stream.transport;

/** All that a stream stores beside its events. The tables seldom change, and can be large. */
public record StreamState(StreamProgress progress, StreamTables tables) {}
