package io.penstock.sinks.stream.transport;

import io.penstock.model.scope.ScopeDefinition;
import java.util.Map;

/**
 * What a stream's channels hold.
 *
 * @param definition a {@code ScopeDefinition}, as text
 * @param channels by name, those that are this pipeline's
 */
public record StreamTables(int format, String definition, Map<String, ChannelNote> channels) {
    public static final int FORMAT = 1;

    public StreamTables {
        channels = Map.copyOf(channels);
    }

    public StreamTables(ScopeDefinition definition, Map<String, ChannelNote> channels) {
        this(FORMAT, definition.text(), channels);
    }
}
